"""What a model can start from besides a sample's own labels. It steers the draws, and is never taken for the truth."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.features import Features
from pattern_examiner.estimation.arrays import Floats, answer_array
from pattern_examiner.estimation.ledger import Labels
from pattern_examiner.estimation.predictors.linear import Linear, fit_background

_HINT_SPREAD = 2.0
"""The standard deviation of a hint's log-odds, before the labels have weighed it."""
_SUREST_HINT = 1e-6


class Predictor(Protocol):
    """The labels decide its weight in the model, so a useless one costs little."""

    calibrated: ClassVar[bool]
    """Whether its log-odds were fitted to answers. If not, even their sign is for the labels to find."""

    def log_odds(self, features: Features) -> Floats | None:
        """Of OK, for each match. Shape (N,). None if it tells no matches apart."""


@dataclass(frozen=True, eq=False)
class PriorLabels:
    """Answers for matches that the same encoder embedded, such as those of an earlier dataset."""

    features: Features
    labels: Labels
    calibrated: ClassVar[bool] = True

    def log_odds(self, features: Features) -> Floats | None:
        if _widths(self.features) != _widths(features):
            raise InputError(
                f"The earlier features have the views {_widths(self.features)}, but these have "
                f"{_widths(features)}. Embed both datasets with the same encoder."
            )
        return self._model(features.views)[features.rows] if self._model else None

    @cached_property
    def _model(self) -> Linear | None:
        answers = answer_array(len(self.features), self.labels)
        return fit_background(self.features, answers, np.flatnonzero(~np.isnan(answers)))


@dataclass(frozen=True, eq=False)
class Hint:
    """Any machine's number for each match, with NaN for none.

    Numbers that all lie from 0 to 1 are read as probabilities, of either answer. Of others only the order matters.
    """

    scores: ArrayLike
    calibrated: ClassVar[bool] = False

    def log_odds(self, features: Features) -> Floats | None:
        scores = np.asarray(self.scores, dtype=float)
        if scores.shape != (len(features),):
            raise InputError(
                f"A hint must hold one number for each of the {len(features)} matches; got the shape {scores.shape}."
            )
        given = ~np.isnan(scores)
        distinct, places, counts = np.unique(scores[given], return_inverse=True, return_counts=True)
        if len(counts) < 2:
            return None
        odds = logit(distinct.clip(_SUREST_HINT, 1 - _SUREST_HINT))
        are_probabilities = distinct[0] >= 0 and distinct[-1] <= 1 and odds[0] < odds[-1]
        values = (odds if are_probabilities else counts.cumsum() - counts / 2)[places]
        log_odds = np.zeros(len(scores))
        log_odds[given] = _HINT_SPREAD * (values - values.mean()) / values.std()
        return log_odds


def hinted_answers(features: Features, hints: Mapping[int, bool | None]) -> list[Predictor]:
    """Answers that nobody vouches for: what they say of their own matches, and what they teach about the others."""
    return [Hint(answer_array(len(features), hints)), PriorLabels(features, hints)] if hints else []


def _widths(features: Features) -> dict[str, int]:
    return {name: view.shape[1] for name, view in features.views.items()}
