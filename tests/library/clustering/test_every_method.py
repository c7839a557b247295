from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from pattern_examiner import Features, InputError, cluster
from pattern_examiner.clustering import CLUSTERERS

WAYS = {
    "exact spectral": ("spectral", {}),
    "landmark spectral": ("spectral", {"exact_up_to": 0, "landmarks": 40}),
    "the thesis's spectral": ("spectral", {"similarity": "linear", "diffusion": False}),
    "kmeans": ("kmeans", {}),
    "ward": ("agglomerative", {}),
    "average": ("agglomerative", {"linkage": "average"}),
    "hdbscan": ("hdbscan", {}),
}


@pytest.fixture(params=WAYS.values(), ids=WAYS)
def method(request):
    name, parameters = request.param
    return lambda k, **more: CLUSTERERS.create(name, {"k": k, **parameters, **more})


def islands(*sizes):
    """Tight groups at right angles to each other, and each vector's group."""
    truth = np.repeat(np.arange(len(sizes)), sizes)
    return np.eye(len(sizes), 20)[truth] + np.random.default_rng(0).normal(0, 0.02, (len(truth), 20)), truth


@pytest.mark.parametrize("distance", ["angular", "cosine", "euclidean"])
def test_islands_are_found_and_numbered_by_falling_size(method, distance):
    vectors, truth = islands(30, 60, 45)
    partition = method(3).partition(Features.from_vectors(vectors, distance), seed=0)
    assert partition.clusters.tolist() == np.array([2, 0, 1])[truth].tolist()
    assert (partition.leftovers, partition.caveat) == ({}, "")


def test_sparse_vectors_are_clustered(method):
    vectors, truth = islands(60, 45, 30)
    features = Features.from_vectors(vectors)
    features = replace(features, vectors=sparse.csr_array(features.vectors))
    assert method(3).partition(features, seed=0).clusters.tolist() == truth.tolist()


def test_a_sample_is_fitted_and_the_rest_assigned(method):
    vectors, truth = islands(900, 700, 500)
    partition = method(3, sample_size=150).partition(Features.from_vectors(vectors), seed=0)
    assert partition.clusters.tolist() == truth.tolist()
    assert "sample of 150 matches, and the other 1,950" in partition.caveat


def test_copies_of_a_template_share_a_cluster_and_all_count(method):
    clusters = method(40).partition(Features.from_vectors(np.eye(6)[[0] * 300 + [1, 2, 3, 4, 5]]), 0).clusters
    assert clusters[:300].tolist() == [0] * 300
    assert clusters.max() <= 5


def test_one_offs_are_not_left_outside(method):
    vectors = np.vstack([islands(50, 50)[0], np.random.default_rng(1).normal(size=(40, 20))])
    sizes = np.bincount(method(5).partition(Features.from_vectors(vectors), 0).clusters)
    assert sizes.sum() == 140
    assert 2 <= len(sizes) <= 5
    assert sizes.tolist() == sorted(sizes, reverse=True)
    assert sizes.min() > 0


@pytest.mark.parametrize("count", [1, 2, 7])
def test_few_matches_give_fewer_clusters(method, count):
    clusters = method(40).partition(Features.from_vectors(np.eye(count)), 0).clusters
    assert len(clusters) == count
    assert set(clusters) == set(range(clusters.max() + 1))


def test_no_matches_is_a_clear_error(method):
    with pytest.raises(InputError, match="no matches to cluster"):
        method(40).partition(Features.from_vectors([[1]]).take(np.array([], dtype=int)), 0)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "vectors",
    [[[1, 0], [-1, 0]] * 20, [[1, 1]] * 20, [[1, 0], [2, 0], [3, 0]], [[0, 0], [1, 0], [0, 1]]],
    ids=["opposite", "identical", "parallel", "zero"],
)
def test_degenerate_vectors_give_a_partition(method, vectors):
    clusters = method(2).partition(Features.from_vectors(vectors), 0).clusters
    assert len(clusters) == len(vectors)
    assert set(clusters) in ({0}, {0, 1})


def test_more_islands_than_k_stay_whole(method):
    vectors, truth = islands(*[20] * 8)
    clusters = method(3).partition(Features.from_vectors(vectors), 0).clusters
    assert set(clusters) == {0, 1, 2}
    assert len(set(zip(truth, clusters, strict=True))) == 8


def test_unusable_contexts_take_one_of_the_k_clusters(method):
    vectors, truth = islands(60, 45, 30)
    features = Features.from_vectors(vectors)
    features.usable[features.rows[truth == 1]] = False
    partition = method(3).partition(features, 0)
    assert partition.clusters.tolist() == truth.tolist()
    assert partition.leftovers == {1: "unusable"}
    assert not method(1).partition(features, 0).clusters.any()
    assert method(3).partition(features.take(np.flatnonzero(truth == 1)), 0).leftovers == {0: "unusable"}


def test_a_seed_repeats_and_a_stored_matrix_changes_nothing(method):
    features, chosen = Features.from_vectors(np.random.default_rng(0).normal(size=(200, 3))), method(6)
    plan = chosen.plan(len(features), features.distance, seed=5)
    matrix = plan and plan.compute(features)
    if plan:
        matrix.flags.writeable = False  # as a memory-mapped one is
    assert np.array_equal(
        chosen.partition(features, 5).clusters, chosen.partition(features, 5, matrix).clusters
    )


def test_progress_only_rises(method):
    shares = []
    features = Features.from_vectors(islands(1500, 600)[0])
    method(2, sample_size=100).partition(features, 0, progress=lambda done, stage: shares.append(done))
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_cluster_can_be_clustered_again():
    vectors, truth = islands(40, 30, 20, 10)
    vectors[:, 10] += np.where(truth < 2, 3, -3)
    features = Features.from_vectors(vectors)
    members = np.flatnonzero(cluster(features, k=2) == 1)
    assert set(truth[members]) == {2, 3}
    assert adjusted_rand_score(truth[members], cluster(features.take(members), k=2)) == 1
