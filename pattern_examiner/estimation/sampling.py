"""Where an audit looks next."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np

from pattern_examiner.errors import InputError
from pattern_examiner.estimation.ledger import Draw, Goal, Labels, Round
from pattern_examiner.estimation.model import Earlier, drawn_matches, guess
from pattern_examiner.estimation.tally import Floats, tally
from pattern_examiner.features import Features

DRAWS_PER_ROUND = 10
LEAST_RATE = 0.65
"""However sure the model is, a match is drawn at least this often, compared with a simple random sample."""
LEAST_RATE_WITH_BAR = 0.8
"""The worst draw limits every bet, so a verdict comes sooner when the draws are more even."""


def draw_round(
    size: int,
    features: Features | None,
    rounds: Sequence[Round],
    labels: Labels,
    seed: int,
    goal: Goal | None = None,
    earlier: Earlier | None = None,
) -> Round | None:
    """The round that follows `rounds`, or None when every match has a label.

    The same arguments give the same round. Without features the draws are uniform.
    """
    check_seed(seed)
    if features is not None and len(features) != size:
        raise InputError(f"The features describe {len(features)} matches, but the audit has {size}.")
    answers = tally(size, rounds, labels).answers
    if len(labels) == size:
        return None
    if features is None:
        f = np.full(size, (np.nansum(answers) + 1) / (len(labels) + 2))
    else:
        f = guess(features, answers, drawn_matches(rounds), earlier)
    return sample_round(len(rounds) + 1, f, labels, seed, goal)


def sample_round(number: int, guesses: Floats, labels: Labels, seed: int, goal: Goal | None = None) -> Round:
    """A round steered by any guesses at P(OK), one per match, above 0 and below 1. U must not be empty."""
    is_known = np.zeros(len(guesses), dtype=bool)
    is_known[list(labels)] = True
    unknown, f = np.flatnonzero(~is_known), guesses[~is_known]
    q = _chances(f, LEAST_RATE_WITH_BAR if goal and goal.bar else LEAST_RATE)
    picks = np.random.default_rng([seed, number]).choice(len(unknown), DRAWS_PER_ROUND, p=q)
    return Round(
        number=number,
        known=tuple(np.flatnonzero(is_known).tolist()),
        predicted_ok=float(f.sum()),
        max_ok_ratio=float((f / q).max()),
        max_nok_ratio=float(((1 - f) / q).max()),
        draws=tuple(Draw(int(unknown[pick]), float(f[pick]), float(q[pick])) for pick in picks),
    )


def check_seed(seed: int) -> None:
    """Refuse a seed that NumPy would."""
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"seed must be a whole number, 0 or more; got {seed!r}.")


def _chances(f: Floats, least_rate: float) -> Floats:
    """q ∝ max(c·√(f(1 − f)), floor): the least variance, if the model is right, that the floor allows.

    c makes these rates average 1. Each step lowers it to what the matches above the floor can share.
    """
    doubt = np.sqrt(f * (1 - f))
    # Matches expected to get the rarer answer are few, so it costs little to give them a floor of 1.
    rare = 1 - f if f.mean() > 0.5 else f
    floor = least_rate + (1 - least_rate) * rare
    free = np.ones(len(f), dtype=bool)
    while True:
        c = (len(f) - floor[~free].sum()) / doubt[free].sum()
        still_free = free & (c * doubt > floor)
        if not 0 < still_free.sum() < free.sum():
            rate = np.maximum(c * doubt, floor)
            return rate / rate.sum()
        free = still_free
