"""The model that guesses P(OK) for every match."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit

from pattern_examiner.estimation.ledger import Labels, Round
from pattern_examiner.estimation.tally import Floats, answer_array
from pattern_examiner.features import Features


def probabilities(features: Features, rounds: Sequence[Round], labels: Labels) -> Floats:
    """The model's P(OK), one per match."""
    answers = answer_array(len(features), labels)
    known = np.flatnonzero(~np.isnan(answers))[-1000:]
    y = answers[known]
    if len(set(y)) < 2:
        return np.full(len(features), (y.sum() + 1) / (len(y) + 2))
    seen = [view[features.rows[known]] for view in features.views.values()]
    kernel = 1 + 5 * sum((x @ x.T).toarray() if sparse.issparse(x) else x @ x.T for x in seen)
    alpha = np.zeros(len(y))
    for _ in range(6):
        latent = kernel @ alpha
        p = expit(latent)
        w = p * (1 - p)
        alpha = np.linalg.solve(kernel + np.diag(1 / w), latent + (y - p) / w)
    scores = sum(view @ (x.T @ alpha) for view, x in zip(features.views.values(), seen, strict=True))
    return expit(alpha.sum() + 5 * scores)[features.rows]
