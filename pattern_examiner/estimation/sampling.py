"""Where an audit looks next."""

from collections.abc import Sequence

import numpy as np

from pattern_examiner.errors import InputError
from pattern_examiner.estimation.ledger import Draw, Goal, Labels, Round
from pattern_examiner.estimation.model import probabilities
from pattern_examiner.estimation.tally import tally
from pattern_examiner.features import Features

DRAWS_PER_ROUND = 10
STEERED = 0.7


def draw_round(
    size: int,
    features: Features | None,
    rounds: Sequence[Round],
    labels: Labels,
    seed: int,
    goal: Goal | None = None,
) -> Round | None:
    """The round that follows `rounds`, or None when every match has a label.

    The same arguments give the same round. Without features the draws are uniform.
    """
    if features is not None and len(features) != size:
        raise InputError(f"The features describe {len(features)} matches, but the audit has {size}.")
    answers = tally(size, rounds, labels).answers
    unknown = np.flatnonzero(np.isnan(answers))
    if not len(unknown):
        return None
    if features is None:
        f = np.full(len(unknown), (np.nansum(answers) + 1) / (len(labels) + 2))
    else:
        f = probabilities(features, rounds, labels)[unknown]
    doubt = np.sqrt(f * (1 - f))
    q = STEERED * doubt / doubt.sum() + (1 - STEERED) / len(unknown)
    number = len(rounds) + 1
    picks = np.random.default_rng([seed, number]).choice(len(unknown), DRAWS_PER_ROUND, p=q)
    return Round(
        number=number,
        known=tuple(np.flatnonzero(~np.isnan(answers)).tolist()),
        predicted_ok=float(f.sum()),
        max_ok_ratio=float((f / q).max()),
        max_nok_ratio=float(((1 - f) / q).max()),
        draws=tuple(Draw(int(unknown[pick]), float(f[pick]), float(q[pick])) for pick in picks),
    )
