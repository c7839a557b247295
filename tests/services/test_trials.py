"""The recipe `contextual` is tried unasked where its model is at hand."""

import os
from contextlib import suppress

import numpy as np

import pattern_examiner as pe
from examiner_gateway.embeddings.default import FEWEST_MATCHES
from pattern_examiner.demo import demo_matches
from pattern_examiner.v1.common_pb2 import STATE_SUCCEEDED
from pattern_examiner.v1.embeddings_pb2 import (
    AdoptEmbeddingRequest,
    CreateEmbeddingRequest,
    ListEmbeddingsRequest,
)
from tests.examples import QUICK, new_rule, upload
from tests.library.embedding.tiny_model import save_tiny_model
from tests.processes import Server, eventually

MATCHES = demo_matches(100)[:FEWEST_MATCHES]


def embeddings(client, dataset, **more):
    return list(client.embeddings.ListEmbeddings(ListEmbeddingsRequest(parent=dataset, **more)).embeddings)


def opened_by_a_reader(pipe):
    with suppress(OSError):
        return os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)


def test_it_gives_way_to_other_jobs_and_then_steers_until_a_person_chooses(tmp_path):
    model = save_tiny_model(tmp_path / "model")
    features = pe.embed(MATCHES, "contextual", model=str(model))
    # Answers that only the transformer foresees.
    seen = features.views["passage"][features.rows, 2]
    truth = (seen > np.median(seen)).tolist()
    os.mkfifo(pipe := model / "vocab.pipe")  # which holds the worker until it is stopped

    with Server(tmp_path, contextual_model=model) as server:
        client = server.client
        tried, chosen = (upload(client, MATCHES).name for _ in range(2))
        for dataset in (tried, chosen):
            name = client.wait(
                client.embeddings.CreateEmbedding(CreateEmbeddingRequest(parent=dataset)).name
            ).result
        client.embeddings.AdoptEmbedding(AdoptEmbeddingRequest(name=name))
        for index in range(80):
            for dataset in (tried, chosen):
                client.label(f"{dataset}/matches/{index}", truth[index])

        held = eventually(lambda: opened_by_a_reader(pipe))
        pipe.unlink()
        other = client.embeddings.CreateEmbedding(CreateEmbeddingRequest(parent=chosen, spec=QUICK))
        eventually(lambda: embeddings(client, chosen)[1].state == STATE_SUCCEEDED)
        os.close(held)
        eventually(lambda: embeddings(client, tried)[1].favoured)

        def draws(dataset):
            with server.client_for(new_rule()) as reviewer:
                return [one.index for one in reviewer.draw(client.open_audit(dataset, seed=0).name, 10)]

        best, usual = embeddings(client, tried, ranked=True)
        assert [(one.spec.recipe.name, one.adopted) for one in (best, usual)] == [
            ("contextual", False),
            ("default", True),
        ]
        assert [one.name for one in embeddings(client, chosen)] == [name, other.result]
        steered = draws(tried)
        client.embeddings.AdoptEmbedding(AdoptEmbeddingRequest(name=usual.name))
        assert not any(one.favoured for one in embeddings(client, tried))
        assert steered != draws(chosen)
