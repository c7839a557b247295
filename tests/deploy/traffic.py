"""Pipelines that upload and reviewers who label, by gRPC and by JSON, with a record of what was acknowledged."""

import threading
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from uuid import uuid4

from google.protobuf.json_format import MessageToDict

from pattern_examiner.client import method
from pattern_examiner.transport.chunks import record_chunks
from pattern_examiner.v1 import operations_pb2 as operations
from pattern_examiner.v1.audits_pb2 import ListLabelsRequest
from pattern_examiner.v1.clusterings_pb2 import CreateClusteringRequest
from pattern_examiner.v1.common_pb2 import STATE_FAILED, STATE_SUCCEEDED
from pattern_examiner.v1.rules_pb2 import ListMatchesRequest, ListRulesRequest
from tests.deploy.json_caller import JsonCaller, service
from tests.examples import MATCHES, QUICK, TRUTH, new_rule
from tests.processes import eventually

BATCH = MATCHES[:60]
_MOST_UNFINISHED = 6


def fresh_matches(matches=MATCHES):
    """Notes that no upload has held, since equal ones are stored once."""
    visit = uuid4().hex
    return [replace(match, text=f"{match.text} Visit {visit}.") for match in matches]


def upload_by_json(call, matches, rule):
    upload = {"kind": "UPLOAD_KIND_DATASET", "rule": rule}
    name = call("UploadService/CreateUpload", upload=upload, requestId=uuid4().hex)["name"]
    [whole] = record_chunks(matches)
    documents, spans = (MessageToDict(whole)[field] for field in ("documents", "matches"))
    chunks = [{"documents": documents}, {"matches": spans[:10]}, {"matches": spans[10:]}]
    for number, records in enumerate(chunks):
        call("UploadService/AppendChunk", name=name, number=number, records=records)
    return call("UploadService/CommitUpload", name=name, chunkCount=len(chunks))["result"]


class Traffic:
    """Runs while its block does. Callers repeat a call for `patience` seconds; those by JSON only if `json_repeats`."""

    def __init__(self, site, patience, json_repeats=True):
        self._site, self._patience, self._stop = site, patience, threading.Event()
        self.uploads, self.labels, self.operations, self.audits, self.failures = {}, [], [], [], []
        self._hurry = threading.Event()
        self._unfinished, self._json_patience = set(), patience if json_repeats else 0

    def __enter__(self):
        with ExitStack() as running:
            hosts = running.enter_context(service(self._site))
            callers = [
                (self._upload, "service", 3, False),
                (self._upload, "service", 3, True),
                (self._label, "reviewer", 0.5, False),
                (self._label, "reviewer", 0.5, True),
            ]
            for step, role, pause, by_json in callers:
                secret = self._site.secret_for(f"{role}-{uuid4().hex[:8]}", role)
                client = self._site.client_for(secret, patience=self._patience)
                call = JsonCaller(self._site, hosts, secret, self._json_patience) if by_json else None
                thread = threading.Thread(target=self._repeat, args=[step, pause, client, call])
                thread.start()
                running.callback(thread.join)
                running.callback(self._stop.set)
            self.wait_for_progress()
            self._running = running.pop_all()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._hurry.set()
        self._running.close()

    def _repeat(self, step, pause, client, call):
        while not self._stop.is_set():
            began = time.monotonic()
            try:
                step(client, call)
            except Exception as error:
                self.failures.append(f"{step.__name__} by {'JSON' if call else 'gRPC'}: {error!r}")
            # On a busy machine, callers that kept their pace would starve the part that is starting.
            self._hurry.wait(min(pause + 8 * (time.monotonic() - began), 30))
            self._stop.wait(0.05)

    def _upload(self, client, call):
        for name in list(self._unfinished):
            if client.operations.GetOperation(operations.GetOperationRequest(name=name)).done:
                self._unfinished.discard(name)
        if len(self._unfinished) >= _MOST_UNFINISHED:
            return
        rule, matches = new_rule(), fresh_matches(BATCH)
        dataset = upload_by_json(call, matches, rule) if call else client.upload(matches, rule).name
        self.uploads[rule] = dataset
        request = CreateClusteringRequest(
            parent=dataset, embedding=QUICK, method=method("agglomerative", k=3), request_id=uuid4().hex
        )
        self.operations.append(operation := client.clusterings.CreateClustering(request).name)
        self._unfinished.add(operation)
        self.audits.append(client.open_audit(dataset).name)

    def _label(self, client, call):
        for audit in reversed(self.audits):
            if call:
                queue = [
                    one["name"] for one in call("AuditService/AssignMatches", name=audit, count=2)["matches"]
                ]
            else:
                queue = [one.name for one in client.draw(audit, 2, wait=False)]
            for match in queue:
                ok, comment = TRUTH[int(match.rpartition("/")[2])], uuid4().hex
                if call:
                    label = {
                        "match": match,
                        "answer": "ANSWER_OK" if ok else "ANSWER_NOK",
                        "comment": comment,
                    }
                    call("AuditService/CreateLabel", label=label, requestId=uuid4().hex)
                else:
                    client.label(match, ok, comment=comment)
                self.labels.append((match, comment))
            if queue:
                return

    def wait_for_progress(self):
        """Until another upload and another label are acknowledged. Callers hurry, so what comes next hits their calls."""
        uploads, labels = len(self.uploads), len(self.labels)
        self._hurry.set()
        try:
            eventually(lambda: len(self.uploads) > uploads and len(self.labels) > labels, 180)
        except AssertionError:
            raise AssertionError(f"The callers are stuck. Their failures: {self.failures[-5:]}") from None
        finally:
            self._hurry.clear()

    def lost_or_doubled(self, client):
        """How what is stored differs from what was acknowledged."""
        faults, stored = [], Counter()
        for rule, dataset in self.uploads.items():
            rules = client.rules.ListRules(ListRulesRequest(title=rule)).rules
            found = [one.name for each in rules for version in each.versions for one in version.datasets]
            if found != [dataset]:
                faults.append(f"{dataset} is stored as {found}")
                continue
            ids = [
                one.id for one in client.every(client.rules.ListMatches, ListMatchesRequest(parent=dataset))
            ]
            if ids != [match.id for match in BATCH]:
                faults.append(f"{dataset} has other matches than were sent")
            labels = client.every(client.audits.ListLabels, ListLabelsRequest(parent=dataset))
            stored.update((label.match, label.comment) for label in labels)
        faults += [
            f"a label of {label[0]} is stored {stored[label]} times"
            for label in self.labels
            if stored[label] != 1
        ]
        return faults

    def ended_jobs(self, client):
        """Every job, once all have ended: done, or failed with a reason."""
        jobs = []
        for name in self.operations:
            eventually(
                lambda name=name: (
                    client.operations.GetOperation(operations.GetOperationRequest(name=name)).done
                )
            )
            jobs += client.operations.ListJobs(operations.ListJobsRequest(parent=name)).jobs
        for job in jobs:
            assert job.state == STATE_SUCCEEDED or (job.state == STATE_FAILED and job.error), job
        return jobs

    def retry_and_count_clustered(self, client):
        """For each upload, the matches in its clusters once failed jobs are retried. Workers read them from the store."""
        counts = []
        for name in self.operations:
            if (
                client.operations.GetOperation(operations.GetOperationRequest(name=name)).state
                != STATE_SUCCEEDED
            ):
                client.operations.RetryOperation(operations.RetryOperationRequest(name=name))
        for name in self.operations:
            counts.append(sum(cluster.audit.size for cluster in client.clusters(client.wait(name).result)))
        return counts
