"""How a new version of a rule changed the recall and F1, from a comparison and a recall audit of either version.

Both versions have the same true mentions to find. So the other's OK matches follow from those gained and lost, and no
passage has to be read again.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import hypot, isfinite

from pattern_examiner.comparison import Change
from pattern_examiner.estimation.intervals import Interval
from pattern_examiner.recall.figures import RecallEstimate


@dataclass(frozen=True)
class FigureChange:
    """One figure of two versions, with approximate 95% intervals."""

    old: Interval
    new: Interval
    change: Interval
    """New minus old."""


@dataclass(frozen=True)
class RecallChange:
    recall: FigureChange
    f1: FigureChange


def estimate_recall_change(
    change: Change, sizes: Mapping[str, int], audited: RecallEstimate, *, of_new: bool = False
) -> RecallChange | None:
    """`sizes` are those of the comparison's parts. `audited` is of the old version, unless `of_new`.

    None until the misses, the OK matches, and those gained and lost all have an estimate.
    """
    gained, lost = (Interval(one.precision, one.low, one.high) for one in (change.gained, change.lost))
    terms = [audited.found, audited.missed, *((lost, gained) if of_new else (gained, lost))]
    if not all(isfinite(term.value + term.high) for term in (*terms, audited.recall)):
        return None
    old, new = (sizes["kept"] + sizes[part] for part in ("removed", "added"))
    own_size, other_size = (new, old) if of_new else (old, new)

    def both(own: Interval, figure: Callable[[float, float, int], float]) -> FigureChange:
        def other(found: float, missed: float, more: float, fewer: float) -> float:
            theirs = min(max(found + more - fewer, 0), other_size)
            return figure(theirs, max(found + missed, theirs), other_size)

        def difference(found: float, missed: float, more: float, fewer: float) -> float:
            step = other(found, missed, more, fewer) - figure(found, found + missed, own_size)
            return -step if of_new else step

        theirs, moved = _propagated(other, terms, 0), _propagated(difference, terms, -1)
        return FigureChange(theirs, own, moved) if of_new else FigureChange(own, theirs, moved)

    return RecallChange(
        recall=both(audited.recall, lambda found, mentions, _: found / mentions if mentions else 0.0),
        f1=both(audited.f1, lambda found, mentions, matches: 2 * found / (matches + mentions)),
    )


def _propagated(figure: Callable[..., float], terms: list[Interval], least: float) -> Interval:
    """Each end lies √Σd² away, d being how far one term's ends move the figure that way."""
    values = [term.value for term in terms]
    value = figure(*values)
    moves = [
        [figure(*values[:place], end, *values[place + 1 :]) - value for end in (term.low, term.high)]
        for place, term in enumerate(terms)
    ]
    below, above = (hypot(*(side(0, *move) for move in moves)) for side in (min, max))
    return Interval(value, max(value - below, least), min(value + above, 1))
