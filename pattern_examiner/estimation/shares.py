"""How much of a dataset is wrong for each reason."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from math import nan

import numpy as np

from pattern_examiner.estimation.adding_up import Term, add_up
from pattern_examiner.estimation.intervals import Estimate, weighted_interval, within
from pattern_examiner.estimation.ledger import Ledger
from pattern_examiner.estimation.precision import estimate_precision
from pattern_examiner.estimation.tally import Tally, tally


def estimate_shares(ledger: Ledger, reasons: Mapping[int, str]) -> dict[str, Estimate]:
    """For each reason, the share of all the matches that are NOK for it, in `Estimate.precision`.

    `reasons` is read only for matches whose label is NOK. With the unsure, the shares add up to 1 − precision.
    No interval reaches past that of all errors together.
    """
    counted, members = tally(ledger), _members(ledger, reasons)
    others = {unit for unit, ok in ledger.labels.items() if not ok}.difference(*members.values())
    groups = [*members.values(), *([others] if others else [])]
    shares: list[Estimate | None] = [_share(ledger, counted, units) for units in groups]
    if groups and len(counted):
        unlabelled = ledger.size - len(ledger.labels)
        terms = [
            Term(ledger.size, len(units), unlabelled, one) for units, one in zip(groups, shares, strict=True)
        ]
        whole = estimate_precision(ledger)
        shares = [
            one and replace(one, high=max(one.precision, min(one.high, 1 - whole.low)))
            for one in add_up(terms, (1 - whole.precision) * ledger.size)
        ]
    return {reason: share for reason, share in zip(members, shares, strict=False) if share}


def estimate_shares_alone(ledger: Ledger, reasons: Mapping[int, str]) -> dict[str, Estimate]:
    """Each share by itself, as in reports of the method `model-assisted-1`."""
    counted = tally(ledger)
    return {reason: _share(ledger, counted, units) for reason, units in _members(ledger, reasons).items()}


def _members(ledger: Ledger, reasons: Mapping[int, str]) -> dict[str, list[int]]:
    members: dict[str, list[int]] = {}
    for unit, reason in reasons.items():
        if ledger.labels.get(unit) == 0:
            members.setdefault(reason, []).append(unit)
    return dict(sorted(members.items()))


def _share(ledger: Ledger, counted: Tally, units: Collection[int]) -> Estimate:
    """The audit's own estimate, with y = 1 for these units, and c·(1 − f) in place of f.

    c is their part of the errors in K. It is fixed before the round's draws, so Z stays unbiased.
    """
    size, draws = ledger.size, len(counted.answered)
    floor, ceiling = len(units) / size, (len(units) + size - len(ledger.labels)) / size
    if floor == ceiling:
        return Estimate(floor, floor, floor, draws, done=True)
    if not draws:
        return Estimate(nan, 0.0, 1.0)
    known = counted.over_known(np.isin(counted.known.unit, list(units)).astype(float))
    known_nok = counted.over_known(1 - counted.known.y)
    c = np.divide(known, known_nok, out=np.zeros(len(counted)), where=known_nok > 0)
    guess, predicted = c * (1 - counted.guess), c * (counted.unknown - counted.predicted)

    def ends(missing: float | None) -> tuple[float, float, float]:
        expected = (
            known
            + predicted
            + counted.missing * (predicted / counted.unknown if missing is None else missing)
        )
        y = np.where(
            np.isnan(counted.y), guess if missing is None else missing, np.isin(counted.unit, list(units))
        )
        value, least = expected + (y - guess) / counted.chance, expected - c * counted.nok_ratio
        most = expected + counted.ok_ratio + (1 - c) * counted.nok_ratio
        return weighted_interval(counted.weight, value / size, least / size, most / size)

    share, low, high = ends(None)
    if not counted.is_complete:
        low, high = min(low, ends(0)[1]), max(high, ends(1)[2])
    return Estimate(*within((share, low, high), floor, ceiling), draws)
