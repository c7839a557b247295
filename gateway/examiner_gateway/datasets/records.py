"""A dataset's matches and notes, as the workers read them."""

from collections.abc import Iterator
from itertools import islice
from math import ceil

from examiner_common.artifacts import ArtifactStore
from examiner_common.records import read_match_records
from examiner_gateway.corpora.documents import documents_of, load_texts
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.jobs.plan import Input
from examiner_gateway.resources import not_ready
from examiner_gateway.storage.database import Database
from pattern_examiner.core.errors import InputError
from pattern_examiner.v1.common_pb2 import Artifact
from pattern_examiner.v1.uploads_pb2 import MatchRecord

MOST_IN_MEMORY = 5_000_000
"""For work that holds all of a dataset's matches at once."""
MOST_TEXT_BYTES = 300_000_000
"""For work that holds every word of its notes as well."""
_AT_ONCE = 2000


def matches_of(dataset: Dataset) -> Artifact:
    if dataset.expired:
        raise not_ready(
            f"The retention period has deleted the matches of {dataset.title}. Its reports can still be made."
        )
    return Artifact(path=f"{dataset.name}/matches", digest=dataset.fingerprint)


def matches_with_texts(
    artifacts: ArtifactStore, database: Database, dataset: Dataset
) -> Iterator[tuple[MatchRecord, str]]:
    """In order, each with its note. Only a few are in memory at a time."""
    documents_of(dataset.corpus)  # refuses while notes are being deleted
    records = read_match_records(artifacts, matches_of(dataset))
    while some := list(islice(records, _AT_ONCE)):
        with database.read() as session:
            texts = load_texts(session, dataset.corpus_id, ids := {one.document_id for one in some})
        if len(texts) < len(ids):
            raise not_ready("Notes were deleted meanwhile. If the dataset is left, try again.")
        yield from ((one, texts[one.document_id]) for one in some)


def check_fits_in_memory(dataset: Dataset, work: str) -> None:
    if dataset.match_count > MOST_IN_MEMORY:
        raise InputError(
            f"{work} takes at most {MOST_IN_MEMORY:,} matches, and {dataset.title} has {dataset.match_count:,}. "
            "Take a random sample of its notes, and use that."
        )


def needs_sample(dataset: Dataset) -> bool:
    is_large = dataset.match_count > MOST_IN_MEMORY or dataset.corpus.text_bytes > MOST_TEXT_BYTES
    return is_large and not dataset.expired


def check_notes_fit_in_memory(dataset: Dataset, work: str) -> None:
    check_fits_in_memory(dataset, work)
    if needs_sample(dataset):
        raise InputError(
            f"{work} takes at most {MOST_TEXT_BYTES // 10**6} MB of notes, and {dataset.title} has "
            f"{ceil(dataset.corpus.text_bytes / 10**6):,}. Take a random sample of its notes, and use that."
        )


def records_of(dataset: Dataset) -> dict[str, Input]:
    return {"documents": documents_of(dataset.corpus), "matches": matches_of(dataset)}
