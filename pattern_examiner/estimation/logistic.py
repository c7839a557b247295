"""Three regularised logistic regressions, each solved in the form that suits its size.

scikit-learn has no leave-one-out scores and no weights bounded at 0, and its checks alone take longer
than a round of draws may.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize, nnls
from scipy.special import expit

from pattern_examiner.estimation.tally import Floats
from pattern_examiner.features import Vectors

NEWTON_STEPS = 15
LEAST_CURVATURE = 1e-6


def fit_kernel(kernel: Floats, y: Floats) -> tuple[Floats, Floats]:
    """For few labels: α, which gives the log-odds kernel @ α, and each label's log-odds were it left out.

    Newton's method. Leaving a label out is approximated by one more step, from the full fit.
    Shapes: (n, n), (n,) -> (n,), (n,).
    """
    n = len(y)
    log_odds, system = 5 * (y - 0.5), np.empty((n, n))  # starting near the labels saves steps
    for _ in range(NEWTON_STEPS):
        curvature, target = _quadratic(log_odds, y)
        system[:] = kernel
        system.flat[:: n + 1] += 1 / curvature
        factor, alpha, _ = lapack.dposv(system.T, target, lower=True, overwrite_a=True)
        before, log_odds = log_odds, target - alpha / curvature
        if np.abs(log_odds - before).max() < 1:  # the error left after a step is far smaller than the step
            break
    inverse = np.triu(lapack.dtrtri(factor, lower=True, overwrite_c=True)[0].T)
    return alpha, target - alpha / np.einsum("ij,ij->i", inverse, inverse)


def fit_linear(tables: Sequence[Vectors], y: Floats, variance: float) -> tuple[float, list[Floats]]:
    """For many labels: a free intercept, and weights for each table with this prior variance.

    Shapes: (n, d) for each table, (n,) -> (d,) for each table.
    """
    cuts = np.cumsum([1] + [table.shape[1] for table in tables])

    def loss(flat: Floats) -> tuple[float, Floats]:
        intercept, *weights = np.split(flat, cuts[:-1])
        log_odds = intercept + sum(x @ w.astype(x.dtype) for x, w in zip(tables, weights, strict=True))
        error = expit(log_odds) - y
        gradient = np.concatenate([[error.sum()], *(x.T @ error.astype(x.dtype) for x in tables)])
        gradient[1:] += flat[1:] / variance
        return np.logaddexp(0, log_odds).sum() - y @ log_odds + flat[1:] @ flat[1:] / 2 / variance, gradient

    best = minimize(
        loss, np.zeros(cuts[-1]), jac=True, method="L-BFGS-B", options={"ftol": 1e-4, "maxcor": 5}
    )
    intercept, *weights = np.split(best.x, cuts[:-1])
    return float(intercept[0]), weights


def fit_blend(
    design: Floats, y: Floats, weight: Floats, mean: Floats, spread: Floats
) -> tuple[Floats, float]:
    """For few columns: coefficients of at least 0 with independent normal priors, and their log-likelihood.

    Shapes: (n, m), (n,), (n,), (m,), (m,) -> (m,). With no labels the coefficients are the priors' means.
    """
    coefficients = np.zeros(len(mean))
    for _ in range(NEWTON_STEPS):
        curvature, target = _quadratic(design @ coefficients, y)
        root, before = np.sqrt(weight * curvature), coefficients
        rows = np.vstack([root[:, None] * design, np.diag(1 / spread)])
        coefficients, _ = nnls(rows, np.append(root * target, mean / spread))
        if np.abs(coefficients - before).max() < 0.05:
            break
    log_odds = design @ coefficients
    return coefficients, float(weight @ (y * log_odds - np.logaddexp(0, log_odds)))


def _quadratic(log_odds: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The weights and targets of the least-squares problem that is one Newton step."""
    p = expit(log_odds)
    curvature = np.maximum(p * (1 - p), LEAST_CURVATURE)
    return curvature, log_odds + (y - p) / curvature
