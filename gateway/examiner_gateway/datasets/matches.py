"""Matches in their contexts, read from the database."""

from collections.abc import Collection, Sequence
from functools import cache

import numpy as np
from sqlalchemy import Executable, select
from sqlalchemy.orm import Session

from examiner_gateway.corpora.documents import load_texts
from examiner_gateway.datasets.hints import hidden_fields
from examiner_gateway.datasets.loading import joined
from examiner_gateway.datasets.tables import Dataset, Match
from examiner_gateway.resources import find, not_found, split_number
from examiner_gateway.storage.bitmaps import Mask, unpack
from examiner_gateway.storage.prepared import DATASET, POSITIONS, run
from examiner_gateway.storage.slices import slices
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.limits import MAX_NOTE
from pattern_examiner.v1 import rules_pb2 as pb
from pattern_examiner.v1.common_pb2 import Context

CONTEXT_CHARACTERS = 300
WHOLE_DOCUMENT = MAX_NOTE

DELETED = Context(match="[deleted]")


def deleted_mask(dataset: Dataset) -> Mask:
    """Which of its matches are blanks, because their notes were deleted."""
    size = dataset.match_count
    return np.zeros(size, dtype=bool) if dataset.deleted is None else unpack(dataset.deleted, size)


def deleted_among(dataset: Dataset, indices: Collection[int]) -> set[int]:
    return (
        set()
        if dataset.deleted is None
        else set(indices).intersection(np.flatnonzero(deleted_mask(dataset)).tolist())
    )


def find_match(session: Session, name: str) -> tuple[Dataset, int]:
    parent, index = split_number(name, "matches")
    if index is None:
        raise InputError(f"Expected a name like datasets/<id>/matches/<index>, got {name[:100]!r}.")
    dataset = find(session, Dataset, parent, options=joined())
    if index >= dataset.match_count:
        raise not_found(name)
    return dataset, index


def in_context(text: str, start: int, end: int, reach: int = CONTEXT_CHARACTERS) -> pb.Match:
    first, last = max(0, start - reach), end + reach
    context = Context(left=text[first:start], match=text[start:end], right=text[end:last])
    return pb.Match(context=context, more_left=first > 0, more_right=last < len(text))


@cache
def _rows(metadata: bool) -> Executable:
    columns = [one for one in Match.__table__.columns if metadata or one.name != "fields"]
    return select(*columns).where(Match.dataset_id == DATASET, Match.position.in_(POSITIONS))


def load_matches(
    session: Session,
    dataset: Dataset,
    indices: Sequence[int],
    reach: int = CONTEXT_CHARACTERS,
    *,
    metadata: bool = True,
) -> list[pb.Match]:
    """The matches in the given order, with `reach` characters on each side. They show no answer, and no hint."""
    rows = {
        row.position: row
        for some in slices(indices)
        for row in run(session, _rows(metadata), dataset=dataset.id, positions=some)
    }
    texts = load_texts(session, dataset.corpus_id, {row.document_id for row in rows.values()})
    deleted = deleted_among(dataset, indices)
    hidden = hidden_fields(session, dataset) if metadata and dataset.metadata_fields else set()
    matches = []
    for index in indices:
        row = rows.get(index)  # an expired dataset has no rows
        if row is None or index in deleted:
            match = pb.Match(context=DELETED)
        else:
            match = in_context(texts[row.document_id], row.start, row.end, reach)
            match.extracted.update(row.extracted)
            if metadata:
                match.metadata.update({name: one for name, one in row.fields.items() if name not in hidden})
        match.name, match.index = f"{dataset.name}/matches/{index}", index
        if row and not dataset.expired:
            match.id, match.document_id = row.id, row.document_id
        matches.append(match)
    return matches
