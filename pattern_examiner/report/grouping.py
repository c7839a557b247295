"""Groups of matches, stored as no more than their estimates need."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeInt, model_validator

from pattern_examiner.estimation.arrays import Ints
from pattern_examiner.report.record import Record

MOST_VALUES = 50
"""A field such as a patient's id has thousands of values, which would bury the report."""


class Grouping(Record):
    """The groups' sizes, and the groups of the few matches that were labelled or drawn."""

    sizes: tuple[NonNegativeInt, ...]
    members: dict[NonNegativeInt, int]
    """By match index. −1 is no group."""

    @classmethod
    def of(cls, numbers: Ints, seen: Sequence[int]) -> Self:
        """From one group number per match, negative for none. `seen` are the matches to remember."""
        return cls(
            sizes=tuple(np.bincount(numbers[numbers >= 0]).tolist()),
            members={index: max(int(numbers[index]), -1) for index in seen},
        )

    def numbers(self, size: int) -> Ints:
        """One group number per match. Unseen matches fill the groups in order: only their count matters."""
        numbers, seen = np.full(size, -1), list(self.members)
        numbers[seen] = list(self.members.values())
        unseen = np.delete(np.arange(size), seen)
        rest = np.repeat(np.arange(len(self.sizes)), self._unseen_sizes())
        numbers[unseen[: len(rest)]] = rest
        return numbers

    def fits(self, size: int, seen: set[int]) -> bool:
        """Whether this can be a grouping of `size` matches that remembers just those `seen`."""
        return self.members.keys() == seen and sum(self._unseen_sizes()) <= size - len(seen)

    def _unseen_sizes(self) -> list[int]:
        seen = Counter(self.members.values())
        return [size - seen[number] for number, size in enumerate(self.sizes)]

    @model_validator(mode="after")
    def _members_fit(self) -> Self:
        known = all(-1 <= number < len(self.sizes) for number in self.members.values())
        if not known or min(self._unseen_sizes(), default=0) < 0:
            raise ValueError("the members of the groups do not fit their sizes")
        return self


def commonest(values: Sequence[str], sizes: Ints) -> tuple[list[str], Ints]:
    """The names of the groups that a report shows, and the group of each value. The last entry is for no value."""
    used = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    kept = np.sort(used if len(used) <= MOST_VALUES else used[: MOST_VALUES - 1])
    names = [values[number] for number in kept]
    group = np.full(len(values) + 1, len(kept))
    group[kept] = np.arange(len(kept))
    if len(kept) < len(used):
        names.append(f"({len(used) - len(kept):,} other values)")
    return names, group


class FieldGrouping(Record):
    """The matches by the value of one metadata field."""

    name: str
    values: tuple[str, ...]
    """One for each group."""
    groups: Grouping

    @classmethod
    def of(
        cls, name: str, values: Sequence[str], numbers: Ints, seen: Sequence[int], inside: NDArray[np.bool_]
    ) -> Self:
        """The commonest values in the order given, then one group for the others and one for no value."""
        sizes = np.bincount(numbers[inside & (numbers >= 0)], minlength=len(values))
        names, group = commonest(values, sizes)
        if (numbers[inside] < 0).any():
            group[-1] = len(names)
            names.append("(no value)")
        groups = np.where(inside, group[np.maximum(numbers, -1)], -1)
        return cls(name=name, values=tuple(names), groups=Grouping.of(groups, seen))

    @model_validator(mode="after")
    def _one_value_a_group(self) -> Self:
        if len(self.values) != len(self.groups.sizes):
            raise ValueError("a field needs one value for each of its groups")
        return self
