import numpy as np
import pytest
from sklearn.metrics import silhouette_score

from pattern_examiner import Features, InputError
from pattern_examiner.clustering import map_2d


def test_clusters_are_islands_in_a_repeatable_sample():
    truth = np.arange(400) % 4
    features = Features.from_vectors(
        np.eye(4, 20)[truth] + np.random.default_rng(0).normal(0, 0.1, (400, 20))
    )
    indices, places = map_2d(features, seed=0, limit=120)
    assert len(set(indices)) == 120
    assert indices.max() > 300
    assert silhouette_score(places, truth[indices]) > 0.7
    assert np.array_equal(map_2d(features, seed=0, limit=120)[1], places)


@pytest.mark.parametrize(
    "vectors", [np.eye(1), np.eye(2), np.eye(7), np.ones((50, 3)), [[1, 0], [2, 0], [3, 0]]]
)
def test_tiny_and_identical_inputs_get_a_place_each(vectors):
    indices, places = map_2d(Features.from_vectors(vectors), seed=0)
    assert indices.tolist() == list(range(len(vectors)))
    assert ((places >= 0) & (places <= 1)).all()
    assert len(np.unique(places, axis=0)) == len(vectors)


def test_an_empty_map_is_refused():
    with pytest.raises(InputError, match="at least one match"):
        map_2d(Features.from_vectors(np.eye(2)), seed=0, limit=0)
