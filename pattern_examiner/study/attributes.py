"""Among the OK matches, how often a field that the rule gave them is right."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import nan

import numpy as np

from pattern_examiner.core import attributes
from pattern_examiner.core.attributes import attribute_of, plain_value
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.matches import Match
from pattern_examiner.estimation import Interval, Ledger
from pattern_examiner.estimation.intervals import clip, wilson
from pattern_examiner.estimation.tally import tally

CELLS = ("yes/yes", "yes/no", "no/yes", "no/no")
"""Of a yes-or-no field: what the rule said, and what is true. Any other field is "right" or "wrong"."""
_RIGHT = {"right", "yes/yes", "no/no"}


@dataclass(frozen=True)
class AttributeEstimate:
    """Shares of a rule's OK matches."""

    right: Interval
    table: Mapping[str, Interval] | None
    """Of a yes-or-no field, the share in each of `CELLS`."""
    checked: int
    """The OK matches whose field was looked at."""


def is_yes_or_no(rule: str, matches: Sequence[Match], field: str) -> bool:
    """Whether all its values are such. Raises `InputError` if none of the rule's matches has the field."""
    if len(matches) and not any(field in match.extracted or field in match.metadata for match in matches):
        names = sorted({name for match in matches for name in (*match.extracted, *match.metadata)})
        raise InputError(
            f"No match of {rule!r} has the field {field!r}. They have: {', '.join(names) or 'none'}."
        )
    return all(attributes.yes_or_no(attribute_of(match, field)) is not None for match in matches)


def cell_of(field: str, given: str, correction: object, yes_or_no: bool) -> str:
    """What a reviewer's answer says of the field. Without a correction, it is right."""
    said, true = plain_value(given), plain_value(given if correction is None else str(correction))
    if not yes_or_no:
        return "right" if said == true else "wrong"
    if attributes.yes_or_no(true) is None:
        raise InputError(f"The field {field!r} is yes or no, so its correction must be one of those.")
    return "/".join("yes" if attributes.yes_or_no(one) else "no" for one in (said, true))


def other_than(given: str, yes_or_no: bool) -> str:
    """A correction that says no more than that the field is wrong."""
    if yes_or_no:
        return "no" if attributes.yes_or_no(given) else "yes"
    return f"not {given}"


def estimate_attribute(matches: Ledger, cells: Mapping[int, str], yes_or_no: bool) -> AttributeEstimate:
    """`cells` holds `cell_of` for the OK matches. One that lacks it may be in any cell."""
    cells = {unit: cell for unit, cell in cells.items() if matches.labels.get(unit)}
    table = {cell: _share(matches, cells, {cell}) for cell in CELLS} if yes_or_no else None
    return AttributeEstimate(_share(matches, cells, _RIGHT), table, len(cells))


def _share(ledger: Ledger, cells: Mapping[int, str], some: set[str]) -> Interval:
    """A ratio of two totals, each from Σ_K y + y/q, with Wilson's interval for the weights of the OK draws."""
    if not cells:
        return Interval(nan, 0.0, 1.0)
    ok, unlabelled = sum(filter(None, ledger.labels.values())), ledger.size - len(ledger.labels)
    inside = [unit for unit, cell in cells.items() if cell in some]
    least, most = ((len(inside) + n) / (ok + unlabelled) for n in (0, ok - len(cells) + unlabelled))
    counted = tally(ledger)
    if not unlabelled or not np.nansum(counted.y):
        return Interval(nan if unlabelled else len(inside) / len(cells), least, most)
    w = counted.weight / counted.weight.sum()

    def total(units: list[int]) -> float:
        known = counted.over_known(np.isin(counted.known.unit, units).astype(float))
        return float(w @ (known + np.isin(counted.unit, units) / counted.chance))

    others = [unit for unit, y in ledger.labels.items() if y and unit not in cells]
    part, checked, unsure = total(inside), total(list(cells)), total([*others, *counted.unanswered()])
    whole = checked + unsure
    size = whole**2 / float(np.sum((w * np.nan_to_num(counted.y, nan=1) / counted.chance) ** 2))
    low, high = wilson(clip(part / whole), size)[0], wilson(clip((part + unsure) / whole), size)[1]
    if high <= least or low >= most:
        low, high = least, most
    value = clip(part / checked, least, most) if checked else nan
    return Interval(value, clip(low, least, most), clip(high, least, most))
