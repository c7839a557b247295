"""A comparison's draws, which fall in both of its datasets."""

from collections.abc import Callable
from itertools import chain, zip_longest

from sqlalchemy.orm import Session

from examiner_gateway.assigning.dealing import Deal, NextRound, waiting_in
from examiner_gateway.assigning.holds import Hand, Key
from examiner_gateway.datasets import adopted_features
from examiner_gateway.mending.comparing import load_parts
from examiner_gateway.parts import Parts
from examiner_gateway.resources import find
from examiner_gateway.storage.tables import Comparison, ComparisonRound, Dataset
from pattern_examiner.v1.estimator_pb2 import DrawRoundRequest, EstimateChangeRequest


def from_comparison(parts: Parts, name: str) -> Deal:
    def source(session: Session, hand: Hand) -> tuple[list[Key], Callable[[], NextRound | None]]:
        comparison = find(session, Comparison, name)
        ids = sorted([comparison.old_id, comparison.new_id])
        for dataset_id in ids:
            find(session, Dataset, f"datasets/{dataset_id}", lock=True)
        compared = load_parts(session, parts.artifacts, comparison)
        # In turns, so that a reviewer does not meet ten removed matches in a row, and start to expect NOK.
        each = [
            [(one.dataset.id, int(one.members[place])) for place in waiting_in(one.ledger)]
            for one in compared.values()
        ]
        wanted = [key for key in chain.from_iterable(zip_longest(*each)) if key]

        def plan() -> NextRound | None:
            ledgers = {part: one.ledger for part, one in compared.items()}
            if not (part := parts.estimator.EstimateChange(EstimateChangeRequest(parts=ledgers)).next_part):
                return None
            with parts.database.read() as later:
                features = adopted_features(later, compared[part].embedded)
            request = DrawRoundRequest(
                ledger=ledgers[part],
                features=features,
                seed=comparison.seed,
                part=part,
                members=compared[part].rows.tolist(),
            )
            return NextRound(request, ComparisonRound, {"comparison_id": comparison.id, "part": part})

        return hand.take(session, ids, wanted), plan

    return source
