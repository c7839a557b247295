from dataclasses import astuple

import numpy as np
import pytest
from scipy.stats import hypergeom

from pattern_examiner import InputError
from pattern_examiner.experiments import score_clustering


def labelled(*counts):
    """Clusters and answers from each cluster's numbers of OK and NOK matches."""
    clusters = np.repeat(np.arange(len(counts)), [sum(pair) for pair in counts])
    return clusters, np.concatenate([np.repeat([True, False], pair) for pair in counts])


def one_user(clusters, truth, random, sample_size, threshold):
    """The thesis's steps, taken literally. Rows are OK and NOK; columns are OK, mixed and NOK."""
    confusion = np.zeros((2, 3))
    for cluster in set(clusters):
        members = truth[clusters == cluster]
        sample = random.permutation(members)[:sample_size]
        call = 0 if sample.mean() > threshold else 2 if sample.mean() < 1 - threshold else 1
        confusion[:, call] += members.sum(), (~members).sum()
    return confusion


def test_a_worked_example_with_clusters_that_are_labelled_whole():
    score = score_clustering(*labelled((9, 1), (3, 1), (1, 5)))
    assert (astuple(score.true_ok), astuple(score.true_nok)) == ((9, 3, 1), (1, 1, 5))
    assert (score.accuracy, score.precision, score.recall) == (14 / 20, 9 / 10, 9 / 13)
    assert score.mixed_fraction == 4 / 20


@pytest.mark.parametrize(("sample_size", "threshold"), [(10, 0.75), (4, 0.5)])
def test_the_matrix_is_the_mean_of_a_literal_simulation(sample_size, threshold):
    clusters, truth = labelled((50, 10), (12, 18), (3, 17), (2, 1))
    random = np.random.default_rng(0)
    users = np.array([one_user(clusters, truth, random, sample_size, threshold) for _ in range(3000)])
    score = score_clustering(clusters, truth, sample_size, threshold)
    error = np.array([astuple(score.true_ok), astuple(score.true_nok)]) - users.mean(axis=0)
    assert (abs(error) <= 4 * users.std(axis=0) / np.sqrt(len(users)) + 0.05).all()


def test_a_large_cluster_agrees_with_scipy():
    score = score_clustering(*labelled((140_000, 60_000)))
    assert score.recall == pytest.approx(hypergeom.sf(7, 200_000, 140_000, 10))
    assert score.baseline == pytest.approx(score.accuracy)
    assert score.baseline_high == pytest.approx(score.accuracy)


def test_the_baseline_is_that_of_shuffled_clusters():
    clusters, truth = labelled((38, 2), (20, 0), (1, 14), (5, 1), (0, 2), (1, 0))
    random = np.random.default_rng(0)

    def expected_accuracy(answers):
        sizes, right = np.bincount(clusters), np.bincount(clusters, answers).astype(int)
        seen = np.minimum(sizes, 10)
        called_ok = hypergeom.sf(np.floor(0.75 * seen), sizes, right, seen)
        called_nok = hypergeom.sf(np.floor(0.75 * seen), sizes, sizes - right, seen)
        return (called_ok @ right + called_nok @ (sizes - right)) / len(answers)

    shuffled = [expected_accuracy(random.permutation(truth)) for _ in range(1000)]
    score = score_clustering(clusters, truth)
    assert score.accuracy == pytest.approx(expected_accuracy(truth))
    assert score.baseline == pytest.approx(np.mean(shuffled), abs=0.008)
    assert score.baseline_high == pytest.approx(np.quantile(shuffled, 0.9), abs=0.015)
    assert score.baseline + 0.03 < score.baseline_high < score.accuracy


def test_undefined_measures_are_none():
    all_wrong = score_clustering(*labelled((0, 30), (0, 1)))
    assert (all_wrong.accuracy, all_wrong.precision, all_wrong.recall) == (1, None, None)
    all_mixed = score_clustering(*labelled((5, 5)))
    assert (all_mixed.precision, all_mixed.recall, all_mixed.mixed_fraction) == (None, 0, 1)


def test_the_numbering_of_clusters_does_not_matter():
    clusters, truth = labelled((30, 5), (4, 20))
    assert score_clustering(7 - 8 * clusters, truth).accuracy == pytest.approx(
        score_clustering(clusters, truth).accuracy
    )


@pytest.mark.parametrize(
    ("clusters", "truth", "options", "message"),
    [
        ([], [], {}, "at least one match"),
        ([0, 1], [True], {}, "2 matches and 1 answers"),
        ([0, 1], ["true", "false"], {}, "True or False"),
        ([0, 1], [True, None], {}, "True or False"),
        ([0], [True], {"sample_size": 0}, "sample_size"),
        ([0], [True], {"threshold": 0.2}, "threshold"),
    ],
)
def test_bad_arguments_are_refused(clusters, truth, options, message):
    with pytest.raises(InputError, match=message):
        score_clustering(clusters, truth, **options)
