"""The notes that an edited regex is tried on, and the matches that they had."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_common.artifacts import ArtifactStore
from examiner_common.forgetting import kept_in_memory
from examiner_common.records import read_documents, read_match_records
from examiner_gateway.corpora.documents import documents_of
from examiner_gateway.datasets.records import matches_of
from examiner_gateway.datasets.tables import Dataset, Match
from pattern_examiner.patterns.editing import Place
from pattern_examiner.v1.common_pb2 import Artifact

_KEPT_CHARACTERS = 100_000_000
_NOTES_AT_ONCE = 500


def notes_with_places(
    session: Session, artifacts: ArtifactStore, dataset: Dataset
) -> Iterator[tuple[str, str, Mapping[Place, int]]]:
    """Each note with its matches. Those of a large dataset are looked up only as far as the search gets."""
    documents, matches = notes_of(artifacts, documents_of(dataset.corpus)), matches_of(dataset)
    columns = Match.position, Match.document_id, Match.start, Match.end, Match.extracted
    own = select(*columns).filter_by(dataset_id=dataset.id)
    every = None if dataset.pool else _all_places(artifacts, matches)

    def places_in(ids: list[str]) -> Mapping[str, Mapping[Place, int]]:
        rows = session.execute(own.where(Match.document_id.in_(ids))).all()
        return _places(sorted((row.position, row) for row in rows))

    def each() -> Iterator[tuple[str, str, Mapping[Place, int]]]:
        while some := list(islice(documents, _NOTES_AT_ONCE)):
            places = places_in([one[0] for one in some]) if every is None else every
            yield from ((document_id, text, places.get(document_id, {})) for document_id, text in some)

    return each()  # so that reading all the matches takes none of the search's time


@kept_in_memory(2)
def _all_places(artifacts: ArtifactStore, matches: Artifact) -> Mapping[str, Mapping[Place, int]]:
    return _places(enumerate(read_match_records(artifacts, matches)))


def _places(numbered: Iterable[tuple[int, Any]]) -> Mapping[str, Mapping[Place, int]]:
    """From matches as rows or as records."""
    places: dict[str, dict[Place, int]] = defaultdict(dict)
    for index, match in numbered:
        places[match.document_id][match.start, match.end, frozenset(match.extracted.items())] = index
    return dict(places)


def notes_of(artifacts: ArtifactStore, documents: Artifact) -> Iterator[tuple[str, str]]:
    """Each is an id and a text."""
    first, is_all = _first_documents(artifacts, documents)
    yield from first
    if not is_all:
        for one in islice(read_documents(artifacts, documents), len(first), None):
            yield one.id, one.text


@kept_in_memory(1)
def _first_documents(artifacts: ArtifactStore, documents: Artifact) -> tuple[Sequence[tuple[str, str]], bool]:
    """Kept between keystrokes, since reading them can take longer than searching them."""
    first, size = [], 0
    for one in read_documents(artifacts, documents):
        first.append((one.id, one.text))
        if (size := size + len(first[-1][1])) > _KEPT_CHARACTERS:
            return first, False
    return first, True
