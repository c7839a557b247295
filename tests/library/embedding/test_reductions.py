import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.manifold import smacof

from pattern_examiner.embedding import REDUCTIONS

ROWS = np.float32(np.random.default_rng(0).normal(1, [8, 4, 2, 1, 1, 0.5], (80, 6)))


def fit(name, rows, **parameters):
    return REDUCTIONS.create(name, parameters).fit(rows, seed=0)


@pytest.mark.parametrize(("name", "peer"), [("pca", PCA(3)), ("lsi", TruncatedSVD(3, algorithm="arpack"))])
@pytest.mark.parametrize("table", [np.asarray, sparse.csr_array])
def test_later_rows_are_projected_as_scikit_learn_does(name, peer, table):
    found = fit(name, table(ROWS[:60]), dimensions=3).project(table(ROWS[60:]))
    np.testing.assert_allclose(abs(found), abs(peer.fit(ROWS[:60]).transform(ROWS[60:])), atol=1e-3)


def test_pca_of_a_large_sparse_table_equals_that_of_the_dense_one():
    rows = sparse.random_array((1500, 150), density=0.05, dtype=np.float32, rng=0, format="csr")
    found, expected = (fit("pca", table, dimensions=2).project(table) for table in (rows, rows.toarray()))
    np.testing.assert_allclose(abs(found), abs(expected), atol=1e-3)


@pytest.mark.parametrize("reduction", list(REDUCTIONS))
def test_more_dimensions_than_rows_give_fewer(reduction):
    assert fit(reduction.name, ROWS[:4], dimensions=50).project(ROWS).shape == (80, 4)


def test_mds_keeps_the_distances_of_a_flat_cloud_also_for_later_rows():
    flat = ROWS[:, :2] @ ROWS[:2] / 20
    places = fit("mds", flat[:30], dimensions=2, dissimilarity="euclidean").project(flat)
    np.testing.assert_allclose(pdist(places), pdist(flat), atol=1e-3)


def test_mds_of_angles_has_as_little_stress_as_scikit_learns_on_all_rows():
    angles = np.arccos(1 - cdist(ROWS, ROWS, "cosine").clip(0, 2)) / np.pi

    def stress(places):
        return ((squareform(pdist(places)) - angles) ** 2).sum()

    peer, _ = smacof(angles, n_components=2, n_init=4, eps=1e-6, random_state=0)
    assert stress(fit("mds", ROWS[:50], dimensions=2).project(ROWS)) < 1.15 * stress(peer)
