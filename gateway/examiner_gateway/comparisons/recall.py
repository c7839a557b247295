"""The recall audit from which a comparison takes the number of true mentions."""

from sqlalchemy.orm import Session

from examiner_gateway.comparisons.tables import Comparison
from examiner_gateway.datasets.matches import deleted_mask
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.resources import newest_first
from examiner_gateway.sampling.ledgers import Standing, shown_draws
from examiner_gateway.sampling.quoting import SAME_NOTES, has_same_notes, progress
from examiner_gateway.sampling.tables import Sample
from pattern_examiner.v1.estimator_pb2 import EstimateChangeRequest, EstimateRecallRequest


def add_recall(session: Session, comparison: Comparison, request: EstimateChangeRequest) -> None:
    """That of the version whose samples have come further, if both versions ran over its notes."""
    sizes = {one.part: one.size for one in comparison.samples}
    old, new = comparison.old, comparison.new
    sides = {old: sizes["kept"] + sizes["removed"], new: sizes["kept"] + sizes["added"]}
    left_out = (int((~deleted_mask(one)).sum()) - size for one, size in sides.items() if not one.expired)
    if max(left_out, default=0) > SAME_NOTES * min(sides.values()):
        return
    pairs = [pair for dataset, size in sides.items() if (pair := _samples_of(session, dataset, size))]
    if pairs:
        passages, matches = max(pairs, key=lambda pair: min(len(shown_draws(one)) for one in pair))
        ledgers = [Standing.load(session, one).ledger() for one in (passages, matches)]
        request.recall.CopyFrom(EstimateRecallRequest(passages=ledgers[0], matches=ledgers[1]))
        request.recall_of_new = passages.dataset is new


def _samples_of(session: Session, dataset: Dataset, size: int) -> tuple[Sample, Sample] | None:
    """Of passages and of matches, for the notes that have so many matches."""
    samples = session.scalars(
        newest_first(Sample).filter_by(dataset_id=dataset.id, comparison_id=None, study_id=None)
    ).all()
    ranked = sorted(samples, key=lambda one: -progress(len(shown_draws(one))))
    pairs = (
        (passages, matches)
        for passages in ranked
        if passages.unit == "passages" and has_same_notes(passages, size)
        for matches in ranked
        if matches.unit == "matches" and has_same_notes(passages, matches.size)
    )
    return next(pairs, None)
