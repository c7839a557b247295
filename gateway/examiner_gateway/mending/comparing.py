"""A comparison's three parts, each with a ledger of its own."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_common.artifacts import ArtifactStore
from examiner_common.forgetting import kept_in_memory
from examiner_common.records import read_documents, read_match_records
from examiner_gateway.labels import counted_labels
from examiner_gateway.resources import newest_first
from examiner_gateway.scheduling.stages import documents_of, matches_of
from examiner_gateway.storage.tables import Comparison, ComparisonRound, Dataset
from pattern_examiner.client.messages import ANSWERS
from pattern_examiner.comparison import Alignment, align, match_key
from pattern_examiner.features import Indices
from pattern_examiner.matches import Match
from pattern_examiner.v1.common_pb2 import Artifact
from pattern_examiner.v1.estimator_pb2 import Ledger


@dataclass(frozen=True, eq=False)
class ComparedPart:
    ledger: Ledger
    dataset: Dataset
    """Where its draws are labelled."""
    members: Indices
    """Its matches' indices there."""
    embedded: Dataset
    """Whose features steer its draws."""
    rows: Indices
    """Its matches' indices there."""


def comparisons_of(session: Session, dataset: Dataset) -> Sequence[Comparison]:
    """Those that it is either side of, newest first."""
    either = (Comparison.old_id == dataset.id) | (Comparison.new_id == dataset.id)
    return session.scalars(newest_first(Comparison).where(either)).all()


def load_parts(session: Session, artifacts: ArtifactStore, comparison: Comparison) -> dict[str, ComparedPart]:
    old, new = comparison.old, comparison.new
    shared = _alignment(
        artifacts, documents_of(old.corpus), matches_of(old), documents_of(new.corpus), matches_of(new)
    )
    parts = {
        # The old dataset has been embedded for its audit. The new one may never be.
        "kept": ComparedPart(Ledger(), new, shared.kept_new, old, shared.kept_old),
        "added": ComparedPart(Ledger(), new, shared.added, new, shared.added),
        "removed": ComparedPart(Ledger(), old, shared.removed, old, shared.removed),
    }
    labels = {one.id: counted_labels(session, one.id) for one in (old, new)}
    for part in parts.values():
        part.ledger.size = len(part.members)
        own, other = labels[part.dataset.id], labels[part.embedded.id]
        for place in np.flatnonzero(
            np.isin(part.members, list(own)) | np.isin(part.rows, list(other))
        ).tolist():
            label = own.get(int(part.members[place])) or other[int(part.rows[place])]
            part.ledger.labels[place] = ANSWERS[label.ok]
    rounds = select(ComparisonRound).filter_by(comparison_id=comparison.id).order_by(ComparisonRound.number)
    for row in session.scalars(rounds):
        parts[row.part].ledger.rounds.add().MergeFromString(row.message)
    return parts


@kept_in_memory(8)
def _alignment(
    artifacts: ArtifactStore, old_documents: Artifact, old: Artifact, new_documents: Artifact, new: Artifact
) -> Alignment:
    def keys(documents: Artifact, matches: Artifact) -> list[Hashable]:
        texts = {one.id: one.text for one in read_documents(artifacts, documents)}
        records = read_match_records(artifacts, matches)
        return [
            match_key(Match("", m.document_id, texts[m.document_id], m.start, m.end, m.extracted))
            for m in records
        ]

    return align(keys(old_documents, old), keys(new_documents, new))
