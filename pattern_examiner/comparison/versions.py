"""A comparison that keeps its own ledgers and labels, for scripts and notebooks."""

from collections.abc import Sequence

import numpy as np

from pattern_examiner.comparison.alignment import align, match_key
from pattern_examiner.comparison.allocation import draw_part, next_part
from pattern_examiner.comparison.change import Change, estimate_change
from pattern_examiner.comparison.parts import PARTS, Part, version_weights
from pattern_examiner.errors import InputError
from pattern_examiner.estimation import Labels, Round, pending
from pattern_examiner.estimation.sampling import check_seed
from pattern_examiner.estimation.tally import Ints, check_index
from pattern_examiner.features import Features
from pattern_examiner.matches import Match


class Comparison:
    """Draws matches to label where two versions of a rule differ, and estimates the change.

    Indices are places in `matches`: the old version's matches, and then those that the new one added.
    `old_labels` carry over, so they must follow the same guideline. Features are optional, and save labels.
    """

    def __init__(
        self,
        old_matches: Sequence[Match],
        new_matches: Sequence[Match],
        old_labels: Labels,
        old_features: Features | None = None,
        new_features: Features | None = None,
        seed: int = 0,
    ) -> None:
        check_seed(seed)
        self.seed = seed
        self.alignment = pairs = align(list(map(match_key, old_matches)), list(map(match_key, new_matches)))
        self.matches = [*old_matches, *(new_matches[index] for index in pairs.added)]
        self._members = {
            "kept": pairs.kept_old,
            "added": len(old_matches) + np.arange(len(pairs.added)),
            "removed": pairs.removed,
        }
        self._features = {
            "kept": _take("old", old_features, old_matches, pairs.kept_old)
            or _take("new", new_features, new_matches, pairs.kept_new),
            "added": _take("new", new_features, new_matches, pairs.added),
            "removed": _take("old", old_features, old_matches, pairs.removed),
        }
        self.rounds: dict[str, list[Round]] = {name: [] for name in PARTS}
        self.labels: dict[int, bool | None] = {}
        version_weights(self.parts)
        for index, ok in old_labels.items():
            self.label(index, ok)
            check_index(len(old_matches), index, "An old label")

    @property
    def parts(self) -> dict[str, Part]:
        """The three audits as they stand."""
        return {
            name: Part(len(members), tuple(self.rounds[name]), self._labels_of(members))
            for name, members in self._members.items()
        }

    @property
    def new_labels(self) -> dict[int, bool | None]:
        """The labels of the new version's matches, by their index there, for its own audit."""
        places = {"kept": self.alignment.kept_new, "added": self.alignment.added}
        parts = self.parts
        return {int(places[name][i]): ok for name in places for i, ok in parts[name].labels.items()}

    def draw(self) -> list[int]:
        """Distinct matches to label next: the unanswered draws, or else a new round.

        Empty only when the change is known exactly.
        """
        parts = self.parts
        for name, part in parts.items():
            if waiting := pending(part.rounds, part.labels):
                return self._members[name][waiting].tolist()
        chosen = next_part(parts)
        opened = chosen and draw_part(chosen, parts[chosen], self._features[chosen], self.seed)
        if not chosen or not opened:
            return []
        self.rounds[chosen].append(opened)
        return self._members[chosen][pending([opened], parts[chosen].labels)].tolist()

    def label(self, index: int, ok: bool | None) -> None:
        """Answer for any match, drawn or not: True, False, or None for unsure. A later answer corrects it."""
        if (
            not isinstance(index, int | np.integer)
            or isinstance(index, bool)
            or ok not in (True, False, None)
        ):
            raise InputError("A label is a match's index with True, False, or None for unsure.")
        check_index(len(self.matches), index)
        self.labels[int(index)] = None if ok is None else bool(ok)

    def estimate(self) -> Change:
        """The change in precision and the true matches lost and gained, with their 95% intervals."""
        return estimate_change(self.parts)

    def _labels_of(self, members: Ints) -> dict[int, bool | None]:
        places = np.flatnonzero(np.isin(members, list(self.labels)))
        return {int(place): self.labels[int(members[place])] for place in places}


def _take(version: str, features: Features | None, matches: Sequence[Match], some: Ints) -> Features | None:
    if features is not None and len(features) != len(matches):
        raise InputError(
            f"{version}_features describe {len(features)} matches, but that version has {len(matches)}."
        )
    return features.take(some) if features is not None else None
