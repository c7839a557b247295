"""A random sample of a large dataset's patients, as a dataset of its own, for work that holds all notes at once."""

import hashlib
from collections.abc import Iterator
from decimal import ROUND_DOWN
from decimal import Context as Rounding

from google.protobuf.json_format import MessageToDict
from sqlalchemy import select

import pattern_examiner as pe
from examiner_gateway.context import Context
from examiner_gateway.corpora.documents import load_notes, scanning_turn
from examiner_gateway.corpora.tables import Corpus, Document
from examiner_gateway.datasets.records import MOST_IN_MEMORY, records_of
from examiner_gateway.datasets.tables import Dataset, Match
from examiner_gateway.resources import find, new_id, not_ready
from examiner_gateway.uploads.batches import add_records
from examiner_gateway.uploads.commit import commit
from examiner_gateway.uploads.discarding import lock_upload
from examiner_gateway.uploads.tables import Upload
from examiner_gateway.uploads.versions import own_upload
from pattern_examiner.core.errors import InputError
from pattern_examiner.v1 import uploads_pb2 as pb

SAMPLE_BYTES = 100_000_000
"""About so much text is in a sample, unless a share is given."""
_AT_ONCE = 2000


def sample_notes(context: Context, request: pb.SampleNotesRequest) -> str:
    """The name of the sample's dataset. The same share of a corpus is always the same notes, so rules can share it."""
    with context.database.read() as session:
        source = find(session, Dataset, request.parent)
        records_of(source)  # refuses one whose text is gone
    share, corpus = request.share if request.HasField("share") else _default_share(source), source.corpus
    if not 0 < share < 1:
        raise InputError("A sample's share must lie between 0 and 1.")
    settings = pb.Upload(
        kind=pb.UPLOAD_KIND_DATASET,
        title=f"A random {100 * share:.4g}% of the {'patients' if corpus.patient_count else 'notes'} of {source.title}",
        rule=source.version.rule.title,
        version=source.version.number,
        allow_empty=True,
        summary=pb.ReadingSummary(skipped_rows=source.skipped_rows),
    )
    with (
        scanning_turn(),
        own_upload(context, Upload(id=new_id(), settings=MessageToDict(settings)), "sample") as name,
    ):
        add_records(context, name, _records(context, source, share))
        with context.database.write() as session:
            upload = lock_upload(session, name)
            # Locked, so that a deletion either shows here, or finds the sample.
            now = session.get(Corpus, corpus.id, with_for_update={"key_share": True})
            if not (now and now.fingerprint == corpus.fingerprint and session.get(Dataset, source.id)):
                raise not_ready(
                    "Notes were deleted while this sample was being saved. If the dataset is left, try again."
                )
            if not upload.document_count:
                raise InputError(f"No note of {source.title} is in so small a sample. Give a larger share.")
            upload.result = commit(session, upload, context.settings.pool_size)
            return upload.result


def _default_share(source: Dataset) -> float:
    """It rests on the corpus alone, unless the rule's matches are unusually dense."""
    share = min(
        SAMPLE_BYTES / max(source.corpus.text_bytes, 1), 0.8 * MOST_IN_MEMORY / max(source.match_count, 1)
    )
    if share >= 1:
        raise InputError(
            f"{source.title} is small enough to be used whole. To sample it anyway, give a share."
        )
    return float(Rounding(prec=2, rounding=ROUND_DOWN).create_decimal(repr(share)))


def _records(context: Context, source: Dataset, share: float) -> Iterator[pe.Document | pe.Match]:
    listed = (
        select(Document.id, Document.patient_id).filter_by(corpus_id=source.corpus_id).order_by(Document.id)
    )
    columns = Match.id, Match.document_id, Match.start, Match.end, Match.extracted, Match.fields
    own, last = select(*columns).filter_by(dataset_id=source.id), ""
    while True:
        with context.database.read() as session:
            if not (rows := session.execute(listed.where(Document.id > last).limit(_AT_ONCE)).all()):
                return
            ids = [one for one, patient in rows if _lot(source.corpus_id, patient, one) < share]
            notes, last = load_notes(session, source.corpus_id, ids), rows[-1].id
            matches = session.execute(own.where(Match.document_id.in_(notes))).all()
        yield from (notes[one] for one in ids if one in notes)
        for match_id, note, start, end, extracted, fields in sorted(
            matches, key=lambda one: (*one[1:4], one[0])
        ):
            yield pe.Match(match_id, note, notes[note].text, start, end, extracted, fields)


def _lot(corpus_id: str, patient_id: str, document_id: str) -> float:
    """Uniform from 0 to 1, and the same for all of a patient's notes. Nobody chooses a corpus's id."""
    whose = f"patient {patient_id}" if patient_id else f"note {document_id}"
    return int.from_bytes(hashlib.blake2b(f"{corpus_id} {whose}".encode(), digest_size=8).digest()) / 2**64
