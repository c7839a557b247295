"""What people have said of a rule's notes, under any of its versions, as a suite."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

import pattern_examiner as pe
from examiner_common.records import is_blank
from examiner_gateway.corpora.documents import documents_of, load_texts
from examiner_gateway.datasets.tables import Dataset, Match
from examiner_gateway.labels.answers import IS_LABEL
from examiner_gateway.labels.carrying import answered_datasets, shared_documents, standing_miss_labels
from examiner_gateway.labels.readings import marked_passages
from examiner_gateway.labels.tables import Answer, AttributeCheck, Label
from examiner_gateway.labels.writing import CARRIED
from examiner_gateway.storage.slices import slices
from pattern_examiner.comparison import same_values
from pattern_examiner.core.attributes import attribute_of
from pattern_examiner.suites.cases import Case
from pattern_examiner.suites.making import CheckedValue, LabelledNote, cases_of_label, make_suite

_ANSWERS: dict[str, Literal["ok", "nok"]] = {"ok": "ok", "nok": "nok"}


class _Said(NamedTuple):
    document_id: str
    span: tuple[int, int]
    extracted: Mapping[str, str]
    answer: Literal["ok", "nok", "missed"] | None
    """None if it is unsure or disputed."""
    when: float = math.inf
    checks: Mapping[str, CheckedValue] = {}

    def cases(self) -> list[Case]:
        if self.answer in ("ok", "nok"):
            return cases_of_label(*self.span, self.answer == "ok", self.extracted, self.checks)
        return [Case(*self.span, "missed")] if self.answer else []


def suite_file(session: Session, datasets: Mapping[str, Dataset], with_notes: bool) -> bytes:
    """`datasets` are by their rules' titles. What they find is the state that later edits are held against."""
    notes = [one for title, dataset in datasets.items() for one in _labelled_notes(session, title, dataset)]
    in_order = (note for _, note in sorted(notes, key=lambda one: one[0]))
    counts = {title: dataset.match_count for title, dataset in datasets.items()}
    return make_suite(in_order, counts, with_notes).dumps().encode()


def _labelled_notes(session: Session, title: str, dataset: Dataset) -> Iterator[tuple[float, LabelledNote]]:
    """Each with the time of its first label."""
    documents_of(dataset.corpus)  # refuses during a deletion, and once the notes have expired
    latest = defaultdict[tuple[str, tuple[int, int]], list[_Said]](list)
    for said in _sayings(session, dataset):
        key = said.document_id, said.span
        replaced = [one for one in latest[key] if same_values(one.extracted, said.extracted)]
        # An OK outside a study says nothing of the attributes, so what was checked of them stands.
        checks = {field: check for one in (*replaced, said) for field, check in one.checks.items()}
        latest[key] = [*(one for one in latest[key] if one not in replaced), said._replace(checks=checks)]
    by_note = defaultdict[str, list[_Said]](list)
    for (document_id, _), own in sorted(latest.items()):
        if not is_blank(document_id):
            by_note[document_id] += own
    texts, matches = load_texts(session, dataset.corpus_id, by_note), defaultdict[str, list[pe.Match]](list)
    for some in slices(list(texts)):
        for row in session.scalars(
            select(Match).filter_by(dataset_id=dataset.id).where(Match.document_id.in_(some))
        ):
            matches[row.document_id].append(_as_match(row, texts[row.document_id]))
    for document_id, text in sorted(texts.items()):
        own = by_note[document_id]
        cases = [case for said in own for case in said.cases()]
        yield min(said.when for said in own), LabelledNote(title, text, cases, matches[document_id])


def _sayings(session: Session, dataset: Dataset) -> Iterator[_Said]:
    """Of two for one match, the later counts: the dataset's own, or else the newest dataset's."""
    # These matter where their source has expired.
    yield from (*_marks(session, dataset, carried=True), *_labels(session, dataset, carried=True))
    others = [one for one in answered_datasets(session, dataset) if one is not dataset and not one.expired]
    for source in (*others, dataset):
        own = [
            *_searched(session, source),
            *_marks(session, source, carried=False),
            *_labels(session, source, carried=False),
        ]
        shared = shared_documents(session, source, dataset, {said.document_id for said in own})
        yield from (said for said in own if said.document_id in shared)


def _labels(session: Session, dataset: Dataset, *, carried: bool) -> Iterator[_Said]:
    first = (
        select(Label.position, func.min(Label.created))
        .filter_by(dataset_id=dataset.id)
        .group_by(Label.position)
    )
    times = dict(session.execute(first).all())
    checks = defaultdict[int, list[AttributeCheck]](list)
    for check in session.scalars(
        select(AttributeCheck).filter_by(dataset_id=dataset.id).order_by(AttributeCheck.reviewer)
    ):
        checks[check.position].append(check)
    same = (Answer.dataset_id == Match.dataset_id) & (Answer.position == Match.position)
    which = Answer.reviewer == CARRIED if carried else Answer.reviewer != CARRIED
    for row, answer in session.execute(
        select(Match, Answer).join(Answer, same).where(Match.dataset_id == dataset.id, IS_LABEL, which)
    ):
        said = None if answer.disputed else _ANSWERS.get(answer.said)
        # As in a study's figures: the reviewer whose label counts, or failing that another.
        own = sorted(checks[row.position], key=lambda check: check.reviewer == answer.reviewer)
        checked = {field: _check_of(row, check, field) for check in own for field in check.cells}
        yield _Said(row.document_id, (row.start, row.end), row.extracted, said, times[row.position], checked)


def _check_of(row: Match, check: AttributeCheck, field: str) -> CheckedValue:
    cell, given = check.cells[field], attribute_of(_as_match(row, ""), field)
    if "/" in cell:
        return CheckedValue(cell.endswith("/yes"), True)
    if cell == "wrong" and check.corrections.get(field):
        return CheckedValue(check.corrections[field], True)
    return CheckedValue(given, cell == "right")


def _searched(session: Session, dataset: Dataset) -> Iterator[_Said]:
    """The answers for what a search for misses offered."""
    for row in standing_miss_labels(session, dataset):
        if row.said in ("ok", "nok"):
            yield _Said(
                row.document_id,
                (row.start, row.end),
                {},
                "missed" if row.said == "ok" else "nok",
                row.created,
            )


def _marks(session: Session, dataset: Dataset, *, carried: bool) -> Iterator[_Said]:
    for answer, passage in marked_passages(session, dataset):
        for start, end in answer.marks if (answer.reviewer == CARRIED) == carried else ():
            yield _Said(passage.document_id, (start, end), {}, None if answer.disputed else "missed")


def _as_match(row: Match, text: str) -> pe.Match:
    return pe.Match(row.id, row.document_id, text, row.start, row.end, row.extracted, row.fields)
