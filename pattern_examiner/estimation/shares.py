"""How much of a dataset is wrong for each reason."""

from collections.abc import Mapping, Sequence

import numpy as np

from pattern_examiner.estimation.intervals import Estimate, weighted_interval, within
from pattern_examiner.estimation.ledger import Labels, Round
from pattern_examiner.estimation.tally import Floats, Tally, allowed_share, check_index, tally


def estimate_shares(
    size: int, rounds: Sequence[Round], labels: Labels, reasons: Mapping[int, str]
) -> dict[str, Estimate]:
    """For each reason, the share of all the matches that are NOK for it, in `Estimate.precision`.

    `reasons` maps match indices to reasons. It is read only for matches whose label is NOK.
    """
    counted = tally(size, rounds, labels)
    members: dict[str, list[int]] = {}
    for index, reason in reasons.items():
        check_index(size, index, "A reason")
        if index in labels and counted.answers[index] == 0 and labels[index] is not None:
            members.setdefault(reason, []).append(index)
    shares = {}
    for reason in sorted(members):
        y = counted.answers * 0  # stays NaN without a label
        y[members[reason]] = 1
        shares[reason] = _share(counted, y)
    return shares


def _share(counted: Tally, y: Floats) -> Estimate:
    """The audit's own estimate, with y = 1 for this reason, and c·(1 − f) in place of f.

    c is the reason's part of the errors in K. It is fixed before the round's draws, so Z stays unbiased.
    """
    floor, ceiling = allowed_share(y)
    if floor == ceiling:
        return Estimate(floor, floor, floor, len(counted), done=True)
    if not len(counted):
        return Estimate(0.5, 0.0, 1.0)
    known = np.array([y[known].sum() for known in counted.known])[counted.number - 1] / len(y)
    known_nok = 1 - counted.ceiling
    c = np.divide(known, known_nok, out=np.zeros(len(counted)), where=known_nok > 0)
    expected = known + c * (counted.ceiling - counted.expected)
    value = expected + (y[counted.index] - c * (1 - counted.probability)) / counted.chance / len(y)
    ok_reach, nok_reach = counted.expected - counted.least, counted.most - counted.expected
    least, most = expected - c * nok_reach, expected + ok_reach + (1 - c) * nok_reach
    ends = weighted_interval(counted.weight, value, least, most)
    share, low, high = within(ends, floor, ceiling)
    return Estimate(share, low, high, len(counted))
