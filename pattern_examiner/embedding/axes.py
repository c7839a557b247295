"""Projecting rows onto their strongest directions."""

from typing import Self

import numpy as np

from pattern_examiner.embedding.storage import Array, Stored
from pattern_examiner.features import Dense, Indices, Vectors


class Axes(Stored):
    """The linear map x -> x · directions − offset."""

    directions: Array
    """Shape (d, dimensions)."""
    offset: Array
    """Shape (dimensions,)."""

    @classmethod
    def singular(cls, rows: Vectors, dimensions: int, seed: int) -> Self:
        """The first right singular vectors (Halko et al. 2011), at most one for each row or column."""
        from sklearn.utils.extmath import randomized_svd

        *_, directions = randomized_svd(rows, min(dimensions, *rows.shape), n_iter=4, random_state=seed)
        directions = np.ascontiguousarray(directions.T, dtype=np.float32)
        return cls(directions=directions, offset=np.zeros(directions.shape[1], np.float32))

    def project(self, rows: Vectors) -> Dense:
        """Shapes: (n, d) -> (n, dimensions)."""
        return rows @ self.directions - self.offset


def sample_rows(count: int, most: int, seed: int) -> Indices:
    """All of `count` rows if they are at most `most`, or else that many at random, in order."""
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])


def unit_rows(rows: Dense) -> Dense:
    """Rows of length 1. A row that is zero but for rounding stays near zero."""
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-4)
