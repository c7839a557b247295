"""An audit's draws, and its second looks."""

from collections.abc import Callable, Iterator, Mapping

from sqlalchemy.orm import Session

from examiner_gateway.assigning.dealing import Deal, NextRound, waiting_in
from examiner_gateway.assigning.holds import Hand, Key
from examiner_gateway.datasets import adopted_features, drawn_in, earlier_labels, load_ledger
from examiner_gateway.labels import label_history
from examiner_gateway.matches import still_readable
from examiner_gateway.parts import Parts
from examiner_gateway.resources import find
from examiner_gateway.storage.tables import Audit, Dataset, Round
from pattern_examiner.reviews import Review, gets_second_look, resolve
from pattern_examiner.v1.estimator_pb2 import DrawRoundRequest, Ledger


def from_audit(parts: Parts, name: str) -> Deal:
    def source(session: Session, hand: Hand) -> tuple[list[Key], Callable[[], NextRound | None]]:
        audit = find(session, Audit, name)
        dataset = find(session, Dataset, audit.dataset.name, lock=True)
        reviews = resolve(label_history(session, dataset.id))
        ledger = load_ledger(session, dataset, audit, {index: one.counted for index, one in reviews.items()})
        waiting = waiting_in(ledger)
        # Second looks come after the draws that the count waits for, and before any new round.
        again = list(_second_looks(audit, ledger, reviews, hand.reviewer))
        wanted = [*waiting, *still_readable(session, dataset, again)]

        def plan() -> NextRound | None:
            if len(ledger.labels) + len(waiting) == ledger.size:
                return None
            with parts.database.read() as later:
                own = later.get_one(Dataset, dataset.id)
                features, earlier = adopted_features(later, own), earlier_labels(later, own)
            request = DrawRoundRequest(ledger=ledger, features=features, seed=audit.seed, earlier=earlier)
            return NextRound(request, Round, {"audit_id": audit.id})

        return hand.take(session, [dataset.id], [(dataset.id, index) for index in wanted]), plan

    return source


def _second_looks(
    audit: Audit, ledger: Ledger, reviews: Mapping[int, Review], reviewer: str
) -> Iterator[int]:
    for index in dict.fromkeys(drawn_in(ledger)):
        review = reviews.get(index)
        open_to = (
            review and len(review.blind) == 1 and not review.settlements and reviewer not in review.answers
        )
        if open_to and gets_second_look(index, audit.seed, audit.second_look_share):
            yield index
