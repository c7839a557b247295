"""Which matches two versions of a rule share."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pattern_examiner.core.matches import Match
from pattern_examiner.estimation.arrays import Ints


@dataclass(frozen=True, eq=False)
class Alignment:
    """The kept, removed and added matches."""

    kept_old: Ints
    """Indices in the old version, rising."""
    kept_new: Ints
    """The same matches' indices in the new version."""
    removed: Ints
    """Indices in the old version, rising."""
    added: Ints
    """Indices in the new version, rising."""


def value_key(extracted: Mapping[str, str], shared_names: Collection[str]) -> Hashable:
    """What a reviewer judges of the extracted values. A name that only one version has was renamed, and is left out."""
    return tuple(sorted((name if name in shared_names else "", value) for name, value in extracted.items()))


def same_values(one: Mapping[str, str], other: Mapping[str, str]) -> bool:
    """Whether two matches of one span deserve the same label under one guideline."""
    shared = one.keys() & other.keys()
    return value_key(one, shared) == value_key(other, shared)


def align(old: Sequence[Match], new: Sequence[Match]) -> Alignment:
    """Pair the matches with the same document id, text, span and values."""
    old_names, new_names = ({name for match in side for name in match.extracted} for side in (old, new))
    shared = old_names & new_names
    old_keys, new_keys = (
        [match_key((m.document_id, m.text), m.start, m.end, m.extracted, shared) for m in side]
        for side in (old, new)
    )
    return pair_keys(np.array(old_keys, np.int64), np.array(new_keys, np.int64))


def match_key(
    note: Hashable, start: int, end: int, extracted: Mapping[str, str], shared_names: Collection[str]
) -> int:
    """Equal for the matches that pair. It has 64 bits, and holds only within one process."""
    return hash((note, start, end, value_key(extracted, shared_names) if extracted else ()))


def pair_keys(old: Ints, new: Ints) -> Alignment:
    """Where a key repeats, its n-th old match pairs with its n-th new one."""
    old_order, new_order = old.argsort(kind="stable"), new.argsort(kind="stable")
    old, new = old[old_order], new[new_order]
    place = new.searchsorted(old) + np.arange(len(old)) - old.searchsorted(old)
    found = place < new.searchsorted(old, "right")
    partner, is_added = np.full(len(old), -1), np.ones(len(new), bool)
    partner[old_order[found]] = new_order[place[found]]
    kept = np.flatnonzero(partner >= 0)
    is_added[partner[kept]] = False
    return Alignment(kept, partner[kept], np.flatnonzero(partner < 0), np.flatnonzero(is_added))
