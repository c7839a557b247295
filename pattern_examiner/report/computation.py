"""Computes the figures of a report from its evidence alone."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from pattern_examiner import estimation
from pattern_examiner.comparison import PARTS, estimate_change
from pattern_examiner.comparison.parts import sizes_of
from pattern_examiner.estimation import Estimate, GroupEstimate, Ledger
from pattern_examiner.estimation.groups import estimate_groups_alone
from pattern_examiner.estimation.shares import estimate_shares_alone
from pattern_examiner.estimation.tally import tally
from pattern_examiner.report import figures
from pattern_examiner.report.evidence import AuditRecord, ComparisonRecord, Evidence
from pattern_examiner.report.figures import Interval, Subgroup
from pattern_examiner.report.grouping import Grouping
from pattern_examiner.report.hints import hint_figures
from pattern_examiner.report.recall_computation import changed_recall, passage_ledger, recall_figures
from pattern_examiner.reviews import HINT_KINDS, Entry, Review, gets_second_look, resolve, second_looks

WORST_CLUSTERS = 5


@dataclass(frozen=True)
class Method:
    """The steps in which two releases' computations differ."""

    counted: Callable[[Ledger], Ledger]
    groups: Callable[[ArrayLike, Ledger], list[GroupEstimate]]
    shares: Callable[[Ledger, Mapping[int, str]], dict[str, Estimate]]

    def __call__(self, evidence: Evidence) -> figures.Figures:
        """Raises `InputError` for a ledger that no audit could have made."""
        audit, every = evidence.audit, resolve(evidence.history)
        ledgers = [self._checked(_ledger(evidence, one, _reviews_in(one, every))) for one in evidence.audits]
        ledger, reviews = ledgers[evidence.reported], _reviews_in(audit, every)
        outcomes = tuple(map(_outcome, evidence.audits, ledgers))
        counted, clusters = tally(ledger), evidence.clusters
        by_cluster = (
            self._subgroups(evidence, ledger, clusters, map(str, range(len(clusters.sizes))))
            if clusters
            else ()
        )
        # max f/q + max (1 − f)/q is at least |U|, and equal to it only if f and q are the same all over U.
        steered = ~np.isclose(counted.ok_ratio + counted.nok_ratio, counted.unknown, rtol=1e-9, atol=0)
        return figures.Figures(
            matches=ledger.size,
            outcome=outcomes[evidence.reported],
            unsure_as_ok=Interval.of(estimation.estimate_precision(ledger, audit.goal, unsure_as_ok=True)),
            labels=_label_counts(reviews, set(counted.unit[counted.answered].tolist())),
            steered_rounds=len(set(counted.round[steered].tolist())),
            reviewers=_reviewers(audit, reviews),
            audits=outcomes,
            worst_clusters=_worst(by_cluster),
            clusters=by_cluster,
            reasons=self._reasons(ledger, reviews),
            fields=tuple(
                figures.FieldFigures(
                    name=one.name, groups=self._subgroups(evidence, ledger, one.groups, one.values)
                )
                for one in evidence.fields
            ),
            narrowing=tuple(
                figures.Step(
                    draws=step.draws, low=step.low, value=step.precision, high=step.high, answers=step.answers
                )
                for step in estimation.Replay(ledger, audit.goal).history()
            ),
            comparisons=tuple(map(self._compared, evidence.comparisons)),
            recall=evidence.recall
            and recall_figures(evidence.recall, ledger, audit.goal, evidence.dataset.matches),
            hints=hint_figures(
                evidence.hints, ledger, passage_ledger(evidence.recall) if evidence.recall else None
            ),
        )

    def _checked(self, ledger: Ledger) -> Ledger:
        estimation.check_ledger(ledger)
        return self.counted(ledger)

    def _compared(self, record: ComparisonRecord) -> figures.Compared:
        parts = {name: self._checked(part) for name, part in record.parts.items()}
        change = estimate_change(parts, record.order)
        groups = {
            name: GroupEstimate(
                part.size, len(part.labels), sum(map(bool, part.labels.values())), share.draws, share
            )
            for name, part, share in ((name, parts[name], change.parts[name]) for name in PARTS)
        }
        recall, f1 = changed_recall(record.recall, change, sizes_of(parts)) if record.recall else (None, None)
        return figures.Compared(
            **{
                name: Interval.of(getattr(change, name))
                for name in ("precision", "lost", "gained", "old", "new")
            },
            parts=tuple(_subgroup(name, group) for name, group in groups.items() if group.size),
            verdict=change.verdict,
            recall=recall,
            f1=f1,
        )

    def _subgroups(
        self, evidence: Evidence, ledger: Ledger, grouping: Grouping, names: Iterable[str]
    ) -> tuple[Subgroup, ...]:
        groups = self.groups(grouping.numbers(evidence.dataset.matches), ledger)
        return tuple(_subgroup(name, group) for name, group in zip(names, groups, strict=False) if group.size)

    def _reasons(self, ledger: Ledger, reviews: Mapping[int, Review[Entry]]) -> tuple[figures.Reason, ...]:
        given = {
            index: review.counted.reason for index, review in reviews.items() if review.counted.ok is False
        }
        counts = Counter(given.values())
        reasons = (
            figures.Reason(name=name, labels=counts[name], share=Interval.of(share))
            for name, share in self.shares(ledger, given).items()
        )
        return tuple(
            sorted(reasons, key=lambda one: -round(one.share.value, 9) if one.share else -one.labels)
        )


def _up_to_the_first_gap(ledger: Ledger) -> Ledger:
    """The draws before the first whose own label, or one in its round's K, is missing."""
    count = 0
    for one in ledger.rounds:
        answered = (
            [unit in ledger.labels for unit in one.units] if ledger.labels.keys() >= set(one.joined) else []
        )
        count += [*answered, False].index(False)
        if not (answered and all(answered)):
            break
    return replace(ledger, shown=range(count))


METHOD = "model-assisted-2"
METHODS = {
    "model-assisted-1": Method(_up_to_the_first_gap, estimate_groups_alone, estimate_shares_alone),
    METHOD: Method(lambda ledger: ledger, estimation.estimate_groups, estimation.estimate_shares),
}
"""A report names its method, and is verified by it. So a change that moves any figure takes a new name, and
the old name goes on computing as before."""


def _reviews_in(audit: AuditRecord, reviews: Mapping[int, Review[Entry]]) -> dict[int, Review[Entry]]:
    outside, left_out = set(audit.outside), ("hint",) if audit.counts_unvouched else HINT_KINDS
    return {
        index: review
        for index, review in reviews.items()
        if index not in outside and review.counted.kind not in left_out
    }


def _ledger(evidence: Evidence, audit: AuditRecord, reviews: Mapping[int, Review[Entry]]) -> Ledger:
    labels = {index: review.counted.ok for index, review in reviews.items()}
    return Ledger(
        evidence.dataset.matches - audit.deleted_before, audit.rounds, labels, audit.shown, audit.unreadable
    )


def _outcome(audit: AuditRecord, ledger: Ledger) -> figures.Outcome:
    estimate = estimation.estimate_precision(ledger, audit.goal)
    return figures.Outcome(
        draws=estimate.draws,
        precision=Interval.of(estimate),
        verdict=estimate.verdict if audit.goal.bar else None,
        done=estimate.done,
        unanswered=estimate.unanswered,
    )


def _label_counts(reviews: Mapping[int, Review[Entry]], drawn: set[int]) -> figures.LabelCounts:
    labels = [review.counted for review in reviews.values()]
    said, kinds, guided = (
        Counter(getattr(one, name) for one in labels) for name in ("said", "kind", "guided")
    )
    standing = (entry for one in reviews.values() for entry in (*one.answers.values(), *one.settlements))
    return figures.LabelCounts(
        labelled=len(labels),
        ok=said["ok"],
        nok=said["nok"],
        unsure=said["unsure"],
        drawn=len(drawn),
        not_drawn=len(labels) - len(drawn),
        imported=kinds["import"] + kinds["unvouched"],
        reviewers=len({entry.reviewer for entry in standing if entry.kind in ("review", "settlement")}),
        carried=kinds["carried"],
        imported_drawn=sum(reviews[index].counted.kind in ("import", "unvouched") for index in drawn),
        unvouched=kinds["unvouched"],
        unguided=None if guided[None] else guided[False],
    )


def _reviewers(audit: AuditRecord, reviews: dict[int, Review[Entry]]) -> figures.Reviewers:
    chance = (audit.seed, audit.second_look_share)
    agreement = estimation.agreement(second_looks(reviews, audit.drawn(), *chance))
    picked = sum(gets_second_look(index, *chance) for index in reviews.keys() & audit.drawn())
    return figures.Reviewers(
        second_looks=agreement.count,
        waiting=picked - agreement.count,
        agreement=agreement.share if agreement.count else None,
        kappa=agreement.kappa,
        open=sum(review.disputed for review in reviews.values()),
        settled=sum(bool(review.settlements) for review in reviews.values()),
    )


def _subgroup(name: str, group: GroupEstimate) -> Subgroup:
    p, size = Interval.of(group.estimate), group.size
    errors = p and Interval(value=size * (1 - p.value), low=size * (1 - p.high), high=size * (1 - p.low))
    return Subgroup(
        name=name,
        size=size,
        labelled=group.labelled,
        ok=group.ok,
        draws=group.draws,
        precision=p,
        errors=errors,
    )


def _worst(clusters: tuple[Subgroup, ...]) -> tuple[int, ...]:
    # Rounded, so that a machine's last digit does not break a tie.
    errors = {place: round(one.errors.value, 6) for place, one in enumerate(clusters) if one.errors}
    return tuple(place for place, count in Counter(errors).most_common(WORST_CLUSTERS) if count > 0)
