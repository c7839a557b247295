"""The kept, added and removed matches, each with an audit of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pattern_examiner.errors import InputError
from pattern_examiner.estimation import Estimate, Labels, Round, estimate_precision
from pattern_examiner.estimation.tally import allowed_share, answer_array

PARTS = ("kept", "added", "removed")


@dataclass(frozen=True)
class Part:
    """The audit of one part. Its matches are numbered from 0, in the order of the `Alignment`."""

    size: int
    rounds: Sequence[Round] = ()
    """Only rounds that were drawn for this part, after both versions were frozen."""
    labels: Labels = field(default_factory=dict)
    """Every label of its matches, however it was come by."""

    def estimate(self) -> Estimate:
        """The share that is OK. Until a draw counts, it is the range that the labels allow, and its middle.

        An empty part has no such share: it gets 0 to 1, is done, and weighs nothing in any figure.
        """
        if self.size == 0 and not self.rounds and not self.labels:
            return Estimate(0.5, 0.0, 1.0, done=True)
        estimate = estimate_precision(self.size, self.rounds, self.labels)
        if estimate.done or estimate.draws:
            return estimate
        floor, ceiling = allowed_share(answer_array(self.size, self.labels))
        return Estimate((floor + ceiling) / 2, floor, ceiling)


def version_weights(parts: Mapping[str, Part]) -> tuple[dict[str, float], dict[str, float]]:
    """Each part's share of the old version's matches, and of the new version's."""
    if sorted(parts) != sorted(PARTS):
        raise InputError(f"A comparison has the parts {', '.join(PARTS)}; got {', '.join(parts) or 'none'}.")
    kept, added, removed = (parts[name].size for name in PARTS)
    old, new = kept + removed, kept + added
    if min(old, new) < 1:
        which = "old" if old < 1 else "new"
        raise InputError(f"The {which} version has no matches, so it has no precision to compare.")
    return (
        {"kept": kept / old, "added": 0.0, "removed": removed / old},
        {"kept": kept / new, "added": added / new, "removed": 0.0},
    )


def change_weights(parts: Mapping[str, Part]) -> dict[str, float]:
    """c: what each part's precision is multiplied by in the change, new minus old."""
    old, new = version_weights(parts)
    return {name: new[name] - old[name] for name in PARTS}
