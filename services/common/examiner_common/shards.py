"""A large dataset in shards: runs of its matches, each of which is the work of one job."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from examiner_common.artifacts import ArtifactStore
from examiner_common.records import BareSpan, read_note_file, spans_at
from pattern_examiner.core.private_files import save_array, write_private
from pattern_examiner.core.progress import Progress
from pattern_examiner.v1.common_pb2 import Artifact
from pattern_examiner.v1.uploads_pb2 import DocumentRecord, MatchRecord, Records

_VALUES = "values.npy"


class Shard(BaseModel):
    """The files that its job has to read, so that the work on a shard does not grow with the dataset."""

    match_files: list[tuple[str, int, int]] = []
    """Each with the places in it of the shard's first match there, and of the one after its last."""
    note_files: set[str] = set()

    def matches(self, store: ArtifactStore) -> Iterator[MatchRecord]:
        for path, first, end in self.match_files:
            yield from Records.FromString(store.read(path)).matches[first:end]

    def documents(self, store: ArtifactStore) -> Iterator[DocumentRecord]:
        """Those of its matches, and their neighbours."""
        return (one for path in self.note_files for one in read_note_file(store, path))

    def spans(self, store: ArtifactStore) -> list[BareSpan]:
        return spans_at(
            [(one.document_id, one.start, one.end) for one in self.matches(store)], self.documents(store)
        )


class Shards(BaseModel):
    shards: list[Shard]
    size: int
    """How many matches each has, but the last."""
    extracted_fields: list[str]
    """The names of all values that the matches have."""

    @classmethod
    def divide(
        cls, store: ArtifactStore, documents: Artifact, matches: Artifact, size: int, progress: Progress
    ) -> Self:
        """It takes some 40 bytes of memory for each note."""
        progress(0, "Listing the notes")
        note_files = store.files_in(documents.path)
        each = [
            _keys(one.id for one in Records.FromString(store.read(path)).documents) for path in note_files
        ]
        order = (keys := np.concatenate(each)).argsort()
        keys, homes = (
            keys[order],
            np.repeat(np.arange(len(each), dtype=np.int32), list(map(len, each)))[order],
        )
        shards, count, match_files = list[Shard](), 0, store.files_in(matches.path)
        extracted = set[str]()
        for number, path in enumerate(match_files):
            progress(0.5 + 0.5 * number / len(match_files), "Dividing the matches")
            records = list(Records.FromString(store.read(path)).matches)
            extracted.update(*(values for one in records if (values := one.extracted)))
            ids, first = [one.document_id for one in records], 0
            while first < len(ids):
                if count % size == 0:
                    shards.append(Shard())
                end = min(len(ids), first + size - count % size)
                wanted = _keys(set(ids[first:end]))
                # Two ids may share a key, and the shard then reads the files of both.
                runs = keys.searchsorted(wanted), keys.searchsorted(wanted, "right")
                found = np.concatenate(
                    [homes[runs[0]], *(homes[a:b] for a, b in zip(*runs, strict=True) if b - a > 1)]
                )
                shards[-1].note_files.update(note_files[home] for home in np.unique(found).tolist())
                shards[-1].match_files.append((path, first, end))
                count, first = count + end - first, end
        return cls(shards=shards, size=size, extracted_fields=sorted(extracted))

    def save(self, folder: Path) -> None:
        write_private(folder / "shards.json", self.model_dump_json())

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "shards.json").read_bytes())


def block_size(shard_size: int) -> int:
    """How many matches the index of words takes together."""
    return shard_size // 20


def save_values(values: NDArray[Any], folder: Path) -> None:
    """What a job has found of a shard, or of them all."""
    save_array(folder / _VALUES, values)


def load_values(folder: Path) -> NDArray[Any]:
    return np.asarray(np.load(folder / _VALUES, mmap_mode="r", allow_pickle=False))


def _keys(ids: Iterable[str]) -> NDArray[np.int64]:
    return np.fromiter(map(hash, ids), np.int64)
