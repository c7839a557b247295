"""The model that guesses P(OK): a logistic model of the weighted views, trusted as far as its proven skill."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from threadpoolctl import ThreadpoolController

from pattern_examiner.errors import InputError
from pattern_examiner.estimation.ledger import Labels, Round
from pattern_examiner.estimation.logistic import fit_blend, fit_kernel, fit_linear, weigh_kernels
from pattern_examiner.estimation.tally import Floats, Ints, answer_array, tally
from pattern_examiner.features import Dense, Features, Vectors

LOG_ODDS_VARIANCE = 50.0
"""The prior variance of a match's log-odds. It is generous, since the blend tempers overconfidence."""
BACKGROUND_VARIANCE = 30.0
"""The prior variance of each weight in a background model."""
INTERCEPT_SPREAD = 2.0
BLEND_SPREAD = 0.35
"""How far a model's weight in the blend is expected to lie from an equal share."""
PROOF = 1.0
"""The gain in log-likelihood over a constant at which the blend gets half the say."""
UNDRAWN_WEIGHT = 100
"""Labels that were not drawn may be lopsided, so in judging the blend they count as at most this many."""
MOST_KERNEL_LABELS = 600
"""A kernel model's cost is cubic. Above this it takes half as many, and a background model takes the rest."""
SUREST = 1e-4


@dataclass(frozen=True, eq=False)
class Linear:
    """Log-odds as a linear function of the views."""

    intercept: float
    weights: Mapping[str, Dense]

    def __call__(self, views: Mapping[str, Vectors]) -> Floats:
        parts = [views[name] @ weights.astype(views[name].dtype) for name, weights in self.weights.items()]
        return self.intercept + np.sum(parts, axis=0, dtype=float)


@dataclass(frozen=True, eq=False)
class Model:
    """P(OK) = say · expit(offset + linear) + (1 − say) · constant. With no weights it is the constant."""

    constant: float
    say: float
    offset: float
    linear: Linear

    def __call__(self, features: Features) -> Floats:
        """P(OK) of matches that were embedded by the same encoder as the labelled ones. Shape (N,)."""
        with _threads().limit(limits=1, user_api="blas"):
            log_odds = self.offset + self.linear(features.views)
        f = self.say * expit(log_odds) + (1 - self.say) * np.full(len(features.usable), self.constant)
        return np.clip(f, SUREST, 1 - SUREST)[features.rows]


@dataclass(frozen=True, eq=False)
class Earlier:
    """Labelled matches of another dataset, embedded by the same encoder. They only train the model."""

    features: Features
    labels: Labels

    @cached_property
    def _model(self) -> Linear | None:
        answers = answer_array(len(self.features), self.labels)
        return _background(self.features, answers, np.flatnonzero(~np.isnan(answers)))


def probabilities(
    features: Features, rounds: Sequence[Round], labels: Labels, earlier: Earlier | None = None
) -> Floats:
    """The model's P(OK), one per match. It is a guess, also for matches that have a label."""
    return fit_model(features, rounds, labels, earlier)(features)


def fit_model(
    features: Features, rounds: Sequence[Round], labels: Labels, earlier: Earlier | None = None
) -> Model:
    """The model behind `probabilities`, which can also score other matches."""
    return _fit(features, tally(len(features), rounds, labels).answers, drawn_matches(rounds), earlier)


def drawn_matches(rounds: Sequence[Round]) -> Ints:
    """The match of every draw, in order."""
    return np.array([draw.index for one in rounds for draw in one.draws], dtype=np.int64)


def guess(features: Features, answers: Floats, drawn: Ints, earlier: Earlier | None = None) -> Floats:
    """P(OK) of every match, from `answers` (NaN without a label), calibrated on the `drawn` matches.

    Shapes: (N,), (any,) -> (N,).
    """
    return _fit(features, answers, drawn, earlier)(features)


def _fit(features: Features, answers: Floats, drawn: Ints, earlier: Earlier | None) -> Model:
    if earlier and _widths(earlier.features) != _widths(features):
        raise InputError(
            f"The earlier features have the views {_widths(earlier.features)}, but these have "
            f"{_widths(features)}. Embed both datasets with the same encoder."
        )
    taught, rest = _split(answers, drawn)
    # The matrices are small: more threads would only wait for each other, and change the last digits.
    with _threads().limit(limits=1, user_api="blas"):
        background = _background(features, answers, rest) or (earlier._model if earlier else None)
        members, unseen = _members(features, taught, answers[taught], background)
        return _blend(members, unseen, answers[taught], np.isin(taught, drawn))


def _split(answers: Floats, drawn: Ints) -> tuple[Ints, Ints]:
    """The labelled matches for the kernel models, the latest draws by choice, and those left over."""
    labelled = np.flatnonzero(~np.isnan(answers))
    if len(labelled) <= MOST_KERNEL_LABELS:
        return labelled, labelled[:0]
    priority = np.random.default_rng(0).random(len(answers))
    np.maximum.at(priority, drawn, 1.0 + np.arange(len(drawn)))
    ranked = labelled[np.argsort(-priority[labelled])]
    return ranked[: MOST_KERNEL_LABELS // 2], ranked[MOST_KERNEL_LABELS // 2 :]


def _background(features: Features, answers: Floats, chosen: Ints) -> Linear | None:
    """One model of labels that the kernel models do not get. None unless they hold both answers."""
    y = answers[chosen]
    if not 0 < y.sum() < len(y):
        return None
    intercept, weights = fit_linear(list(_views(features, chosen).values()), y, BACKGROUND_VARIANCE)
    return Linear(intercept, dict(zip(features.views, weights, strict=True)))


def _members(
    features: Features, taught: Ints, y: Floats, background: Linear | None
) -> tuple[list[Linear], list[Floats]]:
    """The models to blend, and the log-odds that each gives the taught matches without their own label."""
    views = _views(features, taught)
    members, unseen = ([background], [background(views)]) if background else ([], [])
    if not 0 < y.sum() < len(y):
        return members, unseen
    # The background's log-odds are one more feature, so the kernel models learn what it gets wrong.
    inherited = unseen[0] if background else np.zeros(len(y))
    shared = INTERCEPT_SPREAD**2 + np.outer(inherited, inherited)
    kernels = np.stack([_products(view) for view in views.values()])
    scales = weigh_kernels(kernels, shared, y, LOG_ODDS_VARIANCE)
    alpha, left_out = fit_kernel(shared + np.tensordot(scales.astype(kernels.dtype), kernels, 1), y)
    weights = {
        name: (scale * alpha).astype(view.dtype) @ view
        for (name, view), scale in zip(views.items(), scales, strict=True)
    }
    member = Linear(INTERCEPT_SPREAD**2 * alpha.sum(), weights)
    if background:
        member = _combine([member, background], [1, float(inherited @ alpha)])
    return [*members, member], [*unseen, left_out]


def _products(view: Vectors) -> Dense:
    products = view @ view.T
    return products if isinstance(products, np.ndarray) else products.toarray()


def _blend(members: list[Linear], unseen: list[Floats], y: Floats, drawn: NDArray[np.bool_]) -> Model:
    """The best mix of the members, drawn towards a constant until it has beaten one."""
    weight = np.where(drawn, 1, min(1, UNDRAWN_WEIGHT / max(1, (~drawn).sum())))
    # Labels that were not drawn get an intercept of their own once there are draws to compare them with.
    # Coefficients cannot be negative, so each intercept has a column for either sign.
    ones, apart = np.ones(len(y)), ~drawn * float(drawn.any())
    design = np.column_stack([ones, -ones, apart, -apart, *unseen])
    mean = np.r_[np.zeros(4), np.ones(len(members)) / max(1, len(members))]
    spread = np.r_[np.full(4, INTERCEPT_SPREAD), np.full(len(members), BLEND_SPREAD)]
    plain, plain_fit = fit_blend(design[:, :4], y, weight, mean[:4], spread[:4])
    constant = float(expit(plain[0] - plain[1]))
    if not members:
        return Model(constant, 0, 0, Linear(0, {}))
    mix, mix_fit = fit_blend(design, y, weight, mean, spread)
    say = float(expit(mix_fit - plain_fit - PROOF))
    return Model(constant, say, float(mix[0] - mix[1]), _combine(members, mix[4:].tolist()))


def _combine(models: Sequence[Linear], factors: Sequence[float]) -> Linear:
    intercept, weights = 0.0, dict[str, Dense]()
    for factor, model in zip(factors, models, strict=True):
        intercept += factor * model.intercept
        for name, part in model.weights.items():
            weights[name] = factor * part + weights.get(name, 0)
    return Linear(intercept, weights)


def _views(features: Features, matches: Ints) -> dict[str, Vectors]:
    return {name: view[features.rows[matches]] for name, view in features.views.items()}


def _widths(features: Features) -> dict[str, int]:
    return {name: view.shape[1] for name, view in features.views.items()}


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()
