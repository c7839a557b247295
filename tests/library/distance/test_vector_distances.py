from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from pattern_examiner import Features
from pattern_examiner.distance import DISTANCES

NAMES = ["angular", "cosine", "euclidean"]


def all_pairs(name, features):
    return DISTANCES.create(name).between(features, features.rows, features.rows)


def cloud(count=30):
    return np.random.default_rng(0).normal(size=(count, 5))


@pytest.mark.parametrize(
    ("name", "expected"),
    [("angular", [0, 0.25, 0.5, 1]), ("cosine", [0, (1 - 0.5**0.5) / 2, 0.5, 1])],
)
def test_known_angles(name, expected):
    features = Features.from_vectors([[1, 0], [3, 3], [0, 2], [-1, 0]])
    assert all_pairs(name, features)[0] == pytest.approx(expected, abs=1e-6)


def test_distances_equal_scipys():
    vectors = cloud()
    features, cosine = Features.from_vectors(vectors), cdist(vectors, vectors, "cosine")
    width = 2 * np.linalg.norm(vectors - vectors.mean(axis=0), axis=1).max()
    assert all_pairs("cosine", features) == pytest.approx(cosine / 2, abs=1e-6)
    assert all_pairs("angular", features) == pytest.approx(np.arccos(1 - cosine) / np.pi, abs=1e-5)
    assert all_pairs("euclidean", features) == pytest.approx(cdist(vectors, vectors) / width, abs=1e-6)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("vectors", [[[0, 0], [1, 0], [-1, 0], [1e6, 1e-6]], [[0, 0]], [[2, 1], [2, 1]]])
def test_distances_lie_in_the_unit_range_and_are_zero_to_oneself(name, vectors):
    matrix = all_pairs(name, Features.from_vectors(vectors))
    assert matrix.dtype == np.float32
    assert ((matrix >= 0) & (matrix <= 1)).all()
    assert not matrix.diagonal().any()


@pytest.mark.parametrize("name", NAMES)
def test_the_scale_does_not_depend_on_the_block(name):
    features = Features.from_vectors(cloud())
    block = DISTANCES.create(name).between(features, features.rows[3:5], features.rows[10:13])
    assert block == pytest.approx(all_pairs(name, features)[3:5, 10:13], abs=1e-6)


@pytest.mark.parametrize("name", NAMES)
def test_sparse_vectors_give_the_same_distances(name):
    features = Features.from_vectors(cloud().clip(0))
    thin = replace(features, vectors=sparse.csr_array(features.vectors))
    assert all_pairs(name, thin) == pytest.approx(all_pairs(name, features), abs=1e-3)


@pytest.mark.parametrize("name", NAMES)
def test_straight_lines_are_those_between_the_points(name):
    features, distance = Features.from_vectors(cloud()), DISTANCES.create(name)
    points = distance.points(features.vectors[features.rows])
    lines, expected = distance.straight(all_pairs(name, features)), cdist(points, points)
    assert lines / lines.max() == pytest.approx(expected / expected.max(), abs=1e-5)


def test_the_nearest_candidate_is_found_across_strips():
    features = Features.from_vectors(cloud(9000))
    rows, candidates = np.arange(9000), np.arange(0, 9000, 500)
    expected = cdist(features.vectors, features.vectors[candidates]).argmin(axis=1)
    assert (DISTANCES.create("euclidean").nearest(features, rows, candidates) == expected).all()
