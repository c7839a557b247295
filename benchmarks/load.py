"""The deployed mode under load: how long a label takes, and what a second worker gains.

    python -m benchmarks.load [--reviewers 50] [--pipelines 5] [--think 10] [--seconds 90] [--only labels|grid]

It runs what deploy/k8s would, with TLS, S3 and two gateways, all on this machine beside the callers, and needs what
scripts/tools installs. It exits with 1 if a request fails.

A reviewer does what the page does, by JSON and with no repeats: after `--think` seconds on average, save a label, top up
the queue, and fetch the estimate, which it also does after ten quiet seconds. Five share an audit of a clustered dataset. A
pipeline uploads a batch by gRPC every ten seconds. The peer is a commit of one row, straight to the same PostgreSQL.
"""

import argparse
import os
import random
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import numpy as np
import psutil

from pattern_examiner.client import method
from pattern_examiner.demo import demo_matches
from pattern_examiner.v1.clusterings_pb2 import CreateClusteringRequest
from pattern_examiner.v1.embeddings_pb2 import EmbeddingSpec
from pattern_examiner.v1.experiments_pb2 import CreateExperimentRequest, Experiment
from pattern_examiner.v1.operations_pb2 import CancelOperationRequest, GetOperationRequest
from tests.deploy.json_caller import JsonCaller, service
from tests.deploy.site import kubernetes_site
from tests.deploy.traffic import fresh_matches
from tests.examples import QUICK, upload

REVIEWERS_OF_AN_AUDIT, QUEUE, WATCH_SECONDS, UPLOAD_SECONDS = 5, 6, 10, 10
NEXT = "save a label and get the next"
LARGE_JOB = EmbeddingSpec(recipe=method("default", words={"name": "skipgram", "epochs": 1000}))
GRID = """
truth = "ok"
[[block]]
recipe = "tfidf"
clustering = {{ name = "kmeans", k = {ks} }}
"""


class Callers:
    """Threads that repeat a step, and the seconds that each kind of request took."""

    def __init__(self):
        self.seconds, self.failures = defaultdict(list), []
        self._stop, self._threads = threading.Event(), []

    @contextmanager
    def timed(self, what):
        began = time.perf_counter()
        yield
        self.seconds[what].append(time.perf_counter() - began)

    def repeat(self, step, pause):
        def run():
            while not self._stop.wait(random.uniform(0, 2 * pause)):
                try:
                    step()
                except Exception as error:
                    self.failures.append(repr(error))

        self._threads.append(thread := threading.Thread(target=run, daemon=True))
        thread.start()

    def stop(self):
        self._stop.set()
        for thread in self._threads:
            thread.join()


def add_reviewer(callers, connect, audit, truth, think):
    call, watch, queue, fetched = connect(), connect(), [], [time.monotonic()]

    def assign():
        queue[:] = call("AuditService/AssignMatches", name=audit, count=QUEUE)["matches"]

    def estimate(call):
        fetched[0] = time.monotonic()
        with callers.timed("fetch the estimate"):
            call("AuditService/GetAudit", name=audit)

    def label():
        answer = {
            "match": queue[0]["name"],
            "answer": "ANSWER_OK" if truth[queue[0]["index"]] else "ANSWER_NOK",
        }
        with callers.timed(NEXT):
            with callers.timed("  of that, to save"):
                call("AuditService/CreateLabel", label=answer, requestId=uuid4().hex)
            assign()
        estimate(call)

    assign()
    callers.repeat(label, think)
    callers.repeat(lambda: time.monotonic() - fetched[0] > WATCH_SECONDS and estimate(watch), 0.5)


def add_pipeline(callers, client, batch):
    def send():
        matches = fresh_matches(batch)
        with callers.timed(f"upload {len(batch)} matches"):
            upload(client, matches)

    callers.repeat(send, UPLOAD_SECONDS)


def add_peer(callers, database):
    def commit():
        with callers.timed("peer: a bare commit"):
            database.execute("INSERT INTO peer VALUES (1)")

    database.execute("CREATE TABLE IF NOT EXISTS peer (one int)")
    callers.repeat(commit, 0.2)


def cpu_seconds(site):
    groups = {**site.replicas, "postgres": [site.postgres], "s3": [site.s3]}
    used = {"callers": sum(psutil.Process().cpu_times()[:2])}
    for name, processes in groups.items():
        used[name] = 0
        for process in (psutil.Process(one.process.pid) for one in processes):
            for member in (process, *process.children()):
                with suppress(psutil.NoSuchProcess):
                    used[name] += sum(member.cpu_times()[:4])
    return used


def print_cores(site, before, seconds):
    cores = (f"{name} {(used - before[name]) / seconds:.2f}" for name, used in cpu_seconds(site).items())
    print("cores used:", ", ".join(cores), flush=True)


def measure(title, site, callers, seconds):
    callers.seconds.clear()
    before = cpu_seconds(site)
    time.sleep(seconds)
    print(f"\n{title:34}  calls  median     p99")
    for what, taken in list(callers.seconds.items()):
        median, p99 = 1000 * np.quantile(taken, [0.5, 0.99])
        print(f"{what:34} {len(taken):6} {median:4.0f} ms {p99:4.0f} ms")
    print_cores(site, before, seconds)


def labels(site, options):
    """Returns the requests that failed."""
    client, callers, matches = site.client, Callers(), demo_matches(options.notes)
    truth, audits = [match.metadata["ok"] == "true" for match in matches], []
    for _ in range(0, options.reviewers, REVIEWERS_OF_AN_AUDIT):
        dataset = upload(client, fresh_matches(matches)).name
        client.cluster(dataset)
        audits.append(client.open_audit(dataset).name)
    large = upload(client, demo_matches(5 * options.notes))
    print(
        f"{options.reviewers} reviewers on {len(audits)} audits of {len(matches)} matches; {options.pipelines} pipelines"
    )

    with service(site) as hosts, site.postgres.connect() as database:
        for number in range(options.reviewers):
            secret = site.secret_for(f"reviewer-{number}", "reviewer")
            audit = audits[number // REVIEWERS_OF_AN_AUDIT]
            add_reviewer(
                callers, lambda own=secret: JsonCaller(site, hosts, own, 0), audit, truth, options.think
            )
        for number in range(options.pipelines):
            own = site.client_for(site.secret_for(f"pipeline-{number}", "service"), patience=0)
            add_pipeline(callers, own, demo_matches(100))
        add_peer(callers, database)
        time.sleep(options.think)  # until the pace is steady
        measure("with no job running", site, callers, options.seconds)

        job = client.clusterings.CreateClustering(
            CreateClusteringRequest(parent=large.name, embedding=LARGE_JOB)
        )
        measure(f"while {large.match_count} matches are embedded", site, callers, options.seconds)
        if client.operations.GetOperation(GetOperationRequest(name=job.name)).done:
            raise SystemExit("The large job ended too soon. Give more --notes.")
        client.operations.CancelOperation(CancelOperationRequest(name=job.name))
        callers.stop()
    print(f"\nrequests that failed: {len(callers.failures)}", *callers.failures[:10], sep="\n  ")
    return callers.failures


def grid(site, options):
    """The same cells by one worker and by two, each held to a core of its own. A new seed keeps them from being reused."""
    client, cores = site.client, sorted(os.sched_getaffinity(0))
    dataset = upload(client, demo_matches(5 * options.notes))
    client.cluster(dataset.name, method("kmeans", k=2), embedding=QUICK)

    def run(seed, cells):
        text = f"seed = {seed}" + GRID.format(ks=list(range(40, 40 + cells)))
        experiment = Experiment(grid=text, inputs=[{"dataset": dataset.name}])
        began = time.perf_counter()
        operation = client.experiments.CreateExperiment(CreateExperimentRequest(experiment=experiment))
        assert client.wait(operation.name).failed_count == 0
        return time.perf_counter() - began

    seconds = []
    print(f"\na grid of {options.cells} cells on {dataset.match_count} matches")
    for count in (1, 2):
        if count == 2:
            site.add_replica("clusterer-worker").wait_until_ready()
        run(count, 2 * count)  # so that each worker has loaded its libraries
        for worker, core in zip(site.replicas["clusterer-worker"], cores, strict=False):
            parent = psutil.Process(worker.process.pid)
            for thread in (one for process in (parent, *parent.children()) for one in process.threads()):
                with suppress(ProcessLookupError):
                    os.sched_setaffinity(thread.id, {core})
        before = cpu_seconds(site)
        seconds.append(run(10 + count, options.cells))
        print(f"{count} worker{'s' * (count - 1):1} {seconds[-1]:6.1f} s", end="  ")
        print_cores(site, before, seconds[-1])
    print(f"ratio     {seconds[0] / seconds[1]:6.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--reviewers", type=int, default=50)
    parser.add_argument("--pipelines", type=int, default=5)
    parser.add_argument("--think", type=float, default=10, help="a reviewer's mean seconds for a match")
    parser.add_argument("--seconds", type=float, default=90, help="of each of the two measurements")
    parser.add_argument(
        "--notes", type=int, default=1000, help="in a dataset; five times as many in the large ones"
    )
    parser.add_argument("--cells", type=int, default=40)
    parser.add_argument("--only", choices=["labels", "grid"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, kubernetes_site(Path(folder), {"gateway": 2}) as site:
        failures = [] if options.only == "grid" else labels(site, options)
        if options.only != "labels":
            grid(site, options)
    raise SystemExit(1 if failures else 0)


if __name__ == "__main__":
    main()
