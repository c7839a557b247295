"""Gathers what the hints in a report rest on."""

from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy.orm import Session

from examiner_common.artifacts import ArtifactStore
from examiner_gateway.hints.describing import hint_evidence, judged_count
from examiner_gateway.sampling.ledgers import members_of
from examiner_gateway.sampling.tables import Sample
from pattern_examiner.report import HintRecord


def hint_records(session: Session, store: ArtifactStore, *samples: Sample | None) -> Iterator[HintRecord]:
    for sample in filter(None, samples):
        for hint, evidence, _ in hint_evidence(session, store, sample.dataset, sample.unit, sample):
            if sample.study_id:  # whose report numbers only the units of its samples
                places = members_of(sample).cumsum() - 1
                scores = {int(places[unit]): score for unit, score in evidence.scores.items()}
                evidence = replace(evidence, scores=scores)
            yield HintRecord.of(hint.title, evidence, sample.unit, judged_count(hint))
