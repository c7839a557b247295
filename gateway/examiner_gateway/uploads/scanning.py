"""Runs the patterns of several uploads over the stored corpus that they name, in one pass."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from google.protobuf.json_format import MessageToDict
from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_gateway.context import Context
from examiner_gateway.corpora.documents import documents_of, scanning_turn, stored_notes
from examiner_gateway.corpora.tables import Corpus
from examiner_gateway.datasets.tables import Rule, Version
from examiner_gateway.resources import not_ready
from examiner_gateway.uploads.batches import add_batch
from examiner_gateway.uploads.commit import settings_of
from examiner_gateway.uploads.discarding import discarded_if_full, lock_upload
from examiner_gateway.uploads.settings import naming_the_rule, options_of
from examiner_gateway.uploads.tables import Upload
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.patterns.compiling import Pattern, compile_pattern
from pattern_examiner.patterns.engines import translate
from pattern_examiner.patterns.engines.other_readings import OtherReading, in_ascii_if_unknown, other_readings
from pattern_examiner.patterns.searching import search
from pattern_examiner.transport.chunks import record_chunks
from pattern_examiner.v1 import uploads_pb2 as pb

MAX_UPLOADS = 100
_SECONDS = 5
"""A call returns after the first of the corpus's files that ends later than this."""


@dataclass(frozen=True)
class _Search:
    upload: Upload
    rule: str
    pattern: Pattern
    ascii_pattern: Pattern | None
    others: Sequence[OtherReading]

    def run(self, notes: Sequence[Document]) -> tuple[list[Match], int | None]:
        """The matches, and how many an engine that knows only ASCII would find."""
        matches, ascii_count = [], 0
        with naming_the_rule(self.rule):
            for note in notes:
                own = search(note, self.pattern, note.metadata)
                narrow = None if note.text.isascii() else self.ascii_pattern
                ascii_count += len(search(note, narrow, {}) if narrow else own)
                for other in self.others:
                    other.check(note, own)
                matches += own
        return matches, ascii_count if self.ascii_pattern else None


def scan_corpus(context: Context, names: Sequence[str]) -> pb.ScanCorpusResponse:
    """Go on from where each upload stands, for a few seconds."""
    with context.database.write() as session:
        uploads = _begin(session, names)
        corpus = session.get_one(Corpus, uploads[0].corpus_id)
        path, searches = documents_of(corpus).path, [_search_of(session, one) for one in uploads]
    files, give_up = context.artifacts.files_in(path), time.monotonic() + _SECONDS
    place = min(one.scanned_files or 0 for one in uploads)
    with scanning_turn():
        while place < len(files) and time.monotonic() < give_up:
            with context.database.read() as session:
                notes = stored_notes(session, corpus.id, context.artifacts.read(files[place]))
            for one in searches:
                if (one.upload.scanned_files or 0) <= place:
                    _store(context, one.upload.name, place, place + 1 == len(files), *one.run(notes))
            place += 1
    with context.database.write() as session:
        counts = {name: lock_upload(session, name).match_count for name in sorted(names)}
    return pb.ScanCorpusResponse(
        done=place == len(files), progress=place / len(files), match_counts=[counts[name] for name in names]
    )


def _begin(session: Session, names: Sequence[str]) -> list[Upload]:
    if not 1 <= len(names) == len(set(names)) <= MAX_UPLOADS:
        raise InputError(f"Name 1 to {MAX_UPLOADS} uploads, each once.")
    uploads = [lock_upload(session, name) for name in sorted(names)]
    if len({one.corpus_id for one in uploads}) > 1 or uploads[0].corpus_id is None:
        raise InputError("The uploads of one scan must all name the same stored corpus.")
    for upload in uploads:
        if upload.chunk_count or (upload.result and not upload.scanned):
            raise not_ready(f"{upload.name} was sent its matches, so it cannot be scanned for.")
        if settings_of(upload).rule_field:
            raise InputError("A scan finds one rule's matches for each upload, so it takes no rule_field.")
        upload.scanned_files, upload.touched = upload.scanned_files or 0, time.time()
    return uploads


def _search_of(session: Session, upload: Upload) -> _Search:
    settings = settings_of(upload)
    same = (
        select(Version.id).join(Rule).where(Rule.title == settings.rule, Version.pattern == settings.pattern)
    )
    engine = options_of(settings).engine
    # A regex that its rule has already is read as it was then.
    read_as = engine or ("python" if session.scalar(same.limit(1)) else None)
    with naming_the_rule(settings.rule):
        source = translate(settings.pattern, read_as)
    pattern = compile_pattern(source, f"The pattern of {settings.rule!r}")
    return _Search(
        upload, settings.rule, pattern, in_ascii_if_unknown(pattern, engine), other_readings(pattern, read_as)
    )


def _store(
    context: Context, name: str, place: int, is_last: bool, matches: Sequence[Match], ascii_count: int | None
) -> None:
    with discarded_if_full(context, name), context.database.write() as session:
        upload = lock_upload(session, name)
        if upload.scanned_files != place:  # a repeat of this call was quicker
            return
        for chunk in record_chunks(matches, with_documents=False):
            add_batch(session, context.artifacts, upload, chunk)
        if ascii_count is not None:
            settings = settings_of(upload)
            settings.summary.ascii_match_count += ascii_count
            upload.settings = MessageToDict(settings)
        upload.scanned_files, upload.scanned, upload.touched = place + 1, is_last, time.time()
