import numpy as np
import pytest

from pattern_examiner import InputError
from pattern_examiner.client import method
from pattern_examiner.v1.clusterer_pb2 import ClusterVectorsRequest, ComputeDistancesRequest
from pattern_examiner.v1.common_pb2 import Matrix
from pattern_examiner.v1.estimator_pb2 import EstimateBernoulliRequest, EstimateStratifiedRequest


def test_the_thesis_worked_example(client):
    estimate = client.compute.EstimateBernoulli(EstimateBernoulliRequest(ok=6, total=10))
    assert (estimate.precision, estimate.low, estimate.high) == pytest.approx((0.583, 0.308, 0.833), abs=5e-4)


def test_strata_are_weighted_by_size(client):
    strata = [{"size": 900, "ok": 10, "total": 10}, {"size": 100, "ok": 0, "total": 10}]
    assert client.compute.EstimateStratified(
        EstimateStratifiedRequest(strata=strata)
    ).precision == pytest.approx(0.9)


def test_angular_distances(client):
    vectors = Matrix(columns=2, values=[1, 0, 0, 2, -1, 0, 1, 0])
    distances = client.compute.ComputeDistances(ComputeDistancesRequest(vectors=vectors))
    assert distances.values[:4] == pytest.approx([0, 0.5, 1, 0], abs=1e-3)


def test_11000_vectors_of_100_floats_pass_through_grpc(client):
    truth = np.arange(11_000) % 3
    vectors = np.eye(100)[truth] + np.random.default_rng(0).normal(0, 0.02, (11_000, 100))
    request = ClusterVectorsRequest(
        vectors=Matrix(columns=100, values=vectors.ravel()), method=method("kmeans", k=3)
    )
    clusters = client.compute.ClusterVectors(request).clusters
    assert len(set(zip(truth, clusters, strict=True))) == len(set(clusters)) == 3


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        (Matrix(columns=2, values=[1, 2, 3]), "whole rows"),
        (Matrix(), "whole rows"),
        (Matrix(columns=1, values=[1, float("nan")]), "finite"),
        (Matrix(columns=1, values=range(2001)), "at most 2,000 rows"),
    ],
)
def test_bad_vectors_are_refused(client, vectors, message):
    with pytest.raises(InputError, match=message):
        client.compute.ComputeDistances(ComputeDistancesRequest(vectors=vectors))


def test_json_gives_the_same_answers_and_the_same_errors(server):
    good = server.post("ComputeService/EstimateBernoulli", {"ok": 6, "total": 10})
    bad = server.post("ComputeService/EstimateBernoulli", {"ok": 11, "total": 10})
    misspelt = server.post("ComputeService/EstimateBernoulli", {"okay": 6, "total": 10})

    assert good.json()["precision"] == pytest.approx(7 / 12)
    assert (bad.status_code, bad.json()["code"]) == (400, "invalid_argument")
    assert "11 of 10" in bad.json()["message"]
    assert misspelt.status_code == 400
    assert "okay" in misspelt.json()["message"]
