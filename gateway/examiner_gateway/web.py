"""The page, and the API as JSON through the Connect protocol."""

import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import uvicorn
from connectrpc.code import Code
from connectrpc.errors import ConnectError
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.request import RequestContext
from connectrpc.server import ConnectASGIApplication
from connectrpc.server import Endpoint as ConnectEndpoint
from google.protobuf import json_format
from google.protobuf.message import Message
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.responses import FileResponse, PlainTextResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from examiner_common.endpoints import Endpoint
from examiner_common.server import DRAIN_SECONDS
from pattern_examiner.client.channel import MAX_MESSAGE_BYTES, ServiceError
from pattern_examiner.errors import InputError

_PAGE = Path(__file__).with_name("page")
_HEADERS = [
    (
        "content-security-policy",
        "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-cache"),
]


class _StrictJson:
    """Refuses a misspelt field where Connect's own codec ignores it, and spells out zeros and empty lists."""

    def name(self) -> str:
        return "json"

    def encode(self, message: Message) -> bytes:
        return json_format.MessageToJson(
            message, indent=None, always_print_fields_with_no_presence=True, ensure_ascii=False
        ).encode()

    def decode(self, data: bytes | bytearray, message_class: type[Message]) -> Message:
        try:
            return json_format.Parse(bytes(data), message_class())
        except (json_format.ParseError, UnicodeError) as error:
            raise ConnectError(Code.INVALID_ARGUMENT, str(error)[:800]) from None


class _Api(ConnectASGIApplication[None]):
    path = "/"

    def __init__(self, endpoints: Sequence[Endpoint]) -> None:
        routes = {endpoint.path: _bind(endpoint) for endpoint in endpoints}
        super().__init__(
            service=None, endpoints=lambda _: routes, read_max_bytes=MAX_MESSAGE_BYTES, codecs=[_StrictJson()]
        )


def _bind(endpoint: Endpoint) -> Any:
    async def answer(request: Message, context: RequestContext[Message, Message]) -> Message:
        try:
            return await run_in_threadpool(
                endpoint, request, context.request_headers.get("authorization", "")
            )
        except ServiceError as error:
            raise ConnectError(Code[error.code.name.replace("CANCELLED", "CANCELED")], str(error)) from None

    info = MethodInfo(
        name=endpoint.method.name,
        service_name=endpoint.method.containing_service.full_name,
        input=endpoint.request_type,
        output=endpoint.response_type,
        idempotency_level=IdempotencyLevel.UNKNOWN,  # so no GET, which would put the request in a URL
        stream_type=StreamType.UNARY,
    )
    return ConnectEndpoint.unary(info, answer)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another port."
        ) from None


@contextmanager
def serve_web(endpoints: Sequence[Endpoint], listener: socket.socket) -> Iterator[None]:
    """Serve until the block ends."""
    app = Starlette(
        routes=[
            Route("/", lambda _: FileResponse(_PAGE / "index.html")),
            Route("/healthz", lambda _: PlainTextResponse("ok")),
            Mount("/static", StaticFiles(directory=_PAGE)),
            Mount("/", cast(ASGIApp, _Api(endpoints))),
        ]
    )
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        headers=_HEADERS,
        server_header=False,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], name="web", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
