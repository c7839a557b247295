"""Checks a batch of documents and matches, and adds it to an upload."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

import pattern_examiner as pe
from examiner_common.artifacts import ArtifactStore
from examiner_gateway.context import Context
from examiner_gateway.corpora.documents import load_notes
from examiner_gateway.corpora.tables import Document
from examiner_gateway.datasets.tables import Match
from examiner_gateway.storage.keys import MAX_ID_BYTES, is_storable_id
from examiner_gateway.storage.slices import slices
from examiner_gateway.uploads.discarding import discarded_if_full, lock_upload
from examiner_gateway.uploads.parts import Part, keep_part, parts_of, split_by_rule
from examiner_gateway.uploads.tables import Upload
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.limits import MAX_FIELD_NAMES, MAX_FIELDS, MAX_ID, MAX_NOTE
from pattern_examiner.transport.chunks import record_chunks
from pattern_examiner.v1.uploads_pb2 import DocumentRecord, MatchRecord, Records

MAX_MATCHES = 5_000_000
MAX_DOCUMENTS = 10_000_000
MAX_RECORD_BYTES = 20 * 10**9


def add_records(
    context: Context, name: str, records: Iterable[pe.Document | pe.Match], *, with_documents: bool = True
) -> None:
    """Add what the gateway itself has read or made to an upload, in short transactions."""
    for chunk in record_chunks(records, with_documents=with_documents):
        with discarded_if_full(context, name), context.database.write() as session:
            upload = lock_upload(session, name)
            add_batch(session, context.artifacts, upload, chunk)
            upload.touched = time.time()


def add_batch(session: Session, artifacts: ArtifactStore, upload: Upload, records: Records) -> None:
    """Rows serve the page, and artifacts the workers. Raises `InputError` before it stores anything."""
    _check_ids(session, upload.id, "Document", [document.id for document in records.documents])
    if records.documents and upload.corpus_id:
        raise InputError(
            "The upload names a stored corpus, so it takes matches alone. Leave the documents out."
        )
    notes = {one.id: _checked_note(one) for one in records.documents}
    earlier = {match.document_id for match in records.matches} - notes.keys()
    known = load_notes(session, upload.corpus_id or upload.id, earlier) | notes
    for match in records.matches:
        _inherit_and_check(match, known.get(match.document_id), is_stored=bool(upload.corpus_id))
    size = records.ByteSize()
    _check_room(upload, records, size)
    by_rule, parts = split_by_rule(upload, records.matches), parts_of(upload)
    for title, matches in by_rule.items():
        _check_ids(session, parts[title].id, "Match", [match.id for match in matches])
    fields = {name for match in records.matches for name in match.metadata}.union(upload.metadata_fields)
    if len(fields) > MAX_FIELD_NAMES:
        raise InputError(f"The matches have more than {MAX_FIELD_NAMES:,} metadata fields. Leave some out.")

    file = f"{upload.batch_count:08}.pb"
    if notes:
        _add_notes(session, artifacts, upload, file, notes.values())
    for title, matches in by_rule.items():
        if matches:
            keep_part(upload, title, _add_matches(session, artifacts, parts[title], file, matches))
    upload.batch_count += 1
    upload.match_count += len(records.matches)
    upload.record_bytes += size
    upload.metadata_fields = sorted(fields)


def _add_matches(
    session: Session, artifacts: ArtifactStore, part: Part, file: str, matches: Sequence[MatchRecord]
) -> Part:
    rows = [
        {
            "id": match.id,
            "document_id": match.document_id,
            "start": match.start,
            "end": match.end,
            "extracted": dict(match.extracted),
            "fields": dict(match.metadata),
        }
        for match in matches
    ]
    artifacts.write(f"datasets/{part.id}/matches/{file}", Records(matches=matches).SerializeToString())
    placed = enumerate(rows, part.match_count)
    session.connection().execute(
        insert(Match), [row | {"dataset_id": part.id, "position": at} for at, row in placed]
    )
    fields = {name for match in matches for name in match.metadata}.union(part.metadata_fields)
    return Part(part.id, part.match_count + len(rows), chain_hash(part.matches_hash, rows), sorted(fields))


def _add_notes(
    session: Session, artifacts: ArtifactStore, upload: Upload, file: str, notes: Collection[pe.Document]
) -> None:
    texts = Records(documents=[DocumentRecord(id=one.id, text=one.text) for one in notes])
    artifacts.write(f"corpora/{upload.id}/documents/{file}", texts.SerializeToString())
    rows = [
        {
            "corpus_id": upload.id,
            "id": one.id,
            "text": one.text.encode(),
            "patient_id": one.patient_id,
            "fields": one.metadata,
        }
        for one in notes
    ]
    session.connection().execute(insert(Document), rows)
    described = ((one.id, one.patient_id, one.metadata) for one in notes if one.patient_id or one.metadata)
    upload.documents_hash = chain_hash(upload.documents_hash, ((one.id, one.text) for one in notes))
    upload.fields_hash = chain_hash(upload.fields_hash, described)
    upload.document_count += len(notes)


def add_empty_folders(artifacts: ArtifactStore, upload: Upload) -> None:
    """A rule may have no matches, and a checked batch even no documents. Their readers still need something to open."""
    for part in parts_of(upload).values():
        if not part.match_count:
            artifacts.write(f"datasets/{part.id}/matches/none.pb", b"")
    if not (upload.document_count or upload.corpus_id):
        artifacts.write(f"corpora/{upload.id}/documents/none.pb", b"")


def chain_hash(digest: str, records: Iterable[object]) -> str:
    """A hash that goes on record by record, so that it does not depend on how they were cut into chunks."""
    encode = json.JSONEncoder(sort_keys=True).encode
    for record in records:
        digest = hashlib.sha256((digest + encode(record)).encode()).hexdigest()
    return digest


def _check_room(upload: Upload, records: Records, size: int) -> None:
    for total, most, what in (
        (upload.match_count + len(records.matches), MAX_MATCHES, f"{MAX_MATCHES:,} matches"),
        (upload.document_count + len(records.documents), MAX_DOCUMENTS, f"{MAX_DOCUMENTS:,} documents"),
        (
            upload.record_bytes + size,
            MAX_RECORD_BYTES,
            f"{MAX_RECORD_BYTES // 10**9} GB of notes and matches",
        ),
    ):
        if total > most:
            raise InputError(
                f"An upload holds at most {what}, and this one has more, so none of it is kept. "
                "Upload a random sample of the notes, or one period at a time."
            )


def _check_ids(session: Session, owner_id: str, kind: str, ids: Sequence[str]) -> None:
    for own in ids:
        if not is_storable_id(own):
            raise InputError(
                f"{kind} {own[:50]!r}: an id has 1 to {MAX_ID:,} characters, "
                f"at most {MAX_ID_BYTES:,} bytes of UTF-8, and no NUL."
            )
    column, owner = (Match.id, Match.dataset_id) if kind == "Match" else (Document.id, Document.corpus_id)
    repeated = [own for own, count in Counter(ids).items() if count > 1]
    for some in slices(ids):
        repeated += session.scalars(select(column).where(owner == owner_id, column.in_(some)))
    if repeated:
        raise InputError(f"{kind} {repeated[0]!r} comes twice. Give each {kind.lower()} its own id.")


def _checked_note(record: DocumentRecord) -> pe.Document:
    named = f"Document {record.id!r}"
    if len(record.text) > MAX_NOTE:
        raise InputError(f"{named} has {len(record.text):,} characters. The most is {MAX_NOTE:,}.")
    if record.patient_id and not is_storable_id(record.patient_id):
        raise InputError(f"{named}: a patient's id has at most {MAX_ID:,} characters, and no NUL.")
    _check_fields(named, record.metadata)
    return pe.Document(record.id, record.text, record.patient_id, dict(record.metadata))


def _inherit_and_check(match: MatchRecord, note: pe.Document | None, is_stored: bool) -> None:
    """Give it its note's metadata. A refusal quotes no stored note, since the access log would not show that."""
    span = f"Match {match.id[:300]!r}: the span {match.start}–{match.end}"
    if note is None:
        missing = "is not in the corpus" if is_stored else "was not sent before it"
        raise InputError(f"Match {match.id[:300]!r}: its document {match.document_id[:50]!r} {missing}.")
    if not 0 <= match.start < match.end <= len(note.text):
        raise InputError(
            f"{span} is empty or lies outside its text of {len(note.text):,} characters. "
            "Offsets count code points from 0, and exclude the end."
        )
    if match.match and match.match != (held := note.text[match.start : match.end]):
        holds = "holds other text in the stored note" if is_stored else f"holds {held[:50]!r}"
        raise InputError(
            f"{span} {holds}, not {match.match[:50]!r}. Offsets count code points, not bytes or UTF-16 units."
        )
    if note.metadata:
        match.metadata.update(
            {name: one for name, one in note.metadata.items() if name not in match.metadata}
        )
    if match.ByteSize() > MAX_FIELDS:  # counting characters is slower
        _check_fields(f"Match {match.id!r}", match.extracted, match.metadata)


def _check_fields(named: str, *fields: Mapping[str, str]) -> None:
    if sum(len(name) + len(value) for own in fields for name, value in own.items()) > MAX_FIELDS:
        raise InputError(f"{named}: its fields hold more than {MAX_FIELDS:,} characters.")
