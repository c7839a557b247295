"""Sets up and checks the page's tests through the same JSON API that the page calls."""

import time
import uuid

import httpx

from pattern_examiner.demo import demo_matches


def rpc(server, method, /, **request):
    response = httpx.post(
        f"{server.url}/pattern_examiner.v1.{method}",
        json=request,
        headers={"authorization": f"Bearer {server.token}"},
        timeout=60,
    )
    assert response.is_success, response.text
    return response.json()


def finish(server, operation):
    """The name of what the operation makes, once it has succeeded."""
    deadline = time.monotonic() + 180
    while not operation["done"] and time.monotonic() < deadline:
        time.sleep(0.2)
        operation = rpc(server, "OperationService/GetOperation", name=operation["name"])
    assert operation["state"] == "STATE_SUCCEEDED", operation
    return operation["result"]


def import_records(server, documents, matches):
    """The name of a new dataset, of a rule of its own."""
    upload = {"kind": "UPLOAD_KIND_DATASET", "rule": f"Rule {uuid.uuid4().hex[:8]}", "title": "notes"}
    name = rpc(server, "UploadService/CreateUpload", upload=upload)["name"]
    records = {"documents": [{"id": id, "text": text} for id, text in documents.items()], "matches": matches}
    rpc(server, "UploadService/AppendChunk", name=name, number=0, records=records)
    return rpc(server, "UploadService/CommitUpload", name=name, chunkCount=1)["result"]


def import_demo(server, notes):
    """A dataset of the demo's matches. The metadata field `ok` holds the answers."""
    matches = demo_matches(notes)
    records = [
        {
            "id": m.id,
            "documentId": m.document_id,
            "start": m.start,
            "end": m.end,
            "metadata": dict(m.metadata),
        }
        for m in matches
    ]
    return import_records(server, {match.document_id: match.text for match in matches}, records)


def cluster(server, dataset, k):
    method = {"name": "kmeans", "parameters": {"k": k}}
    return finish(server, rpc(server, "ClusteringService/CreateClustering", parent=dataset, method=method))


def matches_of(server, parent):
    return rpc(server, "RuleService/ListMatches", parent=parent, pageSize=1000)["matches"]


def labels_of(server, dataset):
    """The dataset's labels, oldest first."""
    return rpc(server, "AuditService/ListLabels", parent=dataset, pageSize=1000)["labels"][::-1]


def label_truly(server, matches):
    for match in matches:
        answer = "ANSWER_OK" if match["metadata"]["ok"] == "true" else "ANSWER_NOK"
        rpc(server, "AuditService/CreateLabel", label={"match": match["name"], "answer": answer})


def new_token(server, holder, role):
    return rpc(server, "TokenService/CreateToken", token={"holder": holder, "role": role})["secret"]
