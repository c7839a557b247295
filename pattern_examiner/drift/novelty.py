"""Are there contexts unlike any that were audited?"""

from math import ceil, log

import numpy as np
from scipy import sparse

from pattern_examiner.drift.batch import Batch
from pattern_examiner.drift.signal import Signal, excess_signal
from pattern_examiner.drift.units import MOST_PER_DOCUMENT, Pool, draw_pool
from pattern_examiner.embedding.lexical import LexicalView
from pattern_examiner.embedding.surroundings import read_surroundings
from pattern_examiner.features import Dense, Indices

SAMPLE = 3_000
LEAST_EXCESS = 0.02
_CHANCE = 0.01
_ISOLATED = 0.01
_ALIKE = 0.8
_NEIGHBOURS = 30
_BLOCK = 500


def find_novelty(audited: Batch, new: Batch, random: np.random.Generator) -> tuple[Signal, Indices]:
    """The share of new matches with no audited neighbour, and their indices."""
    pool = draw_pool(audited, new, (SAMPLE, min(SAMPLE, max(2 * len(audited), MOST_PER_DOCUMENT))), random)
    spans = [audited.matches[i] for i in pool.audited] + [new.matches[i] for i in pool.new]
    contexts, rows = read_surroundings(spans)
    vectors = LexicalView.fit(contexts)[1][rows]
    neighbours = _neighbourhoods(vectors, pool, random)
    is_new = pool.is_new[pool.units]
    unseen = is_new & ~(neighbours @ ~pool.is_new)
    signal = excess_signal(unseen.sum(axis=0) / is_new.sum(axis=0), LEAST_EXCESS)
    return signal, pool.new[unseen[len(pool.audited) :, 0]]


def _neighbourhoods(vectors: sparse.csr_array, pool: Pool, random: np.random.Generator) -> sparse.csr_array:
    units, similarity = _nearest_units(vectors, pool.units, random)
    k = min(ceil(log(_CHANCE) / log(pool.is_new[:, 0].mean())), similarity.shape[1])
    radius = np.clip(similarity[:, k - 1], np.quantile(similarity[:, 0], _ISOLATED), _ALIKE)
    match, rank = np.nonzero(similarity >= radius[:, None])
    return sparse.csr_array(
        (np.ones(len(match), dtype=bool), (match, units[match, rank])),
        shape=(len(pool.units), len(pool.is_new)),
    )


def _nearest_units(
    vectors: sparse.csr_array, units: Indices, random: np.random.Generator
) -> tuple[Indices, Dense]:
    turn = random.permutation(units.max() + 1)
    order = np.argsort(turn[units])
    starts = np.searchsorted(turn[units][order], np.arange(len(turn)))
    others, count = vectors[order].T.tocsr(), min(_NEIGHBOURS, len(turn) - 1)
    nearest, similarities = [], []
    for start in range(0, len(units), _BLOCK):
        some = slice(start, start + _BLOCK)
        similarity = np.maximum.reduceat((vectors[some] @ others).toarray(), starts, axis=1)
        similarity[np.arange(len(similarity)), turn[units[some]]] = -1
        best = np.argpartition(-similarity, count - 1)[:, :count]
        nearest.append(best)
        similarities.append(np.take_along_axis(similarity, best, axis=1))
    best, similarity = np.vstack(nearest), np.vstack(similarities)
    ranks = np.argsort(-similarity)
    return np.argsort(turn)[np.take_along_axis(best, ranks, axis=1)], np.take_along_axis(
        similarity, ranks, axis=1
    )
