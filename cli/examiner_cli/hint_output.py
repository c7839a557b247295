"""How good the hints have proved, as a table."""

from collections.abc import Sequence

from examiner_cli.output import figure, say, show_table
from pattern_examiner.v1.hints_pb2 import Hint


def show_hints(hints: Sequence[Hint]) -> None:
    if not hints:
        return
    is_one_rule = len({one.dataset for one in hints}) == 1
    rows = [
        (
            one.title if is_one_rule else f"{one.rule}: {one.title}",
            _values(one),
            f"{one.naive:.3f}" if one.HasField("naive") else "none",
            figure(one.measured),
            figure(one.agreement, ".2f") if one.HasField("naive") else "",
            figure(one.auc, ".2f"),
        )
        for one in hints
        if one.value_count or not one.operation
    ]
    for one in hints:
        if one.operation:
            say(f"{one.title} has not finished judging {one.rule}: {one.operation}")
    if not rows:
        return
    show_table(("hint", "values", "its own figure", "by the reviewers", "agreement", "AUC"), rows)
    say(
        "A hint's own figure is the share of matches that it calls OK, or of passages in which it sees a miss. "
        "It is no result. An AUC of 0.5 is chance."
    )


def _values(hint: Hint) -> str:
    judged = f", {hint.judged_count:,} judged" if hint.HasField("judged_count") else ""
    return f"{hint.value_count:,} {'passages' if hint.passages else 'matches'}{judged}"
