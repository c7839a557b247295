"""The files of one table, read as a job each and then joined.

Read together, files share their ids, their way of counting and the order of their dates. So the parts are joined only
if that would have changed nothing. Otherwise they are read again together, which also words any fault.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import compress

import numpy as np

from examiner_common.artifacts import ArtifactStore
from examiner_common.imports.files import MOST_WARNINGS, Files
from examiner_common.imports.sources import Origin
from pattern_examiner.formats import Findings, field_name
from pattern_examiner.formats.io.folders import is_hidden
from pattern_examiner.formats.io.source import Source, split_name
from pattern_examiner.formats.tables.catalogue import TABLES
from pattern_examiner.formats.tables.joins import JOINED
from pattern_examiner.formats.tables.jsonl import JsonLines
from pattern_examiner.formats.tables.omop import OMOP
from pattern_examiner.formats.tables.parts import table_in_parts
from pattern_examiner.formats.tables.second_table import two_tables
from pattern_examiner.v1 import uploads_pb2 as pb
from pattern_examiner.v1.jobs_pb2 import Batch, FilesRead

_MOST_PARTS = 2000
_KEY_BYTES = 8


def independent_files(origin: Origin, sizes: Mapping[str, int], files: Files, least_bytes: int) -> list[str]:
    """Their names in the order of reading, if they may be read apart and are large enough for that to pay."""
    names = sorted(
        (name for name in sizes if not any(map(is_hidden, name.split("/")))), key=lambda name: name.split("/")
    )
    extensions = {split_name(name)[1] for name in names}
    if (
        files.stored is not None  # each job would read the whole corpus
        or not 2 <= len(names) <= _MOST_PARTS
        or sum(sizes.values()) < least_bytes * len(names)
        or not (extensions.issubset(JsonLines.extensions) or table_in_parts(extensions))
        or any(name.lower().startswith("note_nlp") for name in names)
    ):
        return []
    if len(names) == 2:
        origin.fetch(names, files.folder)
        try:
            return [] if two_tables(Source(files.folder, files.options)) else names
        finally:
            for name in names:
                (files.folder / name).unlink()
    return names


def describe_part(result: FilesRead, findings: Findings, settings: pb.Upload) -> None:
    kind, *layout = findings.format.split(", ")
    is_table = kind in (table.name for table in TABLES) and not {JOINED, OMOP} & set(layout)
    if is_table and not findings.has_split_notes:
        result.manner = repr((findings.format, findings.dates.judged_by_values))
    result.date_order = findings.dates.order
    has_spans = settings.kind == pb.UPLOAD_KIND_DATASET and not settings.pattern
    result.repeats_notes = has_spans and all(
        one.startswith("whose offsets") or "end is" in one for one in layout
    )


def keyed(batches: Iterable[pb.Records], settings: pb.Upload, result: FilesRead) -> Iterator[pb.Records]:
    """The same batches. Once they have ended, a part's `result` has the keys by which it is joined to others."""
    rule_field, matches = field_name(settings.rule_field), []
    for batch in batches:
        result.note_keys.append(
            b"".join(
                _key(one.id.encode()) + _key(one.SerializeToString(deterministic=True))
                for one in batch.documents
            )
        )
        ids = (f"{one.metadata[rule_field]}\0{one.id}" if rule_field else one.id for one in batch.matches)
        matches.append(b"".join(_key(own.encode()) for own in ids))
        yield batch
    result.match_keys = b"".join(matches)


def join_parts(
    store: ArtifactStore, parts: Sequence[FilesRead], settings: pb.Upload, save: Callable[[Batch], str]
) -> FilesRead | None:
    """None unless this is what reading them together would give. `save` stores a batch that had to change.

    Ids that share a key by chance count as the same, and only have the parts read again.
    """
    manners, orders = {one.manner for one in parts}, {one.date_order for one in parts} - {""}
    if len(manners) > 1 or "" in manners or len(orders) > 1:
        return None
    matches = np.concatenate([np.frombuffer(one.match_keys, np.uint64) for one in parts])
    matches.sort()
    if (matches[1:] == matches[:-1]).any() or not (len(matches) or settings.kind == pb.UPLOAD_KIND_CORPUS):
        return None
    notes = np.frombuffer(b"".join(keys for one in parts for keys in one.note_keys), np.uint64)
    ids, digests = notes[::2], notes[1::2]
    first, same = np.unique(ids, return_index=True, return_inverse=True)[1:]
    if (digests != digests[first][same]).any():
        return None
    is_new, joined, start = first[same] == np.arange(len(ids)), FilesRead(), 0
    for part in parts:
        for path, keys in zip(part.batches, part.note_keys, strict=True):
            new = is_new[start : (start := start + len(keys) // (2 * _KEY_BYTES))]
            if not (new.all() or part.repeats_notes):
                return None
            joined.batches.append(path if new.all() else save(_with_notes(store.read(path), new.tolist())))
        joined.warnings.extend(part.warnings[: MOST_WARNINGS - len(joined.warnings)])
        joined.summary.skipped_rows += part.summary.skipped_rows
        if part.summary.HasField("ascii_match_count"):
            joined.summary.ascii_match_count += part.summary.ascii_match_count
    return joined


def _key(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=_KEY_BYTES).digest()


def _with_notes(stored: bytes, kept: Sequence[bool]) -> Batch:
    batch = Batch.FromString(stored)
    records = pb.Records(documents=compress(batch.records.documents, kept), matches=batch.records.matches)
    return Batch(records=records, checked=batch.checked, is_checked=batch.is_checked)
