"""Adds a batch of documents and matches to an upload."""

import hashlib
import json
import time
from collections.abc import Iterable, Sequence
from itertools import repeat
from json.encoder import encode_basestring_ascii as _json
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

import pattern_examiner as pe
from examiner_common.artifacts import ArtifactStore
from examiner_common.imports.batches import ONLY, checked_matches, checked_notes, comes_twice, fields_as_json
from examiner_common.imports.files import too_much
from examiner_gateway.context import Context
from examiner_gateway.corpora.borrowing import Source, find_sources, note_file
from examiner_gateway.corpora.documents import load_notes
from examiner_gateway.corpora.tables import Document
from examiner_gateway.datasets.tables import Dataset, Match, Rule, Version
from examiner_gateway.storage.bulk import first_stored, insert_rows
from examiner_gateway.uploads.discarding import discarded_if_full, lock_upload
from examiner_gateway.uploads.parts import Part, begin_parts, keep_part, parts_of, rule_field_of
from examiner_gateway.uploads.tables import Upload
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.limits import MAX_FIELD_NAMES
from pattern_examiner.transport.chunks import record_chunks
from pattern_examiner.v1.jobs_pb2 import MatchColumns
from pattern_examiner.v1.uploads_pb2 import DocumentRecord, Records

MAX_MATCHES = 20_000_000
MAX_DOCUMENTS = 10_000_000
MAX_RECORD_BYTES = 20 * 10**9

_LENDERS = 3
"""A checked batch looks for its notes in so many of its rule's latest datasets."""
_NOTE_COLUMNS = (
    Document.corpus_id,
    Document.id,
    Document.own_text,
    Document.patient_id,
    Document.fields,
    Document.lender_id,
    Document.file,
)
_MATCH_COLUMNS = (
    Match.dataset_id,
    Match.position,
    Match.id,
    Match.document_id,
    Match.start,
    Match.end,
    Match.extracted,
    Match.fields,
)


def add_records(
    context: Context, name: str, records: Iterable[pe.Document | pe.Match], *, with_documents: bool = True
) -> None:
    """Add what the gateway itself has read or made to an upload, in short transactions."""
    for chunk in record_chunks(records, with_documents=with_documents):
        with discarded_if_full(context, name), context.database.write() as session:
            upload = lock_upload(session, name)
            add_batch(session, context.artifacts, upload, chunk)
            upload.touched = time.time()


def add_batch(
    session: Session,
    artifacts: ArtifactStore,
    upload: Upload,
    records: Records,
    checked: Sequence[MatchColumns] | None = None,
) -> None:
    """Rows serve the page, and artifacts the workers. Raises `InputError` before it stores anything.

    If a worker has `checked` the batch, its matches are there, and not in `records`.
    """
    notes = list(records.documents)
    known = checked_notes(notes) if checked is None else {}
    _check_new(session, upload.id, "Document", [one.id for one in notes])
    if notes and upload.corpus_id:
        raise InputError(
            "The upload names a stored corpus, so it takes matches alone. Leave the documents out."
        )
    checked = checked or ()
    size = records.ByteSize() + sum(len(own.records) for own in checked)
    if matches := list(records.matches):
        earlier = {match.document_id for match in matches} - known.keys()
        known |= load_notes(session, upload.corpus_id or upload.id, earlier)
        checked = checked_matches(matches, known, rule_field_of(upload), bool(upload.corpus_id))
        size = records.ByteSize()
    count = sum(len(own.ids) for own in checked)
    _check_room(upload, count, len(notes), size)
    begin_parts(upload, [own.rule for own in checked if own.rule != ONLY])
    parts = parts_of(upload)
    for own in checked:
        _check_new(session, parts[own.rule].id, "Match", own.ids[:])
    fields = set(upload.metadata_fields).union(*(own.field_names for own in checked))
    if len(fields) > MAX_FIELD_NAMES:
        raise InputError(f"The matches have more than {MAX_FIELD_NAMES:,} metadata fields. Leave some out.")

    if notes:
        _add_notes(session, artifacts, upload, notes)
    for own in checked:
        artifacts.write(f"datasets/{parts[own.rule].id}/matches/{upload.batch_count:08}.pb", own.records)
        keep_part(upload, own.rule, _add_rows(session, parts[own.rule], own))
    upload.batch_count += 1
    upload.match_count += count
    upload.record_bytes += size
    upload.metadata_fields = sorted(fields)


def _add_rows(session: Session, part: Part, own: MatchColumns) -> Part:
    """Returns the part as it then is."""
    places = range(part.match_count, part.match_count + len(own.ids))
    columns = own.ids, own.document_ids, own.starts, own.ends, own.extracted, own.fields
    # A slice is a list, which is several times quicker to go through.
    rows: list[Any] = list(zip(repeat(part.id), places, *(column[:] for column in columns)))
    insert_rows(session, _MATCH_COLUMNS, rows)
    # Stored fingerprints rest on every character of this.
    as_json = [
        f'{{"document_id": {_json(document_id)}, "end": {end}, "extracted": {extracted}, '
        f'"fields": {fields}, "id": {_json(match_id)}, "start": {start}}}'
        for _, _, match_id, document_id, start, end, extracted, fields in rows
    ]
    digest = _chained(part.matches_hash, as_json)
    return Part(part.id, places.stop, digest, sorted({*part.metadata_fields, *own.field_names}))


def _add_notes(
    session: Session, artifacts: ArtifactStore, upload: Upload, notes: Sequence[DocumentRecord]
) -> None:
    file, texts = Source(upload.id, upload.batch_count), {one.id: one.text for one in notes}
    sources = find_sources(session, _lenders(session, upload), texts)
    rows = [
        (
            file.corpus_id,
            own,
            b"" if (source := sources.get(own)) else text.encode(),
            one.patient_id,
            fields_as_json(one.metadata),
            source and source.corpus_id,
            file.file,
        )
        for one, (own, text) in zip(notes, texts.items(), strict=True)
    ]
    described = [
        f"[{_json(own)}, {_json(patient)}, {fields}]"
        for _, own, _, patient, fields, _, _ in rows
        if patient or fields != "{}"
    ]
    bare = [DocumentRecord(id=own, text=text) for own, text in texts.items()] if described else notes
    artifacts.write(file.path, note_file(bare, sources))
    insert_rows(session, _NOTE_COLUMNS, rows)
    as_json = [f"[{_json(own)}, {_json(text)}]" for own, text in texts.items()]
    upload.documents_hash = _chained(upload.documents_hash, as_json)
    upload.fields_hash = _chained(upload.fields_hash, described)
    upload.document_count += len(notes)
    upload.text_bytes += len("".join(texts.values()).encode())


def _lenders(session: Session, upload: Upload) -> Sequence[str]:
    if not upload.settings.get("forCheck"):
        return ()
    own = (
        select(Dataset.corpus_id)
        .join(Dataset.version)
        .join(Version.rule)
        .where(Rule.title == upload.settings["rule"])
    )
    return session.scalars(own.order_by(Dataset.created.desc()).limit(_LENDERS)).all()


def add_empty_folders(artifacts: ArtifactStore, upload: Upload) -> None:
    """A rule may have no matches, and a checked batch even no documents. Their readers still need something to open."""
    for part in parts_of(upload).values():
        if not part.match_count:
            artifacts.write(f"datasets/{part.id}/matches/none.pb", b"")
    if not (upload.document_count or upload.corpus_id):
        artifacts.write(f"corpora/{upload.id}/documents/none.pb", b"")


def chain_hash(digest: str, records: Iterable[object]) -> str:
    """A hash that goes on record by record, so that it does not depend on how they were cut into chunks."""
    return _chained(digest, map(json.JSONEncoder(sort_keys=True).encode, records))


def _chained(digest: str, records_as_json: Iterable[str]) -> str:
    for record in records_as_json:
        digest = hashlib.sha256((digest + record).encode()).hexdigest()
    return digest


def _check_room(upload: Upload, matches: int, documents: int, size: int) -> None:
    for total, most, what in (
        (upload.match_count + matches, MAX_MATCHES, f"{MAX_MATCHES:,} matches"),
        (upload.document_count + documents, MAX_DOCUMENTS, f"{MAX_DOCUMENTS:,} documents"),
        (
            upload.record_bytes + size,
            MAX_RECORD_BYTES,
            f"{MAX_RECORD_BYTES // 10**9} GB of notes and matches",
        ),
    ):
        if total > most:
            raise InputError(too_much(what))


def _check_new(session: Session, owner_id: str, kind: str, ids: Sequence[str]) -> None:
    column, owner = (Match.id, Match.dataset_id) if kind == "Match" else (Document.id, Document.corpus_id)
    if ids and (repeated := first_stored(session, owner, owner_id, column, ids)):
        raise comes_twice(kind, repeated)
