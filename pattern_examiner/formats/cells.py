"""A value of any type as the text that a clean CSV file would have."""

import json
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal

from pattern_examiner.errors import InputError
from pattern_examiner.formats import limits

TOO_DEEP = (
    f"lists and objects are nested too deeply, past the limit of {limits.MAX_DEPTH} levels. "
    "Leave out the nested fields."
)


def as_text(value: object) -> str:
    """Whatever stands for a missing value is blank. Lists and objects become JSON."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | Decimal):
        return str(value)  # as it was written: 5.10
    plain = _plain(value, 0)
    if plain is None:
        return ""
    if isinstance(plain, float) and plain.is_integer():
        return str(int(plain))  # one missing value turns a frame's whole numbers into floats
    return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)


def _plain(value: object, depth: int) -> object:
    """In the types that JSON has."""
    if depth > limits.MAX_DEPTH:
        raise InputError(TOO_DEEP)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if value == value else None
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")  # a row refuses the surrogates
    if isinstance(value, Mapping):
        return {str(key): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, depth + 1) for item in value]
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return _plain(value.tolist(), depth + 1)
    return str(value)
