"""The model that guesses P(OK): a logistic model of the weighted views, trusted as far as its proven skill."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from pattern_examiner.core.features import Dense, Features, Vectors
from pattern_examiner.estimation.arrays import Floats, Ints, answer_array
from pattern_examiner.estimation.ledger import Labels
from pattern_examiner.estimation.predictors.linear import (
    Linear,
    combine,
    fit_background,
    one_thread,
    views_of,
)
from pattern_examiner.estimation.predictors.logistic import fit_blend, fit_kernel, fit_slope, weigh_kernels
from pattern_examiner.estimation.predictors.priors import Predictor

LOG_ODDS_VARIANCE = 50.0
"""The prior variance of a match's log-odds. It is generous, since the blend tempers overconfidence."""
INTERCEPT_SPREAD = 2.0
BLEND_SPREAD = 0.35
"""How far a model's weight in the blend is expected to lie from its share."""
HINT_SLOPE_SPREAD = 1.5
"""How much stronger than its first log-odds, in either direction, a hint that tells anything may prove."""
PROOF = 1.0
"""The gain in log-likelihood over a constant at which the blend gets half the weight."""
UNDRAWN_WEIGHT = 100
"""Labels that were not drawn may be lopsided, so in judging the blend they count as at most this many."""
MOST_KERNEL_LABELS = 600
"""A kernel model's cost is cubic. Above this it takes half as many, and a background model takes the rest."""
SUREST = 1e-4


@dataclass(frozen=True, eq=False)
class Model:
    """P(OK) = model_weight · expit(linear + predictors' log-odds) + (1 − model_weight) · constant."""

    constant: float
    model_weight: float
    linear: Linear
    predictor_weights: Sequence[float] = ()

    def __call__(self, features: Features, predicted: Sequence[Floats] = ()) -> Floats:
        """P(OK) of matches that the same encoder embedded, given the log-odds of the same predictors. Shape (N,)."""
        log_odds = np.broadcast_to(self.linear(features.views), len(features.usable))[features.rows]
        for weight, column in zip(self.predictor_weights, predicted, strict=True):
            log_odds += weight * column
        return self.probability(log_odds)

    def probability(self, log_odds: Floats) -> Floats:
        f = self.model_weight * expit(log_odds) + (1 - self.model_weight) * self.constant
        return np.clip(f, SUREST, 1 - SUREST)


@dataclass(frozen=True, eq=False)
class Guesses:
    """A guess at each unit's answer. Shapes (N,)."""

    f: Floats
    left_out: Floats | None = None
    """The same, but each labelled unit's guess is made without its label. None if the model cannot tell."""
    priors: Sequence[Floats] = ()
    """The predictors' log-odds, which the model started from."""


def probabilities(
    features: Features, labels: Labels, drawn: Sequence[int] = (), predictors: Sequence[Predictor] = ()
) -> Floats:
    """The model's P(OK), one per match. It is a guess, also for matches that have a label."""
    return guess(features, answer_array(len(features), labels), np.array(drawn, dtype=np.int64), predictors).f


def fit_model(features: Features, labels: Labels, drawn: Sequence[int] = ()) -> Model:
    """The model behind `probabilities`, which can also score other matches."""
    return _fit(features, answer_array(len(features), labels), np.array(drawn, dtype=np.int64), [], [])[0]


def guess(features: Features, answers: Floats, drawn: Ints, predictors: Sequence[Predictor] = ()) -> Guesses:
    """P(OK) of every match, from `answers` (NaN without a label), calibrated on the `drawn` matches.

    Shapes: (N,), (any,).
    """
    columns = [(one, column) for one in predictors if (column := one.log_odds(features)) is not None]
    hints = [column for one, column in columns if not one.calibrated]
    fitted = [column for one, column in columns if one.calibrated]
    model, held_out = _fit(features, answers, drawn, hints, fitted)
    f, labelled = model(features, hints + fitted), ~np.isnan(answers)
    if len(held_out) < labelled.sum():
        return Guesses(f)
    left_out = f.copy()
    left_out[labelled] = model.probability(held_out)
    return Guesses(f, left_out, hints + fitted)


def _fit(
    features: Features, answers: Floats, drawn: Ints, hints: Sequence[Floats], fitted: Sequence[Floats]
) -> tuple[Model, Floats]:
    """A blend of the hints, the fitted predictors, a background model if labels are many, and a kernel model.

    The kernel model corrects all but the hints, which do better apart: beside so many features it learns them slowly.
    Also gives the blend's log-odds for each label of the kernel model, when that model leaves the label out.
    """
    training, rest = _split(answers, drawn)
    views, y = views_of(features, training), answers[training]
    linears = list(filter(None, [fit_background(features, answers, rest)]))
    columns = [column[training] for column in fitted] + [one(views) for one in linears]
    inherited = np.zeros(0)
    with one_thread():
        slopes, proven = _hint_slopes([hint[training] for hint in hints], y)
        if 0 < y.sum() < len(y):
            own, inherited, left_out = _kernel_model(views, y, columns)
            linears.append(own)
            columns.append(left_out)
        shares = [1 / max(1, proven)] * len(hints) + [1 / len(columns) for _ in columns]
        columns = [slope * hint[training] for slope, hint in zip(slopes, hints, strict=True)] + columns
        constant, model_weight, offset, weights = _blend(columns, shares, y, np.isin(training, drawn))
        held_out = offset + weights @ np.reshape(columns, (len(columns), len(y)))
    weights[: len(hints)] *= slopes
    if len(inherited):
        weights[len(hints) : -1] += weights[-1] * inherited
    predictors = len(hints) + len(fitted)
    linear = combine([Linear(offset, {}), *linears], [1, *weights[predictors:].tolist()])
    return Model(constant, model_weight, linear, weights[:predictors].tolist()), held_out


def _hint_slopes(hints: Sequence[Floats], y: Floats) -> tuple[Floats, float]:
    """The slope that each hint is expected to have, and how many of them are expected to have one.

    Until the labels hold both answers, a hint is taken at its word.
    """
    if not (hints and 0 < y.sum() < len(y)):
        return np.ones(len(hints)), len(hints)
    slope, chance = np.array([fit_slope(hint, y, (INTERCEPT_SPREAD, HINT_SLOPE_SPREAD)) for hint in hints]).T
    return chance * slope, float(chance.sum())


def _split(answers: Floats, drawn: Ints) -> tuple[Ints, Ints]:
    """The labelled matches for the kernel model, the latest draws by choice, and those left over."""
    labelled = np.flatnonzero(~np.isnan(answers))
    if len(labelled) <= MOST_KERNEL_LABELS:
        return labelled, labelled[:0]
    priority = np.random.default_rng(0).random(len(answers))
    np.maximum.at(priority, drawn, 1.0 + np.arange(len(drawn)))
    ranked = labelled[np.argsort(-priority[labelled])]
    return ranked[: MOST_KERNEL_LABELS // 2], ranked[MOST_KERNEL_LABELS // 2 :]


def _kernel_model(
    views: dict[str, Vectors], y: Floats, columns: list[Floats]
) -> tuple[Linear, Floats, Floats]:
    """Its weights on the views and on the columns, and the log-odds that it gives each label when that is left out."""
    inherited = np.reshape(columns, (len(columns), len(y)))
    shared = INTERCEPT_SPREAD**2 + inherited.T @ inherited
    kernels = np.stack([_products(view) for view in views.values()])
    scales = weigh_kernels(kernels, shared, y, LOG_ODDS_VARIANCE)
    alpha, left_out = fit_kernel(shared + np.tensordot(scales.astype(kernels.dtype), kernels, 1), y)
    weights = {
        name: (scale * alpha).astype(view.dtype) @ view
        for (name, view), scale in zip(views.items(), scales, strict=True)
    }
    return Linear(INTERCEPT_SPREAD**2 * alpha.sum(), weights), inherited @ alpha, left_out


def _products(view: Vectors) -> Dense:
    products = view @ view.T
    return products if isinstance(products, np.ndarray) else products.toarray()


def _blend(
    columns: list[Floats], shares: list[float], y: Floats, drawn: NDArray[np.bool_]
) -> tuple[float, float, float, Floats]:
    """A constant; the weight that the best mix of the columns has earned against it; that mix's offset and weights.

    `shares` are the weights to expect before any label.
    """
    weight = np.where(drawn, 1, min(1, UNDRAWN_WEIGHT / max(1, (~drawn).sum())))
    # Labels that were not drawn get an intercept of their own once there are draws to compare them with.
    # Coefficients cannot be negative, so each intercept has a column for either sign.
    ones, apart = np.ones(len(y)), ~drawn * float(drawn.any())
    design = np.column_stack([ones, -ones, apart, -apart, *columns])
    mean = np.r_[np.zeros(4), shares]
    spread = np.r_[np.full(4, INTERCEPT_SPREAD), np.full(len(columns), BLEND_SPREAD)]
    plain, plain_fit = fit_blend(design[:, :4], y, weight, mean[:4], spread[:4])
    constant = float(expit(plain[0] - plain[1]))
    if not columns:
        return constant, 0, 0, np.zeros(0)
    mix, mix_fit = fit_blend(design, y, weight, mean, spread)
    return constant, float(expit(mix_fit - plain_fit - PROOF)), float(mix[0] - mix[1]), mix[4:]
