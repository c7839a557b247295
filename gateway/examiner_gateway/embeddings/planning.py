"""The jobs that each stage takes, from word vectors to distances. Clusterings and experiments share them."""

from dataclasses import dataclass

from google.protobuf.json_format import MessageToDict

from examiner_common.translate import method_from_proto, method_to_proto, pool_to_proto
from examiner_gateway.corpora.tables import Corpus
from examiner_gateway.datasets.records import records_of
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.embeddings.tables import Embedding
from examiner_gateway.jobs.plan import Input, JobOutput, Plan
from examiner_gateway.models.stored import finished_model, has_no_words, plan_words
from examiner_gateway.models.tables import Model
from examiner_gateway.resources import find
from pattern_examiner.core.errors import InputError
from pattern_examiner.embedding import RECIPES, Recipe
from pattern_examiner.embedding.recipes.default import Default
from pattern_examiner.embedding.recipes.recipe import NO_WORDS
from pattern_examiner.v1.embeddings_pb2 import EmbeddingSpec
from pattern_examiner.v1.jobs_pb2 import EmbedTask, Task

_MANY_MATCHES = 50_000
"""From here on, it pays to fit half of the default recipe while the word vectors are trained."""


@dataclass(frozen=True)
class Embedded:
    """A planned embedding. Its row, its job and the encoder that it fits share one id."""

    id: str
    recipe: Recipe
    title: str
    encoder: Input

    @property
    def features(self) -> JobOutput:
        return JobOutput(self.id, "features")


def plan_features(plan: Plan, dataset: Dataset, spec: EmbeddingSpec) -> Embedded:
    """The jobs alone, as an experiment needs them."""
    inputs, session = records_of(dataset), plan.session
    if spec.encoder:
        if spec.recipe.name:
            raise InputError("A stored encoder brings its own recipe. Leave the recipe out.")
        model, inputs["encoder"] = finished_model(session, spec.encoder, "encoder")
        recipe, task, title = RECIPES.parse(model.recipe), EmbedTask(), f"stored {model.title}"
    else:
        recipe = method_from_proto(RECIPES, spec.recipe)
        recipe.check(dataset.embedded_count)
        task, title = EmbedTask(recipe=method_to_proto(recipe), seed=spec.seed), recipe.title()
        training = recipe.word_training()
        if training is None and (spec.word_vectors or spec.corpus):
            raise InputError(f"The recipe {recipe.name!r} uses no word vectors. Name no model and no corpus.")
        if spec.word_vectors:
            model, inputs["words"] = finished_model(session, spec.word_vectors, "words")
            if has_no_words(model.job):
                raise InputError(NO_WORDS)
            title += f" with {model.title}"
        elif training:
            corpus = find(session, Corpus, spec.corpus) if spec.corpus else dataset.corpus
            inputs["words"] = JobOutput(
                plan_words(plan, corpus, training, spec.seed, whole=bool(spec.corpus)), "words"
            )
            title += f" trained on {corpus.title}" if corpus is not dataset.corpus else ""
            if type(recipe) is Default and (dataset.pool or dataset.match_count >= _MANY_MATCHES):
                half = Task(lexical=EmbedTask(seed=spec.seed, pool=pool_to_proto(dataset.pool)))
                inputs["lexical"] = JobOutput(
                    plan.job(dataset.name, "Comparing spellings", half, records_of(dataset)), "lexical"
                )
    task.MergeFrom(EmbedTask(pool=pool_to_proto(dataset.pool)))
    job = plan.job(dataset.name, f"Embed with {title}", Task(embed=task), inputs)
    return Embedded(job, recipe, title, inputs.get("encoder") or JobOutput(job, "encoder"))


def plan_embedding(plan: Plan, dataset: Dataset, spec: EmbeddingSpec) -> Embedded:
    """The jobs, and the rows through which people find the embedding and its encoder."""
    embedded, whole = plan_features(plan, dataset, spec), EmbeddingSpec()
    whole.CopyFrom(spec)
    if spec.encoder:
        encoder = find(plan.session, Model, spec.encoder).id
    else:
        encoder = embedded.id
        whole.recipe.CopyFrom(method_to_proto(embedded.recipe))
        plan.row(
            Model,
            id=encoder,
            job_id=embedded.id,
            role="encoder",
            title=f"{embedded.title} encoder of {dataset.title}",
            corpus_id=dataset.corpus_id,
            recipe=embedded.recipe.spec(),
        )
    plan.row(
        Embedding,
        id=embedded.id,
        dataset_id=dataset.id,
        job_id=embedded.id,
        encoder_id=encoder,
        spec=MessageToDict(whole),
        title=embedded.title,
    )
    return embedded
