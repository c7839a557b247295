"""The figures of a report."""

from math import isfinite
from typing import Self

from pattern_examiner.comparison import ChangeVerdict
from pattern_examiner.estimation import Estimate, Verdict, intervals
from pattern_examiner.report.record import Record


class Interval(Record):
    """An estimate and the ends of its 95% interval. Where every match has a label, all three are equal."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, estimate: Estimate | None) -> Self | None:
        """None without a draw, unless the figure is a count."""
        if estimate is None or not (estimate.draws or estimate.done):
            return None
        return cls(value=estimate.precision, low=estimate.low, high=estimate.high)

    @classmethod
    def known(cls, interval: intervals.Interval) -> Self | None:
        """None while there is no estimate."""
        is_known = isfinite(interval.value + interval.high)
        return cls(value=interval.value, low=interval.low, high=interval.high) if is_known else None


class Outcome(Record):
    """Where an audit stands."""

    draws: int
    """The draws that count."""
    precision: Interval | None
    verdict: Verdict | None
    """None without a bar."""
    done: bool
    """The goal is reached, or every match has a label."""
    unanswered: int = 0
    """Matches that the interval allows to be either OK or not, since their answers are missing."""


class LabelCounts(Record):
    """Matches, by the label that counts for each."""

    labelled: int
    ok: int
    nok: int
    unsure: int
    drawn: int
    """Those that are among the reported audit's draws that count."""
    not_drawn: int
    imported: int
    """From files. In format 1, also those carried over."""
    reviewers: int
    """The people with a standing answer or settlement, imports aside."""
    carried: int = 0
    """From another dataset of the rule."""
    imported_drawn: int = 0
    """The imported ones among `drawn`."""
    unvouched: int = 0
    """The imported ones that bear no person's name."""
    unguided: int | None = None
    """Given before the guideline was written, or elsewhere. None if that was not recorded for all."""


class Subgroup(Record):
    """A cluster, named by its number, the matches with one value of a field, or a part of a comparison."""

    name: str
    size: int
    labelled: int
    draws: int
    precision: Interval | None
    errors: Interval | None
    """How many of its matches are not OK."""
    ok: int = 0
    """How many of its labels are OK."""


class FieldFigures(Record):
    name: str
    groups: tuple[Subgroup, ...]


class Reason(Record):
    """The share of all matches that are NOK for one reason. The name is empty where none was given."""

    name: str
    labels: int
    share: Interval | None


class Reviewers(Record):
    """Agreement on the reported audit's second looks, and the disagreements in the whole dataset."""

    second_looks: int
    waiting: int
    """Drawn matches with a label that were picked for a second look, and have not had it."""
    agreement: float | None
    kappa: float | None
    open: int
    settled: int


class Step(Record):
    draws: int
    low: float
    value: float
    high: float
    answers: int = 0
    """How many different matches those draws were of."""


class RecallGroup(Record):
    """The notes with one value of a field."""

    name: str
    passages: int
    read: int
    missed: Interval | None
    """None unless a draw fell in the group, or all of it was read; as are the next two."""
    recall: Interval | None
    f1: Interval | None


class RecallField(Record):
    name: str
    groups: tuple[RecallGroup, ...]


class Readers(Record):
    """What the second looks at passages found, in marks, and the disagreements."""

    people: int
    second_looks: int
    both: int
    first_only: int
    second_only: int
    open: int
    settled: int


class RecallFigures(Record):
    """Where the recall audit stands."""

    recall: Interval | None
    f1: Interval | None
    missed: Interval | None
    found: Interval | None
    verdict: Verdict | None
    done: bool
    passages: int
    """How many it describes."""
    draws: int
    read: int
    marked: int
    unanswered: int
    imported: int
    """The passages that are known from gold notes."""
    carried: int
    readers: Readers
    fields: tuple[RecallField, ...]


class FigureChange(Record):
    old: Interval | None
    new: Interval | None
    change: Interval | None


class Compared(Record):
    """What changed from the old version of a comparison to the new."""

    precision: Interval | None
    """New minus old."""
    lost: Interval | None
    """A number of true matches, as is the next."""
    gained: Interval | None
    old: Interval | None
    new: Interval | None
    parts: tuple[Subgroup, ...]
    """The kept, added and removed matches, unless there are none."""
    verdict: ChangeVerdict = "undecided"
    recall: FigureChange | None = None
    f1: FigureChange | None = None


class HintFigures(Record):
    """See `HintEstimate`."""

    name: str
    naive: float | None
    measured: Interval | None
    agreement: Interval | None
    auc: Interval | None


class Figures(Record):
    """All that `verify_report` recomputes."""

    outcome: Outcome
    unsure_as_ok: Interval | None
    labels: LabelCounts
    steered_rounds: int
    """Rounds in which a model told matches apart. In the others every unlabelled match had the same chance."""
    reviewers: Reviewers
    audits: tuple[Outcome, ...]
    """One for each audit of the evidence, the reported one too."""
    worst_clusters: tuple[int, ...]
    """Places in `clusters`, by the number of errors expected, the most first."""
    clusters: tuple[Subgroup, ...]
    reasons: tuple[Reason, ...]
    fields: tuple[FieldFigures, ...]
    narrowing: tuple[Step, ...]
    comparisons: tuple[Compared, ...]
    matches: int = 0
    """How many the reported audit describes."""
    recall: RecallFigures | None = None
    hints: tuple[HintFigures, ...] = ()
