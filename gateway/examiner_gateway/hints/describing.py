"""Hints as the API and the reports show them."""

from collections.abc import Iterator

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_common.artifacts import ArtifactStore
from examiner_common.hints import read_scores
from examiner_common.translate import interval_to_proto, ledger_from_proto
from examiner_gateway.audits.opening import audit_to_quote
from examiner_gateway.audits.tables import Audit
from examiner_gateway.datasets.hints import hints_of, ready_hints, scores_of
from examiner_gateway.datasets.tables import Dataset, Hint
from examiner_gateway.jobs.states import summary_of
from examiner_gateway.recalls.tables import Recall
from examiner_gateway.resources import find, newest_first
from examiner_gateway.sampling.ledgers import Standing, members_of
from examiner_gateway.sampling.quoting import to_quote
from examiner_gateway.sampling.tables import Sample
from examiner_gateway.studies.tables import Study
from pattern_examiner.estimation import Ledger
from pattern_examiner.estimation.hints import HintEstimate, HintEvidence, estimate_hint
from pattern_examiner.reviews import Unit
from pattern_examiner.v1 import hints_pb2 as pb

_UNITS: tuple[Unit, ...] = ("matches", "passages")


def describe_hints(session: Session, store: ArtifactStore, parent: str) -> list[pb.Hint]:
    return [
        message
        for dataset, samples in _samples_of(session, parent)
        for unit in _UNITS
        for message in _describe(session, store, dataset, unit, samples.get(unit))
    ]


def hint_evidence(
    session: Session, store: ArtifactStore, dataset: Dataset, unit: Unit, sample: Sample | None
) -> Iterator[tuple[Hint, HintEvidence, Ledger]]:
    """Of the units that the sample draws from. Without one, a hint has only its own figure."""
    hints = ready_hints(session, dataset, unit)
    drawn = ledger_from_proto(Standing.load(session, sample).ledger()) if hints and sample else None
    for hint, artifact in hints:
        scores = read_scores(store, artifact)
        scores = np.where(members_of(sample), scores, np.nan) if sample else scores
        ledger = drawn or Ledger(len(scores))
        yield hint, HintEvidence.of(scores, ledger), ledger


def judged_count(hint: Hint) -> int | None:
    return int(summary_of(hint.job)["judged"]) if hint.job else None


def _samples_of(session: Session, parent: str) -> Iterator[tuple[Dataset, dict[Unit, Sample]]]:
    if parent.startswith("studies/"):
        study = find(session, Study, parent)
        samples = session.scalars(select(Sample).filter_by(study_id=study.id)).all()
        for rule in study.rules:
            yield rule.dataset, {one.unit: one for one in samples if one.dataset_id == rule.dataset_id}
        return
    found = find(session, (Dataset, Audit), parent)
    dataset = found if isinstance(found, Dataset) else found.dataset
    audit = found if isinstance(found, Audit) else audit_to_quote(session, dataset)
    quoted = to_quote(session, newest_first(Recall).filter_by(dataset_id=dataset.id), Recall).get(dataset.id)
    owners = (audit, session.get_one(Recall, quoted[0]) if quoted else None)
    yield dataset, {one.sample.unit: one.sample for one in owners if one and one.sample}


def _describe(
    session: Session, store: ArtifactStore, dataset: Dataset, unit: Unit, sample: Sample | None
) -> Iterator[pb.Hint]:
    ready = {one[0].source: one for one in hint_evidence(session, store, dataset, unit, sample)}
    latest = {one.source: one for one in hints_of(session, dataset) if one.unit == unit}
    for source, hint in latest.items():
        message = _named(hint)
        if scores_of(hint) is None:
            message.operation = f"operations/{hint.id}"
        if source in ready:
            in_use, evidence, ledger = ready[source]
            message.MergeFrom(_figures(estimate_hint(evidence, ledger, unit), judged_count(in_use)))
        yield message


def _figures(found: HintEstimate, judged: int | None) -> pb.Hint:
    return pb.Hint(
        value_count=found.given,
        judged_count=judged,
        naive=found.naive,
        measured=interval_to_proto(found.measured) if found.measured else None,
        agreement=interval_to_proto(found.agreement) if found.agreement else None,
        auc=interval_to_proto(found.auc) if found.auc else None,
    )


def _named(hint: Hint) -> pb.Hint:
    return pb.Hint(
        name=hint.name,
        title=hint.title,
        dataset=hint.dataset.name,
        rule=hint.dataset.version.rule.title,
        passages=hint.unit == "passages",
    )
