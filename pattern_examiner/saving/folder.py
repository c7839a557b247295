"""The folder of a save. It is changed in one step, by replacing the file that holds the labels and names the parts."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.private_files import private_file, private_folder, write_private

FORMAT, FORMAT_VERSION = "pattern-examiner/saved", 1
STATE, PARTS = "state.json", "parts"
LONGEST_WAIT = 60
"""In seconds, for another process to finish its save."""

_LOCK, _IGNORE = ".lock", ".gitignore"
# Notebooks live in repositories. This file also marks the folder as ours before its first save is complete.
_IGNORE_ALL = b"# Saved by PatternExaminer. This folder is patient data.\n*\n"


@dataclass(frozen=True, repr=False)
class State:
    """What `state.json` holds."""

    kind: str
    parts: list[str]
    fields: Any

    @cached_property
    def checksum(self) -> str:
        """It shows damage, and tells one save from another."""
        return sha256(json.dumps([self.kind, self.parts, self.fields]).encode()).hexdigest()


def claim(folder: Path) -> None:
    """Make the folder. If it is there, it must be empty or one of ours."""
    if folder.exists() and not folder.is_dir():
        raise InputError("this is a file. Give a new or an empty folder.", file=folder)
    private_folder(folder)
    if (folder / STATE).exists():
        read_state(folder)
    elif not _is_marked(folder) and any(not _is_litter(path) for path in folder.iterdir()):
        raise InputError("this folder holds other files. Give a new or an empty one.", file=folder)
    if not (folder / _IGNORE).exists():
        write_private(folder / _IGNORE, _IGNORE_ALL)


@contextmanager
def locked(folder: Path, *, only_reading: bool = False) -> Iterator[None]:
    """Keeps other saves out. A folder that cannot be written to is read without the lock."""
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / _LOCK, timeout=LONGEST_WAIT, mode=0o600))
        except Timeout:
            raise InputError(
                "another process is saving here. Try again when it is done.", file=folder
            ) from None
        except OSError:
            if not only_reading:
                raise
        yield


def write_state(folder: Path, state: State) -> None:
    about = {"format": FORMAT, "format_version": FORMAT_VERSION, "checksum": state.checksum}
    with private_file(folder / STATE) as file:
        file.write(
            json.dumps(about | {"kind": state.kind, "parts": state.parts, "fields": state.fields}).encode()
        )
        file.flush()
        os.fsync(file.fileno())
    for draft in folder.glob(".draft-*"):
        draft.unlink(missing_ok=True)


def read_state(folder: Path) -> State:
    """Raises `InputError` unless the folder has a sound one that this version can read."""
    if not (folder / STATE).is_file():
        fault = f"there is no {STATE} here" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{fault}. Give a folder that `save` wrote.", code=Code.UNREADABLE_FILE, file=folder)
    try:
        found = json.loads((folder / STATE).read_bytes())
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict) or found.get("format") != FORMAT:
        if _is_marked(folder):
            raise damaged(folder, STATE)
        raise InputError(
            f"its {STATE} is not PatternExaminer's. Give another folder.",
            code=Code.UNREADABLE_FILE,
            file=folder,
        )
    version = found.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise newer(folder)
    state = State(found.get("kind", ""), found.get("parts", []), found.get("fields"))
    if version != FORMAT_VERSION or state.checksum != found.get("checksum"):
        raise damaged(folder, STATE)
    return state


def damaged(folder: Path, what: str) -> InputError:
    return InputError(
        f"{what} is damaged or missing. Restore the folder from a copy. If the notebook that saved it is still "
        "running, save from there to a new folder.",
        code=Code.UNREADABLE_FILE,
        file=folder,
    )


def newer(folder: Path) -> InputError:
    return InputError(
        "a newer PatternExaminer saved this folder. Upgrade to use it.",
        code=Code.UNREADABLE_FILE,
        file=folder,
    )


def _is_marked(folder: Path) -> bool:
    return (folder / _IGNORE).is_file() and (folder / _IGNORE).read_bytes() == _IGNORE_ALL


def _is_litter(path: Path) -> bool:
    return path.name.startswith(".draft-") or path.name in (".DS_Store", ".ipynb_checkpoints")
