"""An `InputError` on the wire, as Google's AIP-193 has it: a status whose details say what a program needs.

Only servers use `google.rpc`, which the light distribution lacks.
"""

import json
from collections.abc import Iterable
from contextlib import suppress

from google.protobuf.any_pb2 import Any
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError, Message
from google.protobuf.unknown_fields import UnknownFieldSet

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.wording import Option, Style, Wording
from pattern_examiner.v1.problems_pb2 import Problem

STATUS_TRAILER = "grpc-status-details-bin"
DOMAIN = "pattern-examiner"
_DETAILS = 3
"""The number of that field in `google.rpc.Status`."""

# gRPC drops a status of more than 8 KiB. It holds the message three times, and spells some bytes with three.
_FAULT_BYTES, _PLACE_BYTES = 900, 100


def as_field_of(request: Descriptor) -> Style:
    """Options as a caller of the API writes them in this kind of request."""

    def style(option: Option) -> str:
        path, field = option.name, request.fields_by_name.get(option.name)
        if field is None and (upload := request.fields_by_name.get("upload")) and upload.message_type:
            field = upload.message_type.fields_by_name.get(option.name)
            path = f"upload.{option.name}" if field else f"upload.options.{option.name}"
        if not option.value:
            return f"`{path}`"
        is_switch = field is not None and field.type == FieldDescriptor.TYPE_BOOL
        return f"`{path}: {json.dumps(is_switch or option.value)}`"

    return style


def parts_to_proto(wording: Wording) -> list[Problem.Part]:
    return [
        Problem.Part(text=part) if isinstance(part, str) else Problem.Part(option=part.name, value=part.value)
        for part in wording.parts
    ]


def problem_to_proto(error: InputError) -> Problem:
    parts = parts_to_proto(error.fault)
    return Problem(code=error.code, file=error.file, place=error.place, option=error.option, parts=parts)


def error_from_proto(problem: Problem) -> InputError:
    parts = (Option(part.option, part.value) if part.option else part.text for part in problem.parts)
    return InputError(
        Wording(*parts), code=problem.code, file=problem.file, place=problem.place, option=problem.option
    )


def shortened(error: InputError) -> InputError:
    """Short enough for a status, and without the lone surrogates that no message can hold."""
    parts: list[str | Option] = []
    room = _FAULT_BYTES
    for part in error.fault.parts:
        if isinstance(part, str):
            part, room = _start(part, room), room - len(part.encode(errors="replace"))
        else:
            room -= len(f"`upload.options.{part.name}: {part.value!r}`")
        parts.append(part)
        if room < 0:
            break
    file, place = (_start(one, _PLACE_BYTES) for one in (error.file, error.place))
    return InputError(Wording(*parts), code=error.code, file=file, place=place, option=error.option)


def details_of(error: InputError) -> list[Message]:
    """What any client library knows, and then the whole problem, for a front end that words options itself."""
    from google.rpc.error_details_pb2 import ErrorInfo

    known = {"file": error.file, "place": error.place, "option": error.option}
    info = ErrorInfo(
        reason=error.code, domain=DOMAIN, metadata={key: one for key, one in known.items() if one}
    )
    return [info, problem_to_proto(error)]


def status_trailer(code: int, message: str, details: Iterable[Message]) -> tuple[str, bytes]:
    from google.rpc.status_pb2 import Status

    status = Status(code=code, message=message)
    for detail in details:
        status.details.add().Pack(detail)
    return STATUS_TRAILER, status.SerializeToString()


def error_from_status(message: str, trailer: bytes) -> InputError:
    """An older server sends no details, and a proxy may drop them."""
    with suppress(DecodeError):
        for field in UnknownFieldSet(Empty.FromString(trailer)):  # type: ignore[attr-defined]
            is_detail = field.field_number == _DETAILS and isinstance(field.data, bytes)
            if is_detail and Any.FromString(field.data).Unpack(problem := Problem()):
                return error_from_proto(problem)
    return InputError(message)


def _start(text: str, most_bytes: int) -> str:
    data = text.encode(errors="replace")
    return data.decode() if len(data) <= most_bytes else data[:most_bytes].decode(errors="ignore") + "…"
