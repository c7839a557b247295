"""Do the matches fall into the audited clusters in the same proportions?"""

import numpy as np
from scipy import sparse

from pattern_examiner.drift.pool import Pool
from pattern_examiner.drift.signal import Signal, excess_signal
from pattern_examiner.features import Dense, Indices

LEAST_EXCESS = 0.05
_FOLDS = 10


def compare_clusters(pool: Pool, clusters: Indices) -> tuple[Signal, Dense]:
    """The total variation distance between the sides, and their shares by cluster, of shape (k, 2)."""
    k = int(clusters.max()) + 1
    nearest = _nearest_clusters(pool, clusters[pool.audited], k)
    counts = sparse.csr_array((np.ones(len(nearest)), (nearest, pool.units)), shape=(k, len(pool.is_new)))
    old, fresh = counts @ ~pool.is_new, counts @ pool.is_new
    before, after = old / old.sum(axis=0), fresh / fresh.sum(axis=0)
    distances = np.abs(after - before).sum(axis=0) / 2
    signal = excess_signal(distances, pool.is_new[:, 0], LEAST_EXCESS)
    return signal, np.column_stack([before[:, 0], after[:, 0]])


def _nearest_clusters(pool: Pool, own: Indices, k: int) -> Indices:
    """For each match of either side, the cluster whose mean wording is nearest by cosine.

    A match is measured against means that its own document had no part in, as a fresh one would be.
    """
    from sklearn.preprocessing import normalize

    folds = pool.texts % _FOLDS
    nearest = np.empty(len(folds), dtype=int)
    for fold in range(_FOLDS):
        others = np.flatnonzero(folds[: len(own)] != fold)
        members = sparse.csr_array((np.ones(len(others)), (own[others], others)), shape=(k, len(folds)))
        means = normalize(members @ pool.vectors)
        nearest[folds == fold] = (pool.vectors[folds == fold] @ means.T).toarray().argmax(axis=1)
    return nearest
