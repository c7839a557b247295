"""Do the matches fall into the audited clusters in the same proportions?"""

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import normalize

from pattern_examiner.drift.batch import Batch
from pattern_examiner.drift.signal import Signal, excess_signal
from pattern_examiner.drift.units import Pool, draw_pool
from pattern_examiner.features import Dense, Indices, Vectors

SAMPLE = 10_000
LEAST_EXCESS = 0.05


def compare_clusters(
    audited: Batch, clusters: Indices, new: Batch, random: np.random.Generator
) -> tuple[Signal, Dense]:
    """The total variation distance between the sides, and their shares by cluster, of shape (k, 2)."""
    pool = draw_pool(audited, new, (SAMPLE, SAMPLE), random)
    nearest = _nearest_clusters(audited, clusters, new, pool)
    counts = sparse.csr_array(
        (np.ones(len(nearest)), (nearest, pool.units)), shape=(clusters.max() + 1, len(pool.is_new))
    )
    fresh = counts @ pool.is_new
    old = counts.sum(axis=1)[:, None] - fresh
    before, after = old / old.sum(axis=0), fresh / fresh.sum(axis=0)
    distances = np.abs(after - before).sum(axis=0) / 2
    return excess_signal(distances, LEAST_EXCESS), np.column_stack([before[:, 0], after[:, 0]])


def _nearest_clusters(audited: Batch, clusters: Indices, new: Batch, pool: Pool) -> Indices:
    """The cluster whose mean is nearest, for each match of the pool."""
    old, fresh, own = _points(audited, pool.audited), _points(new, pool.new), clusters[pool.audited]
    sizes, each = np.bincount(own), np.arange(len(own))
    means = sparse.csr_array((1 / sizes[own], (own, each))) @ old
    to_old, to_fresh = euclidean_distances(old, means), euclidean_distances(fresh, means)
    # No new match has pulled a mean towards itself, so an audited one is left out of its own cluster's.
    to_old[each, own] = np.where(
        sizes[own] > 1, to_old[each, own] * sizes[own] / np.maximum(sizes[own] - 1, 1), np.inf
    )
    return np.where(sizes > 0, np.vstack([to_old, to_fresh]), np.inf).argmin(axis=1)


def _points(batch: Batch, indices: Indices) -> Vectors:
    vectors = batch.features.vectors[batch.features.rows[indices]]
    return vectors if batch.features.distance == "euclidean" else normalize(vectors)
