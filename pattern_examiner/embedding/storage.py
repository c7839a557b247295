"""Models as plain files: one JSON document, whose arrays stand beside it as `.npy` files."""

import json
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo
from scipy import sparse

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.features import Vectors
from pattern_examiner.core.private_files import private_folder, save_array, write_private

FORMAT_VERSION = 1


def _write_array(array: NDArray[Any], info: SerializationInfo[list[NDArray[Any]]]) -> int:
    info.context.append(array)
    return len(info.context) - 1


def _read_array(value: object, info: ValidationInfo[Path | None]) -> NDArray[Any]:
    if isinstance(value, np.ndarray):
        return value
    if isinstance(value, int) and info.context:
        return np.load(info.context.with_suffix(f".{value}.npy"), allow_pickle=False)
    raise ValueError("expected a NumPy array")


Array: TypeAlias = Annotated[NDArray[Any], PlainValidator(_read_array), PlainSerializer(_write_array)]


def _write_table(table: Any, info: SerializationInfo[list[NDArray[Any]]]) -> int | dict[str, Any]:
    if isinstance(table, np.ndarray):
        return _write_array(table, info)
    pieces = [_write_array(piece, info) for piece in (table.data, table.indices, table.indptr)]
    return {"csr": pieces, "shape": table.shape}


def _read_table(value: object, info: ValidationInfo[Path | None]) -> Any:
    if isinstance(value, dict):
        pieces = tuple(_read_array(piece, info) for piece in value["csr"])
        return sparse.csr_array(pieces, shape=tuple(value["shape"]))
    return value if sparse.issparse(value) else _read_array(value, info)


Table: TypeAlias = Annotated[Vectors, PlainValidator(_read_table), PlainSerializer(_write_table)]
"""An array that may be sparse."""


class Stored(BaseModel):
    """Something learnt from text. Its fields are JSON, `Array`s and other `Stored` things."""

    # Vocabularies are made of note text, which must stay out of logs and tracebacks.
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return []


def write_document(stored: Stored, path: Path) -> None:
    """Write `path`, and the arrays beside it. `Stored.model_validate(fields, context=path)` reads them."""
    private_folder(path.parent)
    arrays: list[NDArray[Any]] = []
    fields = stored.model_dump(context=arrays)
    for number, array in enumerate(arrays):
        save_array(path.with_suffix(f".{number}.npy"), array)
    write_private(path, json.dumps({"format_version": FORMAT_VERSION, **fields}))


def read_document(path: Path) -> dict[str, Any]:
    """The fields that `write_document` wrote."""
    if not path.is_file():
        raise InputError(f"{path.parent}: there is no {path.name} here. Give a folder that `save` wrote.")
    fields = json.loads(path.read_text(encoding="utf-8"))
    if fields.pop("format_version") > FORMAT_VERSION:
        raise InputError(f"{path.parent}: a newer PatternExaminer wrote this model. Upgrade to read it.")
    return fields
