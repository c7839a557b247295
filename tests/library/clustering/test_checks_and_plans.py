import numpy as np
import pytest

from pattern_examiner import Features, InputError, cluster
from pattern_examiner.clustering import CLUSTERERS


@pytest.mark.parametrize(
    ("spec", "distance", "has_bags", "reason"),
    [
        ("agglomerative", "word_movers", True, "Ward linkage .* has no means"),
        ({"name": "agglomerative", "distance": "word_movers"}, "angular", True, "Ward linkage"),
        ("kmeans", "word_movers", True, "has no means. Use the method 'spectral'"),
        ({"name": "spectral", "distance": "word_movers"}, "angular", False, "this recipe keeps none"),
        ({"name": "hdbscan", "sample_size": 70_000}, "angular", False, "70,000 × 70,000 .* 'kmeans'"),
        ({"name": "spectral", "exact_up_to": 200_000}, "angular", False, "fit in memory"),
        ({"name": "spectral", "landmarks": 4000}, "angular", False, "30,000 × 4,000"),
    ],
)
def test_what_cannot_work_is_refused_before_any_work(spec, distance, has_bags, reason):
    with pytest.raises(InputError, match=reason):
        CLUSTERERS.parse(spec).check(200_000, distance, has_bags)


@pytest.mark.parametrize("entry", list(CLUSTERERS))
def test_defaults_fit_any_number_of_matches(entry):
    entry().check(2_000_000, "angular", has_bags=False)
    plan = entry().plan(2_000_000, "angular", seed=0)
    assert plan is None or plan.rows * plan.columns * 4 <= 100e6


@pytest.mark.parametrize(
    ("parameters", "reason"),
    [
        ({"k": 0}, "k: input should be greater than or equal to 1"),
        ({"method": "dbscan"}, "Choose from: spectral"),
        ({"distance": "manhattan"}, "Choose from: angular"),
        ({"similarity": "linear", "gamma": 2}, "gamma belongs to the similarity 'rbf'"),
    ],
)
def test_a_bad_parameter_is_named(parameters, reason):
    with pytest.raises(InputError, match=reason):
        cluster(Features.from_vectors(np.eye(3)), **parameters)


def test_methods_share_one_square_matrix():
    specs = [
        {"name": "spectral", "k": 2, "similarity": "linear"},
        {"name": "spectral", "distance": "angular"},
        {"name": "agglomerative", "linkage": "single"},
        {"name": "hdbscan", "min_samples": 2},
    ]
    plans = {
        CLUSTERERS.parse(s).plan(1500, "angular", seed).model_dump_json() for seed, s in enumerate(specs)
    }
    assert len(plans) == 1


def test_a_matrix_of_another_plan_is_refused():
    with pytest.raises(InputError, match=r"shape \(2, 2\), not \(3, 3\)"):
        CLUSTERERS.create("spectral").partition(Features.from_vectors(np.eye(3)), 0, np.zeros((2, 2)))
