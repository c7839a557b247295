"""The hints in a report: what it keeps of each, and what follows from that."""

from collections.abc import Iterable
from typing import Self

from pydantic import NonNegativeInt

from pattern_examiner.estimation import Ledger
from pattern_examiner.estimation.hints import HintEvidence, estimate_hint
from pattern_examiner.report.figures import HintFigures, Interval
from pattern_examiner.report.record import Record
from pattern_examiner.reviews import Unit


class HintRecord(Record):
    """See `HintEvidence`."""

    name: str
    unit: Unit = "matches"
    judged: NonNegativeInt | None = None
    """Set for a judge: for how many units it answered. A model that learnt from those gave the other values."""
    given: NonNegativeInt
    yes: NonNegativeInt | None
    scores: dict[NonNegativeInt, float]

    @classmethod
    def of(cls, name: str, hint: HintEvidence, unit: Unit = "matches", judged: int | None = None) -> Self:
        return cls(name=name, unit=unit, judged=judged, **vars(hint))


def hint_figures(
    records: Iterable[HintRecord], matches: Ledger, passages: Ledger | None
) -> tuple[HintFigures, ...]:
    def figures(record: HintRecord) -> HintFigures:
        if (ledger := matches if record.unit == "matches" else passages) is None:
            raise ValueError("it has a hint for passages, but no sample of them")
        found = estimate_hint(HintEvidence(record.given, record.yes, record.scores), ledger, record.unit)
        intervals = {"measured": found.measured, "agreement": found.agreement, "auc": found.auc}
        return HintFigures(
            name=record.name,
            naive=found.naive,
            **{name: one and Interval.known(one) for name, one in intervals.items()},
        )

    return tuple(map(figures, records))
