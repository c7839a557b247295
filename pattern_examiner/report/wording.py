"""The limits and the methods paragraph, saying only what is true of this audit."""

from pattern_examiner.report.evidence import Evidence
from pattern_examiner.report.figures import Figures
from pattern_examiner.report.phrases import counted, share_with_ends, with_ends
from pattern_examiner.report.recall_wording import recall_limits, recall_methods
from pattern_examiner.report.styles import STYLES, percent, points


def limits(evidence: Evidence, figures: Figures) -> tuple[str, ...]:
    """What a reader must know before relying on the figures."""
    sentences = [
        "The interval leaves out reviewer error. The labels are taken as true, so a reviewer who misreads the "
        "guideline makes the estimate wrong, and the interval does not show it.",
        "Precision is per match, not per note or patient: a note with fifty matches counts fifty times. "
        + ("Recall is per mention." if figures.recall else "It says nothing about what the rule missed."),
        "The figures describe this dataset and this version of the rule. They do not hold for other notes, or "
        "once the rule has been edited.",
        _standing(evidence, figures),
    ]
    sentences += _deletions(evidence)
    if evidence.recall and figures.recall:
        sentences += recall_limits(evidence.recall, figures.recall)
    if not _is_census(evidence, figures):
        sentences.append(
            "The intervals of subgroups (parts of the matches, such as those with similar wording) are approximate: "
            "about one in twenty will not hold the true figure. A group that looks worst may owe some of that to chance."
        )
    if len(evidence.audits) > 1:
        sentences.append(
            f"{len(evidence.audits):,} audits were opened on this dataset. The 95% and the 5% hold for one audit "
            "that was chosen in advance, and not for the best of several."
        )
    if evidence.comparisons:
        sentences.append(
            "A comparison wrongly calls a version more precise at most one time in twenty, and likewise less precise, "
            "however often people looked. Its intervals are approximate, and assume that nobody chose when to stop by "
            "watching them. Neither holds for the best of several comparisons. "
            "True matches lost and gained are counted against the other version, and are not recall."
        )
    if figures.reviewers.open:
        sentences.append(
            f"Reviewers still disagree on {counted(figures.reviewers.open, 'match')}. The first answer counts for "
            "now, so a final answer may change the figures and any verdict."
        )
    return tuple(sentences)


def methods(evidence: Evidence, figures: Figures, software: str) -> str:
    """A paragraph for the methods section of a paper."""
    rule, dataset = evidence.rule, evidence.dataset
    sentences = [
        f"The precision of version {rule.version} of the rule “{rule.title}” was audited on its "
        f"{counted(dataset.matches, 'match')} in a corpus of {counted(dataset.documents, 'document')}, using {software}.",
        *_deletions(evidence),
        *_sampling(evidence, figures),
        *_labelling(evidence, figures),
        *_stopping(evidence, figures),
        *_results(evidence, figures),
        *(recall_methods(evidence.recall, figures.recall) if evidence.recall and figures.recall else ()),
        *_comparisons(evidence, figures),
    ]
    return " ".join(sentences)


def _deletions(evidence: Evidence) -> list[str]:
    audit, sentences = evidence.audit, []
    if audit.deleted_before:
        sentences.append(
            f"The notes of {counted(audit.deleted_before, 'match')} were deleted before this audit began, and its "
            f"figures describe the {evidence.dataset.matches - audit.deleted_before:,} that remained."
        )
    if evidence.dataset.expired:
        sentences.append(
            "All the notes have since been deleted, at the end of the retention period. The figures stand as they were."
        )
    elif audit.deleted_since:
        sentences.append(
            f"The notes of {counted(audit.deleted_since, 'match')} were deleted after this audit began. The figures "
            "describe the matches as they stood before, these included."
        )
    return sentences


def _standing(evidence: Evidence, figures: Figures) -> str:
    goal = evidence.audit.goal
    if _is_census(evidence, figures):
        return "Every match has a label, so the precision, and that of each subgroup, is an exact count."
    if goal.width:
        return (
            "The 95% interval is approximate. It is a little wider than usual, to allow for "
            "stopping once it is narrow enough."
        )
    if not goal.bar:
        return (
            "The 95% interval is approximate. It assumes that nobody chose when to stop labelling by watching "
            "the results."
        )
    return (
        "Labelling may stop as soon as there is a verdict: a rule below the required precision passes at most "
        "5% of the time, and one at or above it fails at most 5% of the time, however often people checked the "
        "result along the way. "
        "The precision and its 95% interval are approximate: stopping at a pass tends to make the precision look "
        "a little too high, and stopping at a fail a little too low."
    )


def _sampling(evidence: Evidence, figures: Figures) -> list[str]:
    draws, labels = figures.outcome.draws, figures.labels
    if _is_census(evidence, figures):
        return ["Every match was labelled, so the precision is a count and has no sampling error."]
    if labels.labelled + evidence.audit.unreadable == _size(evidence):
        return [
            "Every match that could still be read was labelled. The interval allows the others either answer."
        ]
    if not draws:
        return ["No random draw had yet been counted."]
    chances = "Within a round, all such matches had the same probability of being drawn."
    if figures.steered_rounds:
        chances = (
            "Every such match had a known, non-zero probability of being drawn, which in "
            f"{counted(figures.steered_rounds, 'round')} was guided by a statistical model fitted to earlier labels."
        )
    sentences = [
        f"The estimate rests on {counted(draws, 'random draw')} ({counted(labels.drawn, 'distinct match')}), made in "
        "rounds, with replacement, from the matches not yet labelled.",
        chances,
        *_pool(evidence),
        *_estimating(evidence),
    ]
    if labels.not_drawn:
        sentences.append(
            f"Labels on {counted(labels.not_drawn, 'further match')} were treated as known values, never as draws."
        )
    if figures.outcome.unanswered:
        sentences.append(
            f"For {counted(figures.outcome.unanswered, 'match')} the answer was missing; the lower end of the interval "
            "takes these as incorrect, and the upper end as correct."
        )
    if evidence.dataset.hints and not evidence.audit.counts_unvouched:
        sentences.append(
            f"Imported answers of unstated origin on {counted(evidence.dataset.hints, 'match')} served only to guide "
            "the draws, and were not counted."
        )
    return sentences


def _pool(evidence: Evidence) -> list[str]:
    rounds = evidence.audit.rounds
    if not (rounds and rounds[0].pool):
        return []
    return [
        f"The draws were made within a simple random sample of {counted(rounds[0].pool, 'match')}. The interval includes "
        "that sample's own variance, and any test allows for it by Bernstein's inequality, within its α."
    ]


def _estimating(evidence: Evidence) -> list[str]:
    answered = {entry.match for entry in evidence.history}
    rounds = [one for one in evidence.audit.rounds if not answered.isdisjoint(one.units)]
    weights, interval = (
        ("that favour later rounds", "Jeffreys")
        if any(one.method > 1 for one in rounds)
        else ("proportional to the fourth root of the round's number", "Wilson score")
    )
    sentences = [
        f"Each draw gave an unbiased difference estimate of the precision, and these were averaged with weights {weights}."
    ]
    if any(one.rescored_guesses for one in rounds):
        sentences.append(
            "For the estimate and its interval, but for no verdict, earlier draws were first rescored with a later "
            "model's leave-one-out predictions, which leaves them approximately unbiased."
        )
    return [
        *sentences,
        f"The approximate 95% confidence interval is a {interval} interval for the effective sample size, widened "
        "to allow for rare errors that the draws may have missed.",
    ]


def _labelling(evidence: Evidence, figures: Figures) -> list[str]:
    labels, reviewers = figures.labels, figures.reviewers
    if not labels.labelled:
        return []
    sources = [counted(labels.reviewers, "reviewer")] * bool(labels.reviewers)
    for count, source in (
        (labels.imported - labels.unvouched, "an import of answers that a user declared true"),
        (labels.unvouched, "an import of answers of unstated origin"),
        (labels.carried, "other datasets of the same rule"),
    ):
        sources += [f"{source} ({counted(count, 'match')})"] * bool(count)
    sentences = [
        f"The labels ({labels.ok:,} correct, {labels.nok:,} incorrect and {labels.unsure:,} unsure) came from "
        f"{' and '.join(sources)}" + ("; unsure was counted as incorrect." if labels.unsure else "."),
        *_guideline(evidence, figures),
    ]
    if reviewers.agreement is None:
        sentences.append("Agreement between reviewers was not measured.")
    else:
        kappa = "undefined" if reviewers.kappa is None else STYLES["decimal"](reviewers.kappa)
        sentences.append(
            f"A second, blinded reviewer labelled {counted(reviewers.second_looks, 'match')} picked at random from "
            f"those drawn; agreement was {percent(reviewers.agreement)} (Cohen's kappa {kappa})."
        )
    if reviewers.open or reviewers.settled:
        sentences.append(
            f"Of the disagreements, {reviewers.settled:,} had been settled"
            + (
                f" and {reviewers.open:,} had not; there the first answer was used."
                if reviewers.open
                else "."
            )
        )
    return sentences


def _guideline(evidence: Evidence, figures: Figures) -> list[str]:
    labelled, unguided = figures.labels.labelled, figures.labels.unguided
    if not evidence.rule.guideline.strip():
        return []
    if unguided is None:
        return ["Whether the guideline had been written when they were given was not recorded."]
    if not unguided:
        return ["They were given under a written guideline."]
    some = "They" if unguided == labelled else f"Of these, {unguided:,}"
    return [f"{some} were given before the guideline was written, or without it at hand."]


def _stopping(evidence: Evidence, figures: Figures) -> list[str]:
    goal = evidence.audit.goal
    when = f"after {counted(goal.set_after, 'draw')}" if goal.set_after else "before the first draw"
    if goal.bar:
        return [
            f"A required precision of {points(goal.bar)}% was fixed {when}, and tested"
            f"{' on the later draws alone' if goal.set_after else ''} with two one-sided sequential betting tests "
            "that are valid at any stopping time (α = 0.05 each)."
        ]
    if goal.width:
        return [
            f"The audit was to stop at an interval width of {points(goal.width)} percentage points, fixed {when}, "
            "and used z = 2.1 in place of 1.96 to allow for that; the width was "
            f"{'reached' if figures.outcome.done else 'not reached'}."
        ]
    return [] if _is_census(evidence, figures) else ["No stopping rule was recorded."]


def _results(evidence: Evidence, figures: Figures) -> list[str]:
    outcome, others = figures.outcome, len(evidence.audits) - 1
    sentences = [
        f"Precision was {share_with_ends(outcome.precision)}."
        if outcome.precision
        else "There was no estimate."
    ]
    if figures.labels.unsure and figures.unsure_as_ok:
        sentences.append(f"With unsure counted as correct it was {share_with_ends(figures.unsure_as_ok)}.")
    bar = evidence.audit.goal.bar
    if outcome.verdict == "undecided":
        sentences.append("The test was undecided.")
    elif bar and outcome.precision:
        contrary = (outcome.precision.value >= bar) != (outcome.verdict == "pass")
        sentences.append(
            f"The rule {outcome.verdict}ed the test"
            + (", but the final figure was on the other side of the requirement." if contrary else ".")
        )
    if others:
        sentences.append(f"{counted(others, 'other audit')} had been opened on the same matches.")
    return sentences


def _comparisons(evidence: Evidence, figures: Figures) -> list[str]:
    sentences = []
    for record, compared in zip(evidence.comparisons, figures.comparisons, strict=True):
        old, new = (record.rule, evidence.rule) if record.other_is == "old" else (evidence.rule, record.rule)
        versions, change = f"From version {old.version} to version {new.version}", compared.precision
        if not (change and compared.lost and compared.gained):
            sentences.append(f"{versions}, the change in precision had no estimate yet.")
            continue
        draws = sum(part.draws for part in compared.parts)
        sentences.append(
            f"{versions}, precision changed by {with_ends(change, 'change', 'change', ' percentage points')}; "
            f"true matches lost were {with_ends(compared.lost, 'about', 'count')} and gained "
            f"{with_ends(compared.gained, 'about', 'count')}."
        )
        if compared.recall and compared.recall.change and compared.f1 and compared.f1.change:
            recall, f1 = (
                with_ends(one, "change", "change", " points")
                for one in (compared.recall.change, compared.f1.change)
            )
            sentences.append(
                f"With the number of true mentions taken from one version's recall audit, recall changed by {recall} "
                f"and F1 by {f1}."
            )
        if draws:
            sentences.append(
                f"This rests on {counted(draws, 'further random draw')}, made separately among the kept, added and "
                "removed matches after both versions were fixed. A sequential betting test that is valid at any stopping "
                "time (α = 0.05 each way) "
                + (
                    "was undecided."
                    if compared.verdict == "undecided"
                    else f"found the new version {compared.verdict}."
                )
            )
    return sentences


def _is_census(evidence: Evidence, figures: Figures) -> bool:
    return figures.labels.labelled == _size(evidence)


def _size(evidence: Evidence) -> int:
    return evidence.dataset.matches - evidence.audit.deleted_before
