"""Matches in their contexts, read from the database."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_gateway.labels import Counted
from examiner_gateway.resources import find, not_found, split_number
from examiner_gateway.storage.tables import Dataset, Document, Match
from pattern_examiner.client.messages import ANSWERS
from pattern_examiner.errors import InputError
from pattern_examiner.formats.limits import MAX_NOTE
from pattern_examiner.v1 import rules_pb2 as pb
from pattern_examiner.v1.common_pb2 import Context

CONTEXT_CHARACTERS = 300
WHOLE_DOCUMENT = MAX_NOTE

ERASED_PREFIX = "deleted-"
_ERASED = Context(match="[deleted]")

T = TypeVar("T")


def is_erased(document_id: str) -> bool:
    """Whether it is the blank that stands where a deleted document was."""
    return bool(re.fullmatch(ERASED_PREFIX + "[0-9a-f]{20}", document_id))


def slices(items: Sequence[T], size: int = 2000) -> Iterator[Sequence[T]]:
    """A list in pieces that fit in one query."""
    return (items[start : start + size] for start in range(0, len(items), size))


def find_match(session: Session, name: str, *, lock: bool = False) -> tuple[Dataset, int]:
    parent, index = split_number(name, "matches")
    if index is None:
        raise InputError(f"Expected a name like datasets/<id>/matches/<index>, got {name[:100]!r}.")
    dataset = find(session, Dataset, parent, lock=lock)
    if index >= dataset.match_count:
        raise not_found(name)
    return dataset, index


def still_readable(session: Session, dataset: Dataset, indices: Sequence[int]) -> list[int]:
    """Those of the matches whose documents have not been deleted."""
    own = select(Match.position, Match.document_id).filter_by(dataset_id=dataset.id)
    rows = (row for some in slices(indices) for row in session.execute(own.where(Match.position.in_(some))))
    erased = {index for index, document_id in rows if is_erased(document_id)}
    return [index for index in indices if index not in erased]


def load_texts(session: Session, corpus_id: str, ids: Collection[str]) -> dict[str, str]:
    own = select(Document.id, Document.text).filter_by(corpus_id=corpus_id)
    return {
        document_id: text.decode()
        for some in slices(list(ids))
        for document_id, text in session.execute(own.where(Document.id.in_(some)))
    }


def in_context(text: str, start: int, end: int, reach: int = CONTEXT_CHARACTERS) -> pb.Match:
    first, last = max(0, start - reach), end + reach
    context = Context(left=text[first:start], match=text[start:end], right=text[end:last])
    return pb.Match(context=context, more_left=first > 0, more_right=last < len(text))


def load_matches(
    session: Session,
    dataset: Dataset,
    indices: Sequence[int],
    labels: Counted,
    reach: int = CONTEXT_CHARACTERS,
) -> list[pb.Match]:
    """The matches in the given order, with `reach` characters on each side."""
    own = select(*Match.__table__.columns).where(Match.dataset_id == dataset.id)
    rows = {
        row.position: row
        for some in slices(indices)
        for row in session.execute(own.where(Match.position.in_(some)))
    }
    texts = load_texts(session, dataset.corpus_id, {row.document_id for row in rows.values()})
    matches = []
    for index in indices:
        row, label = rows[index], labels.get(index)
        erased = is_erased(row.document_id)
        match = (
            pb.Match(context=_ERASED)
            if erased
            else in_context(texts[row.document_id], row.start, row.end, reach)
        )
        match.name, match.index, match.id, match.document_id = (
            f"{dataset.name}/matches/{index}",
            index,
            row.id,
            row.document_id,
        )
        match.extracted.update({} if erased else row.extracted)
        match.metadata.update(row.fields)
        if label:
            match.answer, match.reason = ANSWERS[label.ok], label.reason
        matches.append(match)
    return matches
