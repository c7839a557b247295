"""A judge's answers in the artifact store, so that a job that was cut short, or a later one, does not ask again."""

import struct
import time
from collections import UserDict
from contextlib import suppress
from typing import Self
from uuid import uuid4

from examiner_common.artifacts import ArtifactStore

_ENTRY = struct.Struct("<16sd")
_SAVE_SECONDS = 5
"""A job that is killed loses at most the answers of so long."""


class StoredAnswers(UserDict[bytes, float]):
    """A folder of files that are only ever added. They hold digests and numbers, and no text."""

    def __init__(self, store: ArtifactStore, path: str) -> None:
        super().__init__()
        self._store, self._path = store, path
        self._unsaved: list[bytes] = []
        self._saved = time.monotonic()
        with suppress(FileNotFoundError):  # there is none yet, or a deletion is removing it
            for data in store.read_each(path):
                self.data.update(_ENTRY.iter_unpack(data))

    def __setitem__(self, digest: bytes, probability: float) -> None:
        self.data[digest] = probability
        self._unsaved.append(_ENTRY.pack(digest, probability))
        if time.monotonic() > self._saved + _SAVE_SECONDS:
            self._save()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._save()

    def _save(self) -> None:
        if self._unsaved:
            self._store.write(f"{self._path}/{uuid4().hex}", b"".join(self._unsaved))
        self._unsaved, self._saved = [], time.monotonic()
