"""What a page takes to be on the server already. Each returns the shell variables that the page's prose names."""

from pattern_examiner.client import method
from pattern_examiner.patterns.searching import find_matches
from pattern_examiner.v1.embeddings_pb2 import ListEmbeddingsRequest
from tests.docs.inputs import DRUG, NOTES, PRESSURE, is_pressure
from tests.examples import QUICK, label_draws
from tests.processes import free_port


def _audited(client, rule, pattern, is_ok, labels):
    matches = list(find_matches(NOTES, pattern))
    dataset = client.upload([*NOTES, *matches], rule, pattern=pattern).name
    client.cluster(dataset, method("kmeans", k=2), embedding=QUICK)
    label_draws(client, client.open_audit(dataset, seed=0).name, labels, list(map(is_ok, matches)))
    return dataset


def blood_pressure(client, labels=10):
    return {"DATASET": _audited(client, "Blood pressure", PRESSURE, is_pressure, labels)}


def blood_pressure_to_check(client):
    """A nightly check needs 30 answers to compare with."""
    return blood_pressure(client, 30)


def blood_pressure_with_recall(client):
    given = blood_pressure(client)
    client.open_recall(given["DATASET"], whole=True)
    return given


def drugs(client):
    _audited(client, "Drugs", DRUG, lambda _: True, 10)
    return {}


def encoder(client):
    request = ListEmbeddingsRequest(parent=blood_pressure(client)["DATASET"])
    [embedding] = client.embeddings.ListEmbeddings(request).embeddings
    return {"MODEL": embedding.encoder, "PORT": str(free_port())}
