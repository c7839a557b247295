"""Which matches two versions of a rule share."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from pattern_examiner.estimation.tally import Ints
from pattern_examiner.matches import Match


@dataclass(frozen=True, eq=False)
class Alignment:
    """The kept, removed and added matches. A match's place in its array is its index in that part."""

    kept_old: Ints
    """Indices in the old version, rising."""
    kept_new: Ints
    """The same matches' indices in the new version."""
    removed: Ints
    """Indices in the old version, rising."""
    added: Ints
    """Indices in the new version, rising."""


def match_key(match: Match) -> Hashable:
    """All that a reviewer judges. Matches with equal keys deserve the same label under one guideline."""
    return match.document_id, match.text, match.start, match.end, frozenset(match.extracted.items())


def align(old_keys: Sequence[Hashable], new_keys: Sequence[Hashable]) -> Alignment:
    """Pair equal keys. Where a key repeats, its n-th old match pairs with its n-th new one."""
    waiting: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index in reversed(range(len(new_keys))):
        waiting[new_keys[index]].append(index)
    partner = np.array([waiting[key].pop() if waiting.get(key) else -1 for key in old_keys], dtype=np.int64)
    kept = np.flatnonzero(partner >= 0)
    added = np.setdiff1d(np.arange(len(new_keys)), partner[kept])
    return Alignment(kept, partner[kept], np.flatnonzero(partner < 0), added)
