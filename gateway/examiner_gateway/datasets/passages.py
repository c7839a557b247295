"""Passages with a dataset's matches, read from the database."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_common.records import is_blank
from examiner_gateway.corpora.cuts import cuts_at, cuts_of
from examiner_gateway.corpora.documents import load_texts
from examiner_gateway.corpora.tables import Cut
from examiner_gateway.datasets.matches import CONTEXT_CHARACTERS, DELETED, in_context
from examiner_gateway.datasets.tables import Dataset, Match
from examiner_gateway.resources import find, not_found, not_ready, split_number
from examiner_gateway.storage.slices import slices
from pattern_examiner.core.errors import InputError
from pattern_examiner.recall.marks import Passage
from pattern_examiner.v1 import recalls_pb2 as pb
from pattern_examiner.v1.common_pb2 import Offsets


def find_passage(session: Session, name: str) -> tuple[Dataset, int]:
    parent, number = split_number(name, "passages")
    if number is None:
        raise InputError(f"Expected a name like datasets/<id>/passages/<number>, got {name[:100]!r}.")
    dataset = find(session, Dataset, parent)
    if number >= (dataset.corpus.passage_count or 0):
        raise not_found(name)
    return dataset, number


def load_passages(session: Session, dataset: Dataset, numbers: Collection[int]) -> dict[int, Passage]:
    """Those of a deleted note are of its blank."""
    if dataset.expired and numbers:
        raise not_ready(f"The retention period has deleted the text of {dataset.title}.")
    return _passages(session, dataset, cuts_at(session, dataset.corpus_id, numbers))


def passages_of_notes(
    session: Session, dataset: Dataset, document_ids: Collection[str]
) -> dict[int, Passage]:
    """All that the notes have, by number."""
    cuts = cuts_of(session, dataset.corpus_id, document_ids).values()
    return _passages(session, dataset, {number: cut for cut in cuts for number in cut.numbers})


def show_passages(
    session: Session, dataset: Dataset, numbers: Sequence[int], reach: int = CONTEXT_CHARACTERS
) -> list[pb.Passage]:
    """In the given order, with `reach` characters on each side."""
    passages = load_passages(session, dataset, numbers)
    return [_to_proto(f"{dataset.name}/passages/{number}", passages[number], reach) for number in numbers]


def _to_proto(name: str, passage: Passage, reach: int) -> pb.Passage:
    message = pb.Passage(
        name=name, document_id=passage.document_id, span=Offsets(start=passage.start, end=passage.end)
    )
    if is_blank(passage.document_id):
        message.context.CopyFrom(DELETED)
        return message
    shown = in_context(passage.text, passage.start, passage.end, reach)
    message.context.CopyFrom(shown.context)
    message.more_left, message.more_right = shown.more_left, shown.more_right
    for start, end in passage.matches:
        if passage.start - reach < end and start < passage.end + reach:
            message.matches.add(start=start, end=end)
    return message


def _passages(session: Session, dataset: Dataset, cuts: Mapping[int, Cut]) -> dict[int, Passage]:
    texts, found = (
        load_texts(session, dataset.corpus_id, {cut.document_id for cut in cuts.values()}),
        defaultdict(set),
    )
    own = select(Match.document_id, Match.start, Match.end).filter_by(dataset_id=dataset.id)
    for some in slices(list(texts)):
        for document_id, start, end in session.execute(own.where(Match.document_id.in_(some))):
            found[document_id].add((start, end))
    matches = {document_id: tuple(sorted(found[document_id])) for document_id in texts}
    return {
        number: Passage(cut.document_id, *cut.span(number), texts[cut.document_id], matches[cut.document_id])
        for number, cut in cuts.items()
    }
