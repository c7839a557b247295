"""Sets up and checks the page's tests through the same JSON API that the page calls."""

from pattern_examiner.demo import demo_matches
from tests.examples import upload


def rpc(server, method, /, **request):
    response = server.post(method, request)
    assert response.is_success, response.text
    return response.json()


def finish(server, operation):
    """The name of what the operation makes, once it has succeeded."""
    return server.client.wait(operation["name"]).result


def import_demo(server, notes):
    """A dataset of the demo's matches. The metadata field `ok` holds the answers."""
    return upload(server.client, demo_matches(notes)).name


def import_audited(server, matches, **goal):
    """A dataset with an audit that is ready to label."""
    dataset = upload(server.client, matches).name
    server.client.open_audit(dataset, **goal)
    return dataset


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
        server.client.label(match["name"], match["metadata"]["ok"] == "true")
