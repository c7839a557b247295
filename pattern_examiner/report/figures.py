"""The figures of a report, computed from its evidence alone."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from math import isclose
from typing import Self

from pattern_examiner import estimation
from pattern_examiner.comparison import PARTS, estimate_change
from pattern_examiner.estimation import Estimate, Labels, Verdict
from pattern_examiner.estimation.tally import tally
from pattern_examiner.report.evidence import AuditRecord, ComparisonRecord, Evidence
from pattern_examiner.report.grouping import Grouping
from pattern_examiner.report.record import Record
from pattern_examiner.reviews import Review, gets_second_look, resolve, second_looks

WORST_CLUSTERS = 5


class Interval(Record):
    """An estimate and the ends of its 95% interval. Where every match has a label, all three are equal."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, estimate: Estimate | None) -> Self | None:
        """None without a draw, unless the figure is a count."""
        if estimate is None or not (estimate.draws or estimate.low == estimate.high):
            return None
        return cls(value=estimate.precision, low=estimate.low, high=estimate.high)


class Outcome(Record):
    """Where an audit stands."""

    draws: int
    """The draws that count."""
    precision: Interval | None
    verdict: Verdict | None
    """None without a bar."""
    done: bool
    """The goal is reached, or every match has a label."""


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
    reviewers: int
    """The people with a standing answer or settlement, imports aside."""


class Subgroup(Record):
    """A cluster, named by its number, the matches with one value of a field, or a part of a comparison."""

    name: str
    size: int
    labelled: int
    draws: int
    precision: Interval | None
    errors: Interval | None
    """How many of its matches are not OK."""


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


def compute_figures(evidence: Evidence) -> Figures:
    """Raises `InputError` for a ledger that no audit could have made."""
    size, audit, reviews = evidence.dataset.matches, evidence.audit, resolve(evidence.history)
    labels = {index: review.counted.ok for index, review in reviews.items()}
    outcomes = tuple(_outcome(size, one, labels) for one in evidence.audits)
    counted = tally(size, audit.rounds, labels)
    clusters: tuple[Subgroup, ...] = ()
    if evidence.clusters:
        clusters = _subgroups(
            evidence, evidence.clusters, map(str, range(len(evidence.clusters.sizes))), labels
        )
    return Figures(
        outcome=outcomes[evidence.reported],
        unsure_as_ok=Interval.of(
            estimation.estimate_precision(size, audit.rounds, labels, audit.goal, unsure_as_ok=True)
        ),
        labels=_label_counts(reviews, len(set(counted.index.tolist()))),
        # max f/q + max (1 − f)/q is at least |U|, and equal to it only if f and q are the same all over U.
        steered_rounds=sum(
            not isclose(one.max_ok_ratio + one.max_nok_ratio, size - len(one.known))
            for one in audit.rounds[: len(counted.known)]
        ),
        reviewers=_reviewers(audit, reviews),
        audits=outcomes,
        worst_clusters=_worst(clusters),
        clusters=clusters,
        reasons=_reasons(size, audit, reviews, labels),
        fields=tuple(
            FieldFigures(name=field.name, groups=_subgroups(evidence, field.groups, field.values, labels))
            for field in evidence.fields
        ),
        narrowing=tuple(
            Step(draws=step.draws, low=step.low, value=step.precision, high=step.high)
            for step in estimation.history(size, audit.rounds, labels, audit.goal)
        ),
        comparisons=tuple(map(_compared, evidence.comparisons)),
    )


METHOD = "model-assisted-1"
METHODS: dict[str, Callable[[Evidence], Figures]] = {METHOD: compute_figures}
"""A report names its method, and is verified by it. So a change that moves any figure takes a new name, and
the old name keeps a function that computes as before."""


def _outcome(size: int, audit: AuditRecord, labels: Labels) -> Outcome:
    estimate = estimation.estimate_precision(size, audit.rounds, labels, audit.goal)
    return Outcome(
        draws=estimate.draws,
        precision=Interval.of(estimate),
        verdict=estimate.verdict if audit.goal.bar else None,
        done=estimate.done,
    )


def _compared(record: ComparisonRecord) -> Compared:
    change = estimate_change(record.parts)
    parts = ((name, record.parts[name], change.parts[name]) for name in PARTS)
    return Compared(
        precision=Interval.of(change.precision),
        lost=Interval.of(change.lost),
        gained=Interval.of(change.gained),
        old=Interval.of(change.old),
        new=Interval.of(change.new),
        parts=tuple(
            _subgroup(name, part.size, len(part.labels), share.draws, share)
            for name, part, share in parts
            if part.size
        ),
    )


def _label_counts(reviews: Mapping[int, Review], drawn: int) -> LabelCounts:
    said = Counter(review.counted.said for review in reviews.values())
    standing = (entry for one in reviews.values() for entry in (*one.answers.values(), *one.settlements))
    return LabelCounts(
        labelled=len(reviews),
        ok=said["ok"],
        nok=said["nok"],
        unsure=said["unsure"],
        drawn=drawn,
        not_drawn=len(reviews) - drawn,
        imported=sum(review.counted.kind == "import" for review in reviews.values()),
        reviewers=len({entry.reviewer for entry in standing if entry.kind != "import"}),
    )


def _reviewers(audit: AuditRecord, reviews: dict[int, Review]) -> Reviewers:
    chance = (audit.seed, audit.second_look_share)
    agreement = estimation.agreement(second_looks(reviews, audit.drawn(), *chance))
    picked = sum(gets_second_look(index, *chance) for index in reviews.keys() & audit.drawn())
    return Reviewers(
        second_looks=agreement.count,
        waiting=picked - agreement.count,
        agreement=agreement.share if agreement.count else None,
        kappa=agreement.kappa,
        open=sum(review.disputed for review in reviews.values()),
        settled=sum(bool(review.settlements) for review in reviews.values()),
    )


def _subgroups(
    evidence: Evidence, grouping: Grouping, names: Iterable[str], labels: Labels
) -> tuple[Subgroup, ...]:
    numbers = grouping.numbers(evidence.dataset.matches)
    groups = estimation.estimate_groups(numbers, evidence.audit.rounds, labels)
    return tuple(
        _subgroup(name, group.size, group.labelled, group.draws, group.estimate)
        for name, group in zip(names, groups, strict=False)
        if group.size
    )


def _subgroup(name: str, size: int, labelled: int, draws: int, estimate: Estimate | None) -> Subgroup:
    p = Interval.of(estimate)
    errors = p and Interval(value=size * (1 - p.value), low=size * (1 - p.high), high=size * (1 - p.low))
    return Subgroup(name=name, size=size, labelled=labelled, draws=draws, precision=p, errors=errors)


def _worst(clusters: tuple[Subgroup, ...]) -> tuple[int, ...]:
    # Rounded, so that a machine's last digit does not break a tie.
    errors = {place: round(one.errors.value, 6) for place, one in enumerate(clusters) if one.errors}
    return tuple(place for place, count in Counter(errors).most_common(WORST_CLUSTERS) if count > 0)


def _reasons(
    size: int, audit: AuditRecord, reviews: Mapping[int, Review], labels: Labels
) -> tuple[Reason, ...]:
    given = {index: review.counted.reason for index, review in reviews.items() if labels[index] is False}
    shares = estimation.estimate_shares(size, audit.rounds, labels, given)
    counts = Counter(given.values())
    reasons = (Reason(name=name, labels=counts[name], share=Interval.of(one)) for name, one in shares.items())
    return tuple(sorted(reasons, key=lambda one: -round(one.share.value, 9) if one.share else -one.labels))
