"""The same match in a rule's other datasets: with the same document, span, values and guideline."""

from collections.abc import Collection, Iterator

from sqlalchemy import ColumnElement, Select, bindparam, exists, select
from sqlalchemy.orm import Session, aliased

from examiner_gateway.corpora.tables import Document
from examiner_gateway.datasets.tables import Dataset, Match, Version
from examiner_gateway.resources import newest_first
from examiner_gateway.storage.prepared import DATASET, run
from examiner_gateway.storage.slices import slices
from pattern_examiner.comparison import same_values


def _are_related(rule_id: object, guideline: object) -> ColumnElement[bool]:
    return (Version.rule_id == rule_id) & (Version.guideline == guideline)


_OTHERS = (
    select(Dataset.id)
    .join(Dataset.version)
    .where(Dataset.id != DATASET, _are_related(bindparam("rule"), bindparam("guideline")))
)


def related_datasets(dataset: Dataset) -> Select[Dataset]:
    """Those of its rule in which OK means the same, itself too, newest first."""
    version = dataset.version
    return newest_first(Dataset).join(Dataset.version).where(_are_related(version.rule_id, version.guideline))


def twins_of(
    session: Session, dataset: Dataset, positions: Collection[int], only_in: Dataset | None = None
) -> Iterator[tuple[int, tuple[str, int]]]:
    """For each twin of some matches: the match's index, with the twin's dataset id and index."""
    related = {"dataset": dataset.id, "rule": dataset.version.rule_id, "guideline": dataset.version.guideline}
    others = [only_in.id] if only_in else run(session, _OTHERS, **related).scalars().all()
    if not others:
        return
    twin, home, here, there = aliased(Match), Dataset.__table__, aliased(Document), aliased(Document)
    same_span = (
        (twin.document_id == Match.document_id) & (twin.start == Match.start) & (twin.end == Match.end)
    )
    same_text = exists().where(
        (here.corpus_id == dataset.corpus_id) & (here.id == Match.document_id),
        (there.corpus_id == home.c.corpus_id) & (there.id == Match.document_id),
        here.text == there.text,
    )
    pairs = (
        select(Match.position, twin.dataset_id, twin.position, Match.extracted, twin.extracted)
        .join(twin, twin.dataset_id.in_(others) & same_span)
        .join(home, home.c.id == twin.dataset_id)
        .where(Match.dataset_id == dataset.id, (home.c.corpus_id == dataset.corpus_id) | same_text)
    )
    for some in slices(list(positions)):
        for position, other, index, own, theirs in session.connection().execute(
            pairs.where(Match.position.in_(some))
        ):
            if same_values(own, theirs):
                yield position, (other, index)
