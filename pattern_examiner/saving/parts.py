"""The large things of a save. Each has a folder that is named by the digest of its files, and never changes."""

import hashlib
import os
import shutil
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic_core import CoreSchema, core_schema

from pattern_examiner.core.features import Features
from pattern_examiner.core.private_files import private_folder, save_array


@dataclass(frozen=True)
class Part:
    """Marks a field, as in `Annotated[Features, Part(Features.save, Features.load)]`. Its value must never change.

    The JSON has a number in its place. Pydantic's context is a function from the one to the other.
    """

    write: Callable[[Any, Path], None]
    read: Callable[[Path], Any]

    def __get_pydantic_core_schema__(self, *_: object) -> CoreSchema:
        def convert(value: object, info: Any) -> object:
            return info.context(self, value)

        return core_schema.with_info_plain_validator_function(
            convert, serialization=core_schema.plain_serializer_function_ser_schema(convert, info_arg=True)
        )


def _write_array(array: NDArray[Any], folder: Path) -> None:
    save_array(folder / "array.npy", array)


def _read_array(folder: Path) -> NDArray[Any]:
    return np.load(folder / "array.npy", allow_pickle=False)


ArrayPart: TypeAlias = Annotated[NDArray[Any], Part(_write_array, _read_array)]
FeaturesPart: TypeAlias = Annotated[Features, Part(Features.save, Features.load)]


class _Written(NamedTuple):
    value: object
    name: str
    sizes: dict[str, int]


class Parts:
    """Writes and reads the parts of one audit, and remembers them, so that its next save can pass over them."""

    def __init__(self) -> None:
        self._written: list[_Written] = []

    def write(self, home: Path, part: Part, value: object) -> str:
        """The name of the value's folder in `home`."""
        for one in self._written:
            if one.value is value and _sizes(home / one.name) == one.sizes:
                return one.name
        draft = private_folder(home / f".draft-{token_hex(8)}")
        try:
            part.write(value, draft)
            for path in draft.iterdir():
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            name = _digest(draft)
            if not is_whole(home, name):
                shutil.rmtree(home / name, ignore_errors=True)
                draft.rename(home / name)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        self._written.append(_Written(value, name, _sizes(home / name)))
        return name

    def read(self, home: Path, part: Part, name: str) -> object:
        self._written.append(_Written(value := part.read(home / name), name, _sizes(home / name)))
        return value

    def keep_only(self, home: Path, names: Collection[str]) -> None:
        """Remove the parts that the latest save no longer uses, and what a killed one left."""
        self._written = [one for one in self._written if one.name in names]
        for path in home.glob("*"):
            if path.name not in names:
                shutil.rmtree(path, ignore_errors=True)


def is_whole(home: Path, name: str) -> bool:
    """Whether a part is there, with every byte as it was written."""
    return name.isalnum() and (home / name).is_dir() and _digest(home / name) == name


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for name in sorted(_sizes(folder)):
        with (folder / name).open("rb") as file:
            digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


def _sizes(folder: Path) -> dict[str, int]:
    """Hidden files do not count, since file managers leave them wherever they look."""
    return {path.name: path.stat().st_size for path in folder.glob("[!.]*") if path.is_file()}
