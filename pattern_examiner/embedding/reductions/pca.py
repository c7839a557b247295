"""Principal component analysis."""

import numpy as np
from scipy import sparse

from pattern_examiner.embedding.axes import Axes
from pattern_examiner.embedding.reductions.reduction import Reduction
from pattern_examiner.features import Vectors

_SMALL = 200_000


class Pca(Reduction):
    """Principal component analysis: the directions in which the vectors vary most."""

    name = "pca"

    def fit(self, rows: Vectors, seed: int) -> Axes:
        from sklearn.decomposition import PCA

        centre = rows.mean(axis=0)
        if sparse.issparse(rows) and self.dimensions < min(rows.shape) and np.prod(rows.shape) > _SMALL:
            # Centring would fill a sparse table. ARPACK does without, but cannot find every component.
            components = PCA(self.dimensions, svd_solver="arpack", random_state=seed).fit(rows).components_
        else:
            components = np.linalg.svd(rows - centre, full_matrices=False).Vh[: self.dimensions]
        directions = np.ascontiguousarray(components.T, dtype=np.float32)
        return Axes(directions=directions, offset=(centre @ directions).astype(np.float32))
