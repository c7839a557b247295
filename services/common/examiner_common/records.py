"""Uploads as artifacts: folders of numbered `Records` messages, or of numbered `FileChunk` messages."""

import hashlib
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from examiner_common.artifacts import ArtifactStore
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.features import Indices
from pattern_examiner.v1.common_pb2 import Artifact
from pattern_examiner.v1.jobs_pb2 import NoteFile
from pattern_examiner.v1.uploads_pb2 import DocumentRecord, FileChunk, MatchRecord, Records

BLANK_PREFIX = "deleted-"


@dataclass(frozen=True, slots=True, repr=False)
class BareSpan:
    text: str
    start: int
    end: int


def is_blank(document_id: str) -> bool:
    """Whether it is the blank that stands where a deleted document was."""
    return bool(re.fullmatch(BLANK_PREFIX + "[0-9a-f]{20}", document_id))


def read_documents(store: ArtifactStore, documents: Artifact) -> Iterator[DocumentRecord]:
    for path in store.files_in(documents.path):
        yield from read_note_file(store, path)


def read_note_file(store: ArtifactStore, path: str) -> Sequence[DocumentRecord]:
    """With the texts that it borrows."""
    try:
        return _filled_in(store, path)
    except FileNotFoundError:  # a lender may just have been deleted, and this file was then rewritten first
        return _filled_in(store, path)


def _filled_in(store: ArtifactStore, path: str) -> Sequence[DocumentRecord]:
    file = NoteFile.FromString(store.read(path))
    for loan in file.loans:
        notes = [file.documents[place] for place in loan.places]
        is_needed = not all(is_blank(one.id) for one in notes)
        lent = (
            {one.id: one for one in NoteFile.FromString(store.read(loan.path)).documents} if is_needed else {}
        )
        for note, length in zip(notes, loan.lengths, strict=True):
            note.text = " " * length if is_blank(note.id) else lent.get(note.id, note).text
            if len(note.text) != length:  # its deletion has yet to reach this file
                raise FileNotFoundError(loan.path)
    return file.documents


def read_match_records(
    store: ArtifactStore, matches: Artifact, indices: Indices | None = None
) -> Iterator[MatchRecord]:
    """All, or those at the rising `indices`. A record that is kept holds its whole file in memory."""
    first = 0
    for data in store.read_each(matches.path):
        records = Records.FromString(data).matches
        if indices is None:
            yield from records
        else:
            start, end = indices.searchsorted([first, first + len(records)])
            yield from (records[place] for place in (indices[start:end] - first).tolist())
        first += len(records)


def read_spans(
    store: ArtifactStore, documents: Artifact, matches: Artifact, indices: Indices | None = None
) -> list[BareSpan]:
    """A dataset's matches in order, with nothing that a feature may not use. Only their own notes are held."""
    places = [(one.document_id, one.start, one.end) for one in read_match_records(store, matches, indices)]
    return spans_at(places, read_documents(store, documents))


def spans_at(places: Sequence[tuple[str, int, int]], documents: Iterable[DocumentRecord]) -> list[BareSpan]:
    """Each place is a document's id, a start and an end."""
    ids = {place[0] for place in places}
    texts = {one.id: one.text for one in documents if one.id in ids}
    return [BareSpan(texts[document_id], start, end) for document_id, start, end in places]


def write_files(
    store: ArtifactStore, path: str, folder: Path, only: Container[str] | None = None
) -> list[Path]:
    """Put uploaded files together again in `folder`: all, or `only` those of some names."""
    for data in store.read_each(path):
        chunk = FileChunk.FromString(data)
        if only is not None and chunk.file_name not in only:
            continue
        target = folder / chunk.file_name
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("ab") as file:
                file.write(chunk.data)
        except (FileExistsError, IsADirectoryError, NotADirectoryError):
            raise InputError(f"{chunk.file_name[:100]!r}: a file and a folder have the same name.") from None
    return sorted(one for one in folder.rglob("*") if one.is_file())


@dataclass(frozen=True)
class DistinctTexts:
    """A corpus's distinct texts, read from the store anew on every pass."""

    store: ArtifactStore
    documents: Artifact

    def __iter__(self) -> Iterator[str]:
        seen = set()
        for document in read_documents(self.store, self.documents):
            text = document.text
            if (digest := hashlib.blake2b(text.encode(), digest_size=12).digest()) not in seen:
                seen.add(digest)
                yield text
