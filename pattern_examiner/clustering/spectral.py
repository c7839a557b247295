"""Spectral clustering (Ng, Jordan and Weiss 2001), with Nyström's landmarks when large."""

from typing import Literal

import numpy as np
from pydantic import Field

from pattern_examiner.clustering.base import Fit
from pattern_examiner.clustering.kmeans import fit_means
from pattern_examiner.clustering.pairwise import PairwiseClusterer
from pattern_examiner.distance.base import Matrix
from pattern_examiner.distance.plan import MatrixPlan
from pattern_examiner.features import Dense, Features, Indices
from pattern_examiner.progress import Progress

_NEGLIGIBLE = 1e-6
"""An eigenvalue under this share of the largest is rounding noise of 32-bit distances."""


class Spectral(PairwiseClusterer):
    """Cuts the graph of similar contexts where it is thinnest. Gives clusters of even size."""

    name = "spectral"

    similarity: Literal["linear", "rbf"] = "linear"
    """How a distance d becomes a similarity: 1 − d (linear), or exp(−γd²) (rbf)."""
    gamma: float | None = Field(default=None, gt=0)
    """The γ of rbf. More makes only near contexts similar. Left out, it is set from the distances."""
    exact_up_to: int = Field(default=2000, ge=0)
    """The most matches for which every pair is compared. Above it, landmarks are used."""
    landmarks: int = Field(default=600, ge=2, le=4000)
    """How many random contexts each match is compared with, when there are too many for every pair."""
    sample_size: int = Field(default=30_000, ge=2)
    """The most matches to fit on, when landmarks are used."""

    def shape(self, match_count: int) -> tuple[int, int]:
        if match_count <= self.exact_up_to:
            return match_count, match_count
        return self.sample_size, self.landmarks

    def fit_matrix(self, features: Features, k: int, seed: int, plan: MatrixPlan, matrix: Matrix) -> Fit:
        from sklearn.preprocessing import normalize

        sample = plan.sample(features)
        gamma = self.gamma or 1 / (float(np.square(matrix).mean()) or 1)

        def similar(distances: Matrix) -> Dense:
            return 1 - distances if self.similarity == "linear" else np.exp(-gamma * np.square(distances))

        similarities = similar(matrix)
        solve = exact_projection if len(matrix) == matrix.shape[1] else landmark_projection
        projection = solve(similarities, sample.counts, k).astype(np.float32)
        model = fit_means(normalize(similarities @ projection), sample.counts, k, seed)

        def assign(rows: Indices, progress: Progress) -> Indices:
            strips = plan.distance.strips(features, rows, sample.rows[: plan.columns], progress)
            return np.concatenate([model.predict(normalize(similar(s) @ projection)) for _, s in strips])

        return Fit(sample, model.labels_, assign)


def exact_projection(similarities: Dense, weights: Indices, k: int) -> Dense:
    scale = np.sqrt(weights / (similarities @ weights)).astype(np.float32)[:, None]
    values, vectors = _leading(scale * similarities * scale.T, k)
    return scale * vectors / values


def landmark_projection(similarities: Dense, weights: Indices, k: int) -> Dense:
    landmarks = similarities.shape[1]
    values, vectors = _leading(similarities[:landmarks].astype(np.float64), landmarks)
    whiten = (vectors / np.sqrt(values)).astype(np.float32)
    factor = similarities @ whiten
    mass = weights.astype(np.float32)
    degrees = np.maximum(factor @ (mass @ factor), mass)
    factor *= np.sqrt(mass / degrees)[:, None]
    values, vectors = _leading(factor.T @ factor, k)
    return whiten @ vectors / np.sqrt(values)


def _leading(symmetric: Dense, count: int) -> tuple[Dense, Dense]:
    from scipy.linalg import eigh

    size = len(symmetric)
    values, vectors = eigh(symmetric, subset_by_index=(max(0, size - count), size - 1))
    kept = values > _NEGLIGIBLE * values[-1]
    return values[kept], vectors[:, kept]
