"""Choosing a recipe by a dataset's own labels."""

from typing import Annotated
from uuid import uuid4

import typer

from examiner_cli.names import resolve
from examiner_cli.options import DatasetName, EmbedOptions, Json, Seed
from examiner_cli.output import progress_bar, say, show_json, show_table
from examiner_cli.session import open_client
from pattern_examiner.client import Client
from pattern_examiner.v1 import embeddings_pb2 as pb


def embed(name: DatasetName, embedding: EmbedOptions, seed: Seed = 0) -> None:
    """Embed a dataset with one more recipe, for `rank` to compare."""
    spec = embedding.spec(seed)
    with open_client() as client:
        say(_embed(client, resolve(client, name), spec))


def rank(
    name: DatasetName,
    recipe: Annotated[
        list[str] | None, typer.Option(help="A recipe to embed with first. Repeatable.")
    ] = None,
    adopt: Annotated[
        bool, typer.Option("--adopt", help="Use the best for audits and the next clustering.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Rank a dataset's embeddings by how well they predict its labels, in cross-validation."""
    specs = [EmbedOptions(recipe=one).spec(0) for one in recipe or ()]
    with open_client() as client:
        name = resolve(client, name)
        for spec in specs:
            _embed(client, name, spec)
        ranked = list(
            client.every(client.embeddings.ListEmbeddings, pb.ListEmbeddingsRequest(parent=name, ranked=True))
        )
        if adopt and ranked:
            client.embeddings.AdoptEmbedding(pb.AdoptEmbeddingRequest(name=ranked[0].name))
            for one in ranked:
                one.adopted, one.favoured = one is ranked[0], False
    rows = [
        (
            one.name,
            one.title,
            f"{one.skill.score:.3f} ± {one.skill.standard_error:.3f}" if one.HasField("skill") else one.error,
            "adopted" if one.adopted else "steers the draws" * one.favoured,
        )
        for one in ranked
    ]
    show_json(ranked) if as_json else show_table(("name", "recipe", "skill", ""), rows)


def _embed(client: Client, dataset: str, spec: pb.EmbeddingSpec | None) -> str:
    operation = client.embeddings.CreateEmbedding(
        pb.CreateEmbeddingRequest(parent=dataset, spec=spec, request_id=uuid4().hex)
    )
    with progress_bar(operation.title) as progress:
        return client.wait(operation.name, progress).result
