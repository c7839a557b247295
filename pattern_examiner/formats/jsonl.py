"""JSON Lines."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import ClassVar

from pattern_examiner.errors import InputError
from pattern_examiner.formats.format import Table
from pattern_examiner.formats.rows import Row, field_name, quote
from pattern_examiner.formats.source import Source


class JsonLines(Table):
    """One JSON object a line."""

    name = "jsonl"
    extensions = (".jsonl", ".ndjson", ".json")
    example: ClassVar[str] = '{"text": "BP 120/80", "start": 3, "end": 9}'

    def rows(self, source: Source, columns: tuple[str, ...]) -> Iterator[Row]:
        for number, line in enumerate(source.lines(), 1):
            # Files that were joined end to end have a byte-order mark at each joint.
            if content := line.lstrip("\ufeff").strip():
                try:
                    cells = _cells(content, columns[0], self.example)
                except InputError as error:
                    raise InputError(f"{source.path}, line {number}: {error}") from None
                yield Row(source.path, f"line {number}", cells)


def _cells(line: str, text_column: str, example: str) -> dict[str, str]:
    layout = f"Each line must hold one whole object, such as {example}."
    if line.startswith("["):
        raise InputError(f"this is a JSON array. {layout} To convert a file of objects: jq -c '.[]' FILE")
    try:
        values = _DECODER.decode(line)
        if not isinstance(values, dict):
            raise InputError(f"this is not a JSON object. {layout}")
        cells = {}
        for key, value in values.items():
            name = field_name(key)
            if name in cells:
                raise _repeated(name)
            if name == text_column and isinstance(value, list | dict):
                raise InputError(f"{name!r} is a list or an object. Give the note as one string.")
            cells[name] = value if isinstance(value, str) else _as_text(value)
    except json.JSONDecodeError as error:
        raise InputError(f"this is not valid JSON ({error.msg}: character {error.colno}). {layout}") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply. Leave out the nested fields.") from None
    except ArithmeticError:
        raise InputError("a number's exponent is too large. Write the number as a string.") from None
    return cells


def _as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Decimal):
        return str(value)
    return json.dumps(value, ensure_ascii=False, default=_as_number)


def _as_number(value: Decimal) -> int | float:
    return int(value) if value.as_tuple().exponent == 0 and value.adjusted() < 100 else float(value)


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Left to itself, `json` drops all but the last value of a repeated key."""
    values: dict[str, object] = {}
    for key, value in pairs:
        if key in values:
            raise _repeated(key)
        values[key] = value
    return values


def _repeated(name: str) -> InputError:
    return InputError(f"two fields are called {quote(name)}. Rename one of them.")


# Decimal keeps a value such as 5.10 as it was written. Python writes NaN where a value is missing.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_object,
    parse_float=Decimal,
    parse_int=Decimal,
    parse_constant=lambda name: None if name == "NaN" else name,
)
