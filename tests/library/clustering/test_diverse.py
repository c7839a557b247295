import numpy as np
from scipy.spatial.distance import cdist

from pattern_examiner import Features
from pattern_examiner.clustering import diverse_sample
from pattern_examiner.distance import DISTANCES

POINTS = np.random.default_rng(0).normal(size=(60, 3))


def test_each_pick_is_the_farthest_from_all_before_it():
    picks = diverse_sample(Features.from_vectors(POINTS), 15, seed=0, distance=DISTANCES.create("euclidean"))
    for step in range(1, 15):
        assert picks[step] == cdist(POINTS, POINTS[picks[:step]]).min(axis=1).argmax()


def test_the_first_pick_is_random_and_a_longer_sample_extends_a_shorter():
    features = Features.from_vectors(POINTS)
    assert len({diverse_sample(features, 1, seed)[0] for seed in range(20)}) > 10
    assert diverse_sample(features, 20, 3)[:8].tolist() == diverse_sample(features, 8, 3).tolist()
    assert diverse_sample(features, 0, 3).tolist() == []


def test_copies_and_unusable_contexts_come_last_and_nothing_comes_twice():
    features = Features.from_vectors([[1, 0]] * 30 + [[1, 1], [2, 2], [-1, 0]])
    features.usable[features.rows[32]] = False
    picks = diverse_sample(features, 100, seed=0)
    assert {30, 31} < set(picks[:3])
    assert 32 not in picks[:3]
    assert sorted(picks) == list(range(33))
