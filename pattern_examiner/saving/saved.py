"""`save` and `load`, for any class that can describe itself as a dataclass."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import ConfigDict, TypeAdapter, ValidationError

from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.private_files import AnyPath
from pattern_examiner.saving import folder as files
from pattern_examiner.saving.parts import Part, Parts, is_whole

# A field that this version does not know may bear on the figures, so it is never dropped.
_CONFIG = ConfigDict(extra="forbid", hide_input_in_errors=True, ser_json_inf_nan="constants")


class Saved(ABC):
    """Can stop, and go on in another process as if it had not."""

    KIND: ClassVar[str]
    """Its name in a folder and in messages."""
    STORED: ClassVar[type]
    """The dataclass that `to_stored` gives."""

    folder: Path | None = None
    """Where it was last saved to or loaded from. `review` saves each answer there."""

    @abstractmethod
    def to_stored(self) -> Any:
        """All that its figures and its further draws depend on."""

    @classmethod
    @abstractmethod
    def from_stored(cls, stored: Any) -> Self:
        """The other way round. It fits and embeds nothing."""

    def save(self, folder: AnyPath | None = None) -> None:
        """Write it to a new or an empty folder, or to one that it was saved to or loaded from; by default the last.

        Raises `InputError`, and leaves the folder as it is, if that holds anything else, or if another process has
        saved there since. A save that is broken off leaves the one before it.
        """
        if (folder := self.folder if folder is None else folder) is None:
            raise InputError(f"This {self.KIND} has no folder yet. Give one.")
        path = _path(folder)
        try:
            files.claim(path)
            with files.locked(path):
                self._write(path)
        except OSError as error:
            raise InputError(
                f"nothing could be saved ({error.strerror or error}). The answers are still in memory: save again, "
                "here or to another folder.",
                file=path,
            ) from error
        self.folder = path

    def save_answers(self, other: "Saved | None" = None) -> Path | None:
        """Save it, and another that shares answers with it, each if it has a folder. Gives its own."""
        for one in (self, other):
            if one is not None and one.folder:
                one.save()
        return self.folder

    @classmethod
    def load(cls, folder: AnyPath) -> Self:
        """Open what `save` wrote. Raises `InputError` if the folder is damaged, or holds something else."""
        path, parts = _path(folder), Parts()
        try:
            files.read_state(path)  # first, so that no lock is left in a folder that is not ours
            with files.locked(path, only_reading=True):
                state = files.read_state(path)
                loaded = cls.from_stored(cls._read(path, state, parts))
        except OSError as error:
            raise InputError(
                f"this cannot be read ({error.strerror or error}).", code=Code.UNREADABLE_FILE, file=path
            ) from error
        loaded.folder, loaded._parts, loaded._checksums = path, parts, {path: {state.checksum}}
        return loaded

    @cached_property
    def _parts(self) -> Parts:
        return Parts()

    @cached_property
    def _checksums(self) -> dict[Path, set[str]]:
        """By folder, the save that this object goes on from, and so may replace."""
        return {}

    def _write(self, folder: Path) -> None:
        there = files.read_state(folder) if (folder / files.STATE).exists() else None
        home, before = folder / files.PARTS, there.parts if there else []
        fields, values = self._described()
        try:
            state = files.State(self.KIND, [self._parts.write(home, *one) for one in values], fields)
            if there and there.checksum != state.checksum:
                self._check_is_own(folder, there)
        except BaseException:
            self._parts.keep_only(home, before)
            raise
        # Both, in case of an interrupt just before or just after the file is replaced.
        self._checksums[folder] = {state.checksum, (there or state).checksum}
        if not there or there.checksum != state.checksum:
            files.write_state(folder, state)
        self._checksums[folder] = {state.checksum}
        self._parts.keep_only(home, state.parts)

    def _described(self) -> tuple[Any, list[tuple[Part, object]]]:
        """The fields as JSON, and the parts that the numbers in it stand for."""
        values: list[tuple[Part, object]] = []

        def number(part: Part, value: object) -> int:
            values.append((part, value))
            return len(values) - 1

        [fields] = _adapter(self.STORED).dump_python(
            [self.to_stored()], mode="json", context=number, warnings=False, fallback=lambda one: one.item()
        )
        try:
            _validated(self.STORED, fields, lambda *_: None)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(
                f"This {self.KIND} was not saved, since it could not be loaded again: "
                f"{'.'.join(map(str, fault['loc'][1:]))}: {fault['msg']}."
            ) from None
        return fields, values

    def _check_is_own(self, folder: Path, there: files.State) -> None:
        # A folder that it has not used may be a copy of one that it has, or the same one renamed.
        if there.checksum in self._checksums.get(folder, set().union(*self._checksums.values())):
            return
        if folder in self._checksums:
            raise InputError(
                f"another notebook or process, or a copy that was loaded, has saved here since this {self.KIND} "
                "last did, so nothing was saved. "
                f"The answers are still in memory: save them to a new folder, or go on from the other's with "
                f"{self.KIND}.load.",
                file=folder,
            )
        raise InputError(
            f"this folder holds another {there.kind}, so nothing was saved. Go on with that one by "
            f"{there.kind}.load, or give a new folder.",
            file=folder,
        )

    @classmethod
    def _read(cls, folder: Path, state: files.State, parts: Parts) -> Any:
        if state.kind != cls.KIND:
            raise InputError(f"this is no saved {cls.KIND}. Open it with {state.kind}.load.", file=folder)
        home = folder / files.PARTS
        for name in set(state.parts):
            if not is_whole(home, name):
                raise files.damaged(folder, f"{files.PARTS}/{name}")
        read = cache(lambda part, name: parts.read(home, part, name))
        try:
            return _validated(cls.STORED, state.fields, lambda part, number: read(part, state.parts[number]))
        except ValidationError:
            raise files.newer(
                folder
            ) from None  # every byte is as it was written, and the writer could read it


def _path(folder: AnyPath) -> Path:
    """Absolute, since a notebook may change its directory between two answers."""
    if not isinstance(folder, str | os.PathLike) or not os.fspath(folder):
        raise InputError(f"folder must be a path, and not empty; got a {type(folder).__name__}.")
    return Path(folder).expanduser().resolve()


@cache
def _adapter(stored: type) -> TypeAdapter[Any]:
    # Pydantic takes a configuration for a list of dataclasses, and passes it down, but not for one of them.
    return TypeAdapter(list[stored], config=_CONFIG)  # type: ignore[valid-type]


def _validated(stored: type, fields: Any, read: Callable[[Part, int], object]) -> Any:
    return _adapter(stored).validate_python([fields], context=read)[0]
