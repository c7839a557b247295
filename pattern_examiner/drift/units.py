"""What the tests take to be independent: a document, or a bundle of copies of one."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from pattern_examiner.drift.batch import Batch
from pattern_examiner.drift.signal import SHUFFLES
from pattern_examiner.features import Indices
from pattern_examiner.matches import Span

MOST_PER_DOCUMENT = 50
_LARGEST_BUNDLE = 0.01
_REACH = 60
_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True, eq=False)
class Pool:
    """Samples of both sides, the audited one first."""

    audited: Indices
    """Indices of audited matches. Shape (a,)."""
    new: Indices
    """Indices of new matches. Shape (b,)."""
    units: Indices
    """The unit of each, numbered from 0 without gaps. Shape (a + b,)."""
    is_new: NDArray[np.bool_]
    """Each unit's side: as it came in column 0, then dealt at random. Shape (units, 1 + SHUFFLES)."""


def draw_pool(audited: Batch, new: Batch, sizes: tuple[int, int], random: np.random.Generator) -> Pool:
    """At most `sizes` matches of the two sides, each of which has at least one."""
    old, fresh = _sample(audited, sizes[0], random), _sample(new, sizes[1], random)
    old_units, fresh_units = find_units(audited, old), find_units(new, fresh)
    first_fresh = old_units.max() + 1
    units = np.concatenate([old_units, first_fresh + fresh_units])
    sides = np.arange(units.max() + 1) >= first_fresh
    deals = np.array([sides, *(random.permutation(sides) for _ in range(SHUFFLES))])
    return Pool(old, fresh, units, deals.T)


def find_units(batch: Batch, indices: Indices) -> Indices:
    """The unit of each of some matches, numbered from 0 without gaps.

    Documents are copies if their matches have the same contexts, numbers aside. A bundle holds at most a
    hundredth of the documents, so that a template which floods a batch still counts as a change.
    """
    documents = batch.documents[indices].tolist()
    contexts = defaultdict(list)
    for index, document in zip(indices.tolist(), documents, strict=True):
        contexts[document].append(_context(batch.matches[index]))
    largest = ceil(_LARGEST_BUNDLE * len(contexts))
    copies: Counter[frozenset[str]] = Counter()
    bundles: dict[tuple[frozenset[str], int], int] = {}
    unit = {}
    for document, found in contexts.items():
        template = frozenset(found)
        unit[document] = bundles.setdefault((template, copies[template] // largest), len(bundles))
        copies[template] += 1
    return np.array([unit[document] for document in documents], dtype=int)


def _context(match: Span) -> str:
    end = min(match.end, match.start + _REACH)
    return _NUMBER.sub("0", match.text[max(match.start - _REACH, 0) : end + _REACH])


def _sample(batch: Batch, size: int, random: np.random.Generator) -> Indices:
    """The matches of random documents, of which no single one can fill the sample."""
    _, documents = np.unique(batch.documents, return_inverse=True)
    turn = random.permutation(documents.max() + 1)[documents]
    order = np.lexsort((random.random(len(batch)), turn))
    place = np.arange(len(batch)) - np.searchsorted(turn[order], turn[order])
    return order[place < MOST_PER_DOCUMENT][:size]
