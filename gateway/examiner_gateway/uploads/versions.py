"""New versions of a rule, made from a stored corpus."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from google.protobuf.json_format import MessageToDict
from grpc import StatusCode

from examiner_common.records import is_blank, read_documents, read_match_records
from examiner_gateway.context import Context
from examiner_gateway.corpora.documents import documents_of
from examiner_gateway.datasets.records import matches_of, matches_with_texts
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.resources import find, hashed_id, new_id, not_ready
from examiner_gateway.uploads.batches import add_records
from examiner_gateway.uploads.commit import commit
from examiner_gateway.uploads.discarding import discard, lock_upload
from examiner_gateway.uploads.tables import Upload
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.patterns.compiling import compile_pattern
from pattern_examiner.patterns.searching import search
from pattern_examiner.transport.channel import ServiceError
from pattern_examiner.v1 import uploads_pb2


def save_pattern(context: Context, source: Dataset, pattern: str) -> str:
    """The dataset of another regex. A match that stays keeps its id and its metadata."""
    compiled = compile_pattern(pattern)
    old = list(read_match_records(context.artifacts, matches_of(source)))
    by_span = {(match.document_id, match.start, match.end): match for match in old}
    taken = {match.id for match in old}

    def matches() -> Iterator[Match]:
        for document in _documents(context, source):
            for match in search(document, compiled, {}):
                if same := by_span.pop((document.id, match.start, match.end), None):
                    yield replace(match, id=same.id, metadata=dict(same.metadata))
                elif match.id in taken:
                    yield replace(match, id=f"{match.id}:{hashed_id(pattern)[:8]}")
                else:
                    yield match

    return _derive(context, source, pattern, "", matches())


def save_kept(context: Context, source: Dataset, kept: Iterable[bool], tag: str) -> str:
    """The dataset of the matches that a filter keeps."""
    records = matches_with_texts(context.artifacts, context.database, source)
    matches = (
        Match(m.id, m.document_id, text, m.start, m.end, dict(m.extracted), dict(m.metadata))
        for (m, text), keep in zip(records, kept, strict=True)
        if keep and not is_blank(m.document_id)
    )
    return _derive(context, source, source.version.pattern, tag, matches)


def _derive(context: Context, source: Dataset, pattern: str, tag: str, matches: Iterable[Match]) -> str:
    """Go the way of any upload that names a stored corpus."""
    settings = uploads_pb2.Upload(
        kind=uploads_pb2.UPLOAD_KIND_DATASET,
        title=source.title,
        rule=source.version.rule.title,
        pattern=pattern,
        tag=tag,
        guideline=source.version.guideline,
    )
    upload = Upload(
        id=new_id(),
        settings=MessageToDict(settings),
        corpus_id=source.corpus_id,
        documents_hash=source.corpus.fingerprint,
    )
    with own_upload(context, upload, "version"):
        add_records(context, upload.name, matches, with_documents=False)
        with context.database.write() as session:
            upload = lock_upload(session, upload.name)
            name = upload.result = commit(session, upload, context.settings.pool_size)
            version = find(session, Dataset, name).version
            if name == f"datasets/{upload.id}" and len(version.datasets) == 1:
                version.edited = source.version.edited or pattern != source.version.pattern
    return name


@contextmanager
def own_upload(context: Context, upload: Upload, result: str) -> Iterator[str]:
    """One that the gateway fills and commits itself, within the block. `result` is a word for what it becomes."""
    with context.database.write() as session:
        session.add(upload)
    try:
        yield upload.name
    except ServiceError as error:
        if error.code != StatusCode.NOT_FOUND:
            raise
        # A deletion discards the uploads on its corpus.
        raise not_ready(
            f"Notes were deleted while this {result} was being saved. If the dataset is left, try again."
        ) from None
    finally:
        discard(context, upload.id)  # which keeps what was committed


def _documents(context: Context, dataset: Dataset) -> Iterator[Document]:
    stored = read_documents(context.artifacts, documents_of(dataset.corpus))
    return (Document(one.id, one.text) for one in stored if not is_blank(one.id))
