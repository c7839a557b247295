"""Each service and worker as its own process, on real Redis."""

import json
from dataclasses import replace
from uuid import uuid4

import psutil
import pytest
import redis

from pattern_examiner.client import OperationError, method
from pattern_examiner.client.channel import connect
from pattern_examiner.v1 import operations_pb2 as pb
from pattern_examiner.v1.clusterer_pb2 import ComputeDistancesRequest
from pattern_examiner.v1.clusterings_pb2 import CreateClusteringRequest
from pattern_examiner.v1.common_pb2 import STATE_CANCELLED, STATE_QUEUED, STATE_RUNNING, Matrix
from pattern_examiner.v1.embeddings_pb2 import EmbeddingSpec
from pattern_examiner.v1.estimator_pb2 import EstimateBernoulliRequest
from pattern_examiner.v1.estimator_pb2_grpc import EstimatorServiceStub
from pattern_examiner.v1.jobs_pb2 import ClaimJobRequest, EnqueueJobsRequest, FinishJobRequest
from pattern_examiner.v1.jobs_pb2_grpc import LeaseServiceStub, QueueServiceStub
from tests.examples import MATCHES, QUICK, TRUTH, numbered, upload, write_table
from tests.needs import need
from tests.processes import Deployment, eventually

ENDLESS = EmbeddingSpec(
    recipe=method("mean", language="none", words={"name": "skipgram", "epochs": 1000, "dimensions": 1000})
)


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    need("redis-server")
    with Deployment(tmp_path_factory.mktemp("deployment"), lease_seconds=4) as running:
        running.wait_until_ready()
        yield running


@pytest.fixture
def client(deployment):
    return deployment.client


def start(client, embedding=QUICK, matches=MATCHES):
    request = CreateClusteringRequest(
        parent=upload(client, matches).name,
        embedding=embedding,
        method=method("kmeans", k=3),
        request_id=uuid4().hex,
    )
    return client.clusterings.CreateClustering(request).name


def jobs(client, operation):
    return client.operations.ListJobs(pb.ListJobsRequest(parent=operation)).jobs


def wait_for(client, operation, state, attempts):
    eventually(lambda: any((job.state, job.attempts) == (state, attempts) for job in jobs(client, operation)))


def child_of(worker):
    return eventually(lambda: psutil.Process(worker.process.pid).children())[0]


def internal(deployment, name):
    return connect(deployment.settings[name], deployment.settings["service_secret"], timeout=30, patience=5)


def test_the_whole_job(deployment, tmp_path):
    marked = [replace(match, text=match.text + " Quixotitis.") for match in MATCHES]
    with redis.Redis.from_url(deployment.redis_url).monitor() as monitor:
        printed = deployment.cli(
            "simulate", write_table(tmp_path / "m.jsonl", marked), "--labels", 60, "--json"
        )
        redis.Redis.from_url(deployment.redis_url).echo("the end")
        traffic = list(iter(lambda: monitor.next_command()["command"], "ECHO the end"))

    result = json.loads(printed.stdout)
    assert (result["matches"], result["labels"]) == (len(MATCHES), 60)
    assert result["low"] < sum(TRUTH) / len(TRUTH) < result["high"] < result["low"] + 0.3
    for queue in ("embedder", "clusterer"):
        assert any(command.startswith(f"LPUSH {queue}") for command in traffic)
        assert "attempt 1" in deployment.parts[f"{queue}-worker"].log.read_text()
    logs = [part.log.read_text() for part in deployment.parts.values()]
    assert "quixotitis" not in "".join(logs + traffic).lower()


def test_inline_results_are_cached_in_redis_with_an_expiry(deployment, client):
    request, store = (
        ComputeDistancesRequest(vectors=Matrix(columns=1, values=[1, -1])),
        redis.Redis.from_url(deployment.redis_url),
    )
    assert list(client.compute.ComputeDistances(request).values) == [0, 1, 1, 0]
    [key] = store.keys("cache:ComputeDistancesRequest:*")
    assert all(store.ttl(one) > 0 for one in store.keys("cache:*"))

    store.set(key, Matrix(columns=1, values=[7]).SerializeToString(), ex=60)

    assert list(client.compute.ComputeDistances(request).values) == [7]


def test_a_lost_queue_and_a_second_delivery_cost_only_time(deployment, client, refused):
    worker = deployment.parts["embedder-worker"]
    assert worker.stop() == 0
    operation = start(client)
    wait_for(client, operation, STATE_QUEUED, 0)
    store, job = redis.Redis.from_url(deployment.redis_url), jobs(client, operation)[0].name
    eventually(lambda: store.llen("embedder"))
    store.flushall()
    eventually(lambda: store.llen("embedder"))

    # An attempt that goes silent loses the job, and cannot finish it afterwards.
    leases = LeaseServiceStub(internal(deployment, "gateway"))
    lease = leases.ClaimJob(ClaimJobRequest(name=job))
    with refused("ABORTED"):
        leases.ClaimJob(ClaimJobRequest(name=job))
    wait_for(client, operation, STATE_QUEUED, 1)
    QueueServiceStub(internal(deployment, "embedder")).EnqueueJobs(EnqueueJobsRequest(names=[job] * 3))
    worker.start()
    client.wait(operation)
    with refused("ABORTED"):
        leases.FinishJob(FinishJobRequest(name=job, attempt=lease.attempt, error="Too late."))

    assert [one.attempts for one in jobs(client, operation)] == [2, 1]
    assert len(list(deployment.artifacts.glob(f"*/*/{job}/*"))) == 1


def test_a_job_that_dies_every_time_fails_with_the_reason_and_can_be_retried_and_cancelled(
    deployment, client
):
    operation, worker = start(client, ENDLESS), deployment.parts["embedder-worker"]
    for attempt in (1, 2, 3):
        eventually(
            lambda attempt=attempt: (job := jobs(client, operation)[0]).attempts == attempt and job.stage
        )
        child_of(worker).kill()
        eventually(
            lambda attempt=attempt: (job := jobs(client, operation)[0]).attempts > attempt or job.error
        )
    with pytest.raises(OperationError, match=r"died with status -9.*3 attempts"):
        client.wait(operation)
    assert "died with status -9" in deployment.cli("runs").stdout

    client.operations.RetryOperation(pb.RetryOperationRequest(name=operation))
    eventually(lambda: (job := jobs(client, operation)[0]).state == STATE_RUNNING and job.stage)
    child = child_of(worker)
    client.operations.CancelOperation(pb.CancelOperationRequest(name=operation))

    eventually(lambda: not child.is_running())
    assert {job.state for job in jobs(client, operation)} == {STATE_CANCELLED}
    client.wait(start(client, matches=numbered(5)))


def test_labels_are_saved_while_the_estimator_is_away(deployment, client, refused):
    audit = client.open_audit(upload(client, numbered(100)).name).name
    hand = client.draw(audit)
    deployment.parts["estimator"].kill()

    for match in hand:
        client.label(match.name, True)
    answer = deployment.post("AuditService/GetAudit", {"name": audit})
    deployment.parts["estimator"].start()

    assert answer.json()["code"] == "unavailable"
    assert client.audit(audit).result.estimate.draws >= len(hand)


def test_a_service_answers_alone_but_only_to_the_service_secret(deployment, refused):
    request = EstimateBernoulliRequest(ok=1, total=2)
    assert EstimatorServiceStub(internal(deployment, "estimator")).EstimateBernoulli(request).precision == 0.5
    stranger = connect(deployment.settings["estimator"], deployment.token, timeout=30, patience=5)
    with refused("PERMISSION_DENIED"):
        EstimatorServiceStub(stranger).EstimateBernoulli(request)


def test_a_worker_that_stops_in_good_order_uses_up_no_attempt(deployment, client):
    worker = deployment.parts["embedder-worker"]
    worker.stop()
    operation, leases = start(client, matches=numbered(6)), LeaseServiceStub(internal(deployment, "gateway"))
    for attempts in range(4):
        wait_for(client, operation, STATE_QUEUED, attempts)
        lease = leases.ClaimJob(ClaimJobRequest(name=jobs(client, operation)[0].name))
        leases.FinishJob(FinishJobRequest(name=lease.name, attempt=lease.attempt, handed_back={}))
    worker.start()
    assert client.wait(operation).failed_count == 0
