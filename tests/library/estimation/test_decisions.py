import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from pattern_examiner import InputError
from pattern_examiner.estimation import Agreement, Stratum, agreement, decide, estimate_stratified
from pattern_examiner.estimation.intervals import wilson


def test_the_threshold_must_be_exceeded():
    assert [decide(ok, 10) for ok in (2, 3, 7, 8)] == ["nok", "mixed", "mixed", "ok"]
    assert {decide(3, 4), decide(1, 4), decide(0, 0), decide(29, 50, 0.58), decide(3, 10, 0.7)} == {"mixed"}
    with pytest.raises(InputError, match="threshold"):
        decide(1, 2, 0.3)


def test_clusters_weigh_by_size_and_are_not_pulled_to_a_half():
    assert estimate_stratified([Stratum(900, 10, 10), Stratum(100, 0, 10)]).precision == pytest.approx(0.9)


def test_one_large_cluster_gives_wilsons_interval():
    estimate = estimate_stratified([Stratum(10**9, 30, 41)])
    assert (estimate.low, estimate.high) == pytest.approx(wilson(30 / 41, 40), abs=1e-4)


def test_a_cluster_with_no_sample_may_be_anything():
    estimate = estimate_stratified([Stratum(10, 8, 10), Stratum(30, 0, 0)])
    assert (estimate.precision, estimate.low, estimate.high) == pytest.approx((0.8, 0.2, 0.95))
    assert not estimate.done


@pytest.mark.parametrize("strata", [[], [Stratum(5, 3, 6)], [Stratum(5, 3, 2)]])
def test_impossible_strata_are_refused(strata):
    with pytest.raises(InputError):
        estimate_stratified(strata)


@pytest.mark.parametrize(
    ("sizes", "shares"),
    [
        ([5000] + [100] * 9, [0.85] + [0.2] * 9),
        ([200] * 20, [0.9] * 20),
        ([200] * 20, [0.99] * 20),
        ([20 * 2**k for k in range(8)], [0, 1, 0.5, 0.1, 1, 0.7, 0.05, 0.95]),
    ],
)
def test_stratified_coverage(sizes, shares):
    rng, good = np.random.default_rng(0), np.round(np.multiply(sizes, shares)).astype(int)
    samples = rng.hypergeometric(good, sizes - good, 10, size=(400, len(sizes)))
    estimates = [
        estimate_stratified([Stratum(n, k, 10) for n, k in zip(sizes, ok, strict=True)]) for ok in samples
    ]
    assert np.mean([e.low <= good.sum() / sum(sizes) <= e.high for e in estimates]) >= 0.93


def test_kappa_equals_scikit_learns():
    first, second = [0, 0, 1, 1, 1, 2, 1, 0], [0, 1, 1, 1, 2, 2, 1, 0]
    answer = [False, True, None]
    result = agreement([(answer[a], answer[b]) for a, b in zip(first, second, strict=True)])
    assert (result.count, result.share) == (8, 0.75)
    assert result.kappa == pytest.approx(cohen_kappa_score(first, second))


def test_kappa_needs_two_kinds_of_answer():
    assert agreement([(True, True)] * 3) == Agreement(3, 1.0, None)
    assert agreement([]) == Agreement(0, 0.0, None)
