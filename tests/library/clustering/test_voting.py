import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from pattern_examiner import InputError
from pattern_examiner.clustering import consensus


def test_each_clusterings_own_mistake_is_outvoted():
    clusterings = [[0, 0, 0, 1, 1, 1, 1], [5, 7, 7, 7, 5, 5, 5], [1, 1, 1, 1, -1, -1, 1]]
    assert consensus(clusterings, 2, seed=0).tolist() == [0, 0, 0, 0, 1, 1, 1]


def test_noisy_clusterings_give_back_the_truth():
    random = np.random.default_rng(0)
    truth = random.integers(8, size=5000)
    noisy = [np.where(random.random(5000) < 0.25, random.integers(8, size=5000), truth) for _ in range(7)]
    noisy = [random.permutation(8)[clustering] for clustering in noisy]
    assert max(adjusted_rand_score(truth, clustering) for clustering in noisy) < 0.6
    assert adjusted_rand_score(truth, consensus(noisy, 8, seed=0)) > 0.97


def test_no_item_is_nearer_to_another_clusters_majority():
    random = np.random.default_rng(1)
    ballots = random.choice(3, size=(999, 5), p=[0.5, 0.3, 0.2])
    clusters = consensus(list(ballots.T), 4, seed=0)
    centres = np.array([[np.bincount(v).argmax() for v in ballots[clusters == c].T] for c in range(4)])
    differences = (ballots[:, None] != centres).sum(axis=2)
    assert (differences[np.arange(999), clusters] == differences.min(axis=1)).all()


def test_k_is_a_ceiling():
    halves, alternate = [0, 0, 0, 0, 1, 1, 1, 1], [0, 1] * 4
    assert consensus([halves, halves], 40, seed=0).tolist() == halves
    assert consensus([halves, alternate], 40, seed=0).tolist() == [0, 1, 0, 1, 2, 3, 2, 3]
    assert consensus([halves, alternate], 1, seed=0).tolist() == [0] * 8


@pytest.mark.parametrize(("clusterings", "k"), [([], 2), ([[]], 2), ([[0, 1], [0]], 2), ([[0, 1]], 0)])
def test_bad_input_is_refused(clusterings, k):
    with pytest.raises(InputError, match="at least"):
        consensus(clusterings, k, seed=0)
