"""An audit that keeps its own ledger and labels, for scripts and notebooks."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from pattern_examiner.errors import InputError
from pattern_examiner.estimation.groups import GroupEstimate, estimate_groups
from pattern_examiner.estimation.intervals import Estimate
from pattern_examiner.estimation.ledger import Goal, Round, pending
from pattern_examiner.estimation.model import Earlier, probabilities
from pattern_examiner.estimation.precision import estimate_precision
from pattern_examiner.estimation.sampling import check_seed, draw_round
from pattern_examiner.estimation.tally import Floats, check_index
from pattern_examiner.features import Features


class Audit:
    """Draws matches to label, and estimates the rule's precision from the answers.

    `bar` adds a verdict, and `width` says when the interval is narrow enough; give at most one of them.
    `earlier` starts the model from another dataset's labels.
    """

    def __init__(
        self,
        features: Features,
        seed: int = 0,
        bar: float | None = None,
        width: float | None = None,
        earlier: Earlier | None = None,
    ) -> None:
        check_seed(seed)
        self.features = features
        self.seed = seed
        self.earlier = earlier
        self.goal = Goal(bar, width)
        self.rounds: list[Round] = []
        self.labels: dict[int, bool | None] = {}

    def draw(self) -> list[int]:
        """Distinct matches to label next: the unanswered draws, or else a new round.

        Empty only when every match has a label.
        """
        if not pending(self.rounds, self.labels):
            opened = draw_round(
                len(self.features),
                self.features,
                self.rounds,
                self.labels,
                self.seed,
                self.goal,
                self.earlier,
            )
            if opened:
                self.rounds.append(opened)
        return pending(self.rounds, self.labels)

    def label(self, index: int, ok: bool | None) -> None:
        """Answer for any match, drawn or not: True, False, or None for unsure. A later answer corrects it."""
        if not isinstance(index, Integral) or isinstance(index, bool):
            raise InputError(f"index must be a whole number; got a {type(index).__name__}.")
        check_index(len(self.features), index)
        if ok not in (True, False, None):
            raise InputError(f"The label of match {index} must be True, False, or None for unsure.")
        self.labels[int(index)] = None if ok is None else bool(ok)

    def estimate(self, *, unsure_as_ok: bool = False) -> Estimate:
        """The precision, with its 95% interval."""
        return estimate_precision(
            len(self.features), self.rounds, self.labels, self.goal, unsure_as_ok=unsure_as_ok
        )

    def estimate_groups(self, clusters: ArrayLike) -> list[GroupEstimate]:
        """The precision of each cluster, or of any other groups, given one group number per match."""
        if np.shape(clusters) != (len(self.features),):
            raise InputError(
                f"clusters must hold one number for each of the {len(self.features)} matches; "
                f"got the shape {np.shape(clusters)}."
            )
        return estimate_groups(clusters, self.rounds, self.labels)

    def probabilities(self) -> Floats:
        """The model's P(OK), one per match. It is a guess, also for matches that have a label."""
        return probabilities(self.features, self.rounds, self.labels, self.earlier)
