import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import HDBSCAN, AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from pattern_examiner import Features, cluster
from pattern_examiner.clustering import CLUSTERERS
from pattern_examiner.clustering.eigenmap import eigenmap


def with_copies(count):
    """Shapeless points, a few of them repeated: a method that ignores copies cuts them otherwise."""
    points = np.random.default_rng(0).normal(size=(count, 4)).astype(np.float32)
    return np.vstack([points, np.repeat(points[:5], 20, axis=0)])


@pytest.mark.parametrize("linkage", ["ward", "average", "complete", "single"])
def test_agglomerative_equals_scikit_learns(linkage):
    points = with_copies(100)
    ours = cluster(
        Features.from_vectors(points), 7, method="agglomerative", linkage=linkage, distance="euclidean"
    )
    assert adjusted_rand_score(ours, AgglomerativeClustering(7, linkage=linkage).fit_predict(points)) == 1


@pytest.mark.parametrize("distance", ["angular", "cosine"])
def test_ward_on_angles_is_ward_on_unit_vectors(distance):
    points = with_copies(100)
    ours = cluster(Features.from_vectors(points, distance), 7, method="agglomerative")
    assert adjusted_rand_score(ours, AgglomerativeClustering(7).fit_predict(normalize(points))) == 1


def test_tied_distances_still_give_k_clusters():
    assert cluster(Features.from_vectors(np.eye(9)), 4, method="agglomerative", linkage="single").max() == 3


def test_hdbscan_agrees_with_scikit_learns():
    points, _ = make_blobs([80, 60, 40], centers=[[0, 0], [9, 0], [0, 9]], cluster_std=0.5, random_state=0)
    points = np.vstack([points, [[40, 40], [-40, 30], [30, -40]]])
    partition = CLUSTERERS.create("hdbscan").partition(Features.from_vectors(points, "euclidean"), 0)
    peer = HDBSCAN(15, min_samples=6, copy=True).fit_predict(points)  # it counts a point among its neighbours
    assert adjusted_rand_score(partition.clusters, peer) == 1
    assert partition.leftovers == {3: "noise"}


def test_hdbscan_counts_copies_and_gives_surplus_clusters_to_the_noise():
    features = Features.from_vectors(np.repeat(np.eye(4), [90, 60, 25, 20], axis=0))
    assert np.bincount(cluster(features, method="hdbscan")).tolist() == [90, 60, 25, 20]
    partition = CLUSTERERS.create("hdbscan", {"k": 3}).partition(features, 0)
    assert (np.bincount(partition.clusters).tolist(), partition.leftovers) == ([90, 60, 45], {2: "noise"})


def test_kmeans_weighs_copies_as_scikit_learn_does():
    points = np.array([[0]] * 100 + [[4]] * 100 + [[10]], dtype=float)
    ours = cluster(Features.from_vectors(points, "euclidean"), 2, method="kmeans")
    assert adjusted_rand_score(ours, KMeans(2, n_init=5, random_state=0).fit_predict(points)) == 1
    assert ours[-1] == ours[-2]  # without the copies, 10 would stand alone


@pytest.mark.parametrize("sizes", [{}, {"exact_up_to": 0, "landmarks": 150}], ids=["exact", "landmarks"])
def test_spectral_separates_rings_as_scikit_learn_does(sizes):
    points, rings = make_circles(400, factor=0.3, noise=0.03, random_state=0)
    features = Features.from_vectors(points, "euclidean")
    ours = cluster(features, 2, method="spectral", gamma=150, diffusion=False, **sizes)
    peer = SpectralClustering(2, gamma=30, random_state=0).fit_predict(points)
    assert adjusted_rand_score(ours, peer) == adjusted_rand_score(ours, rings) == 1


@pytest.mark.parametrize("diffusion", [False, True])
@pytest.mark.parametrize("columns", [60, 40], ids=["exact", "landmarks"])
def test_coordinates_are_the_eigenvectors_of_the_graph_with_every_copy(columns, diffusion):
    random = np.random.default_rng(0)
    points, counts = random.uniform(size=(60, 2)), random.integers(1, 6, size=60)
    similarities = np.exp(-cdist(points, points, "sqeuclidean") * 2).astype(np.float32)
    copies = np.repeat(np.arange(60), counts)
    graph = similarities[np.ix_(copies, copies)].astype(float)
    values, vectors = np.linalg.eigh(graph / np.sqrt(np.outer(graph.sum(axis=1), graph.sum(axis=1))))
    values[-1] = 0.2 * values[-2]
    expected = normalize((vectors * values)[:, -4:] if diffusion else vectors[:, -3:])

    known = similarities[:, :columns]
    ours = normalize(known @ eigenmap(known, counts, 3, diffusion))[copies]
    assert ours @ ours.T == pytest.approx(expected @ expected.T, abs=0.01)  # whatever each vector's sign
