import numpy as np
import pytest
from gensim.models import KeyedVectors

from pattern_examiner import InputError
from pattern_examiner.words import WORD_CLUSTERERS, nearest_words

DEGREES = {"pain": 0, "aspirin": 90, "ache": 10, "ibuprofen": 100, "analgesic": 50, "monday": 220}
WORDS = list(DEGREES)
VECTORS = np.array([[np.cos(angle), np.sin(angle)] for angle in np.radians(list(DEGREES.values()))])


def group(name, words=WORDS, vectors=VECTORS, **parameters):
    clusters = WORD_CLUSTERERS.create(name, parameters).group(words, vectors, seed=0)
    return [[word for word, _ in cluster.words] for cluster in clusters]


def test_nearest_words_equal_gensims():
    words, vectors = [f"w{number}" for number in range(100)], np.random.default_rng(0).normal(size=(100, 8))
    model = KeyedVectors(8)
    model.add_vectors(words, vectors)
    expected = [(word, pytest.approx(score, abs=1e-6)) for word, score in model.most_similar("w7", topn=5)]
    assert nearest_words(words, vectors, "W7", 5) == expected


def test_euclidean_similarity_is_one_over_one_plus_the_distance():
    found = nearest_words(["a", "b", "c"], np.array([[0.0, 0], [3, 4], [1, 0]]), "a", 9, "euclidean")
    assert found == [("c", pytest.approx(1 / 2)), ("b", pytest.approx(1 / 6))]


def test_an_unknown_word_is_refused_without_being_quoted():
    with pytest.raises(InputError, match="The word is not among the model's 6 words"):
        nearest_words(WORDS, VECTORS, "Tamm", 3)
    with pytest.raises(InputError, match="Centroid 2 is not among") as caught:
        group("threshold", centroids="pain, Tamm")
    assert "Tamm" not in str(caught.value)


def test_frequent_words_become_centroids_and_a_word_joins_the_most_similar():
    assert group("threshold") == [["aspirin", "ibuprofen", "analgesic"], ["pain", "ache"]]
    largest = WORD_CLUSTERERS.create("threshold").group(WORDS, VECTORS, seed=0)[0]
    assert largest.centroid == "aspirin"
    assert [score for _, score in largest.words] == pytest.approx(np.cos(np.radians([0, 10, 40])))


def test_the_threshold_follows_the_similarity_unless_given():
    tight = [["pain", "ache"], ["aspirin", "ibuprofen"]]
    assert group("threshold", similarity="euclidean") == tight  # 0.75 is a distance of 1/3, or 19 degrees
    assert group("threshold", threshold=0.9) == tight
    assert group("threshold", threshold=0)[0][0] == "pain"


def test_the_users_centroids_take_part_however_rare():
    assert group("threshold", centroids="ibuprofen, monday,", vocabulary=3) == [
        ["ibuprofen", "aspirin"],
        ["monday"],
    ]
    assert group("threshold", vocabulary=3) == [["pain", "ache"]]


def test_consensus_finds_the_middle_of_a_cluster_that_a_frequent_edge_word_cuts():
    angles = np.radians([0, 80, *range(25, 60, 5), 220])
    words, vectors = (
        [f"{a:.0f}" for a in np.degrees(angles)],
        np.column_stack([np.cos(angles), np.sin(angles)]),
    )
    assert len(group("threshold", words, vectors)) == 2
    (agreed,) = group("consensus", words, vectors, runs=9)
    assert agreed[0] == "40"
    assert set(agreed) == set(words[:-1])


@pytest.mark.parametrize("name", ["threshold", "consensus"])
def test_clusters_are_disjoint_and_within_the_threshold(name):
    words, vectors = [str(number) for number in range(1200)], np.random.default_rng(0).normal(size=(1200, 12))
    clusters = WORD_CLUSTERERS.create(name).group(words, vectors, seed=0)
    members = [member for cluster in clusters for member in cluster.words]
    assert len({word for word, _ in members}) == len(members) > 600
    assert min(score for _, score in members) >= 0.5


@pytest.mark.parametrize("name", ["threshold", "consensus"])
@pytest.mark.parametrize("count", [0, 1, 4])
def test_unrelated_words_give_no_cluster(name, count):
    assert group(name, WORDS[:count], np.eye(count)) == []
