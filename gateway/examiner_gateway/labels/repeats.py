"""What a reviewer has already said of the same words."""

import threading
from collections.abc import Sequence

from cachetools import LRUCache
from sqlalchemy import Row, select
from sqlalchemy.orm import Session

from examiner_gateway.datasets.matches import load_matches
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.labels.tables import Label
from examiner_gateway.storage.prepared import DATASET, REVIEWER, run
from pattern_examiner.core.repeats import context_key
from pattern_examiner.reviews import OK_IF, Said
from pattern_examiner.transport.messages import ANSWERS
from pattern_examiner.v1 import rules_pb2 as pb

_REMEMBERED = 200
"""A context that is not among a reviewer's last so many is too rare to save them time."""
_keys: LRUCache[tuple[str, str, int], str] = LRUCache(50_000)
"""By a dataset's id and fingerprint, and a match's index."""
_lock = threading.Lock()
_LATEST = (
    select(Label.position, Label.said, Label.reason)
    .where(Label.dataset_id == DATASET, Label.reviewer == REVIEWER, Label.kind == "review")
    .order_by(Label.sequence.desc())
    .limit(_REMEMBERED)
)


def offer_earlier_answers(
    session: Session, dataset: Dataset, reviewer: str, matches: Sequence[pb.Match]
) -> None:
    """Only their own, so a second look stays blind."""
    latest: dict[int, Row[int, Said, str]] = {}
    for row in reversed(run(session, _LATEST, dataset=dataset.id, reviewer=reviewer).all()):
        latest.pop(row.position, None)
        latest[row.position] = row
    with _lock:
        keys = {at: _keys.get((dataset.id, dataset.fingerprint, at), "") for at in latest}
    unknown = [at for at, key in keys.items() if not key]
    for match in (*matches, *(load_matches(session, dataset, unknown, metadata=False) if unknown else ())):
        shown = match.context
        match.context_key = keys[match.index] = context_key(
            shown.left, shown.match, shown.right, match.extracted, dataset.id
        )
        with _lock:
            _keys[dataset.id, dataset.fingerprint, match.index] = match.context_key
    earlier = {keys[at]: row for at, row in latest.items() if row.said != "withdrawn"}
    for match in matches:
        if (same := earlier.get(match.context_key)) and same.position != match.index:
            match.earlier_answer, match.earlier_reason = ANSWERS[OK_IF[same.said]], same.reason
