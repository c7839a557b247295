"""Four regularised logistic regressions, each solved in the form that suits its size.

scikit-learn has no leave-one-out scores and no weights bounded at 0, and its checks alone take longer
than a round of draws may.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize, nnls
from scipy.special import expit

from pattern_examiner.core.features import Dense, Vectors
from pattern_examiner.estimation.arrays import Floats

NEWTON_STEPS = 15
LEAST_CURVATURE = 1e-6
PRIOR_FREEDOM = 0.5
"""Made-up degrees of freedom that hold a view to its first weight while the labels are few."""
STEP = 2
_START = 5
"""Log-odds that start near the labels save steps."""


def weigh_kernels(kernels: Dense, shared: Floats, y: Floats, variance: float) -> Floats:
    """A factor for each view's kernel, so that together they give the log-odds this prior variance.

    The views start with equal factors. Each then gains or loses by how much of a least-squares fit it carries,
    against the degrees of freedom that it takes: one long step of MacKay's evidence maximisation.
    Shapes: (views, n, n), (n, n), (n,) -> (views,).
    """
    n, flat = len(y), kernels.reshape(len(kernels), -1)
    lengths = np.einsum("vii->v", kernels, dtype=float) / n
    # The lower limit keeps rounding errors small when all the rows are alike.
    spreads = np.maximum(lengths - flat.mean(axis=1), 0.01 * lengths + 1e-12)
    equal = variance / spreads.sum()
    curvature, target = _quadratic(_START * (y - 0.5), y)
    system = shared + equal * kernels.sum(axis=0)
    system.flat[:: n + 1] += 1 / curvature
    factor, alpha, _ = lapack.dposv(system.T, target, lower=True, overwrite_a=True)
    inverse = 2 * np.triu(lapack.dpotri(factor, lower=True, overwrite_c=True)[0].T)  # its upper half, twice
    inverse.flat[:: n + 1] /= 2
    carried, freedom = (
        np.maximum(equal * (flat @ table.astype(flat.dtype).ravel()), 0)
        for table in (np.outer(alpha, alpha), inverse)
    )
    carried *= freedom.sum() / max(carried.sum(), 1e-12)
    factors = ((carried + PRIOR_FREEDOM) / (freedom + PRIOR_FREEDOM)) ** STEP
    return variance * factors / (factors @ spreads)


def fit_kernel(kernel: Floats, y: Floats) -> tuple[Floats, Floats]:
    """For few labels: α, which gives the log-odds kernel @ α, and each label's log-odds were it left out.

    Newton's method. Leaving a label out is approximated by one more step, from the full fit.
    Shapes: (n, n), (n,) -> (n,), (n,).
    """
    n = len(y)
    log_odds, system = _START * (y - 0.5), np.empty((n, n))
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


def fit_slope(x: Floats, y: Floats, spreads: tuple[float, float]) -> tuple[float, float]:
    """For one column: its slope, of either sign, and the probability that it has one, from even odds.

    `spreads` are those of the normal priors of the intercept and the slope. The evidence is Laplace's approximation.
    Shapes: (n,), (n,).
    """

    def fit(design: Floats, spread: Floats) -> tuple[Floats, float]:
        coefficients = np.zeros(len(spread))
        for _ in range(NEWTON_STEPS):
            curvature, target = _quadratic(design @ coefficients, y)
            precision = design.T * curvature @ design + np.diag(spread**-2.0)
            step = np.linalg.solve(precision, design.T * curvature @ target) - coefficients
            coefficients += step
            if np.abs(step).max() < 0.05:
                break
        log_odds = design @ coefficients
        likelihood = y @ log_odds - np.logaddexp(0, log_odds).sum()
        penalty = np.sum((coefficients / spread) ** 2) + np.log(np.linalg.det(precision * spread**2))
        return coefficients, likelihood - penalty / 2

    design, spread = np.column_stack([np.ones(len(y)), x]), np.array(spreads)
    (_, slope), evidence = fit(design, spread)
    return float(slope), float(expit(evidence - fit(design[:, :1], spread[:1])[1]))


def _quadratic(log_odds: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The weights and targets of the least-squares problem that is one Newton step."""
    p = expit(log_odds)
    curvature = np.maximum(p * (1 - p), LEAST_CURVATURE)
    return curvature, log_odds + (y - p) / curvature
