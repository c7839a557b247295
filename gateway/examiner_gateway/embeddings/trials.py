"""While people label, the recipe "contextual" is tried unasked, and steers the draws if the labels favour it.

It is not adopted, because filters and nightly checks would then need the transformer wherever they run.
"""

import time
from collections.abc import Sequence

from google.protobuf.json_format import ParseDict
from sqlalchemy import exists, func, select

from examiner_common.translate import method_from_proto, method_to_proto
from examiner_gateway.context import Context
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.embeddings.adopting import adopted_embedding
from examiner_gateway.embeddings.default import FEWEST_MATCHES
from examiner_gateway.embeddings.planning import plan_embedding
from examiner_gateway.embeddings.tables import Embedding
from examiner_gateway.jobs.plan import Plan
from examiner_gateway.jobs.states import UNFINISHED, artifact_of
from examiner_gateway.jobs.status import cancel_operation
from examiner_gateway.jobs.tables import Job, Operation, OperationJob
from examiner_gateway.labels.answers import IS_LABEL, load_labels
from examiner_gateway.labels.tables import Label
from examiner_gateway.labels.writing import lock_labels
from examiner_gateway.resources import hashed_id
from examiner_gateway.storage.scope import within
from pattern_examiner.core.errors import InputError
from pattern_examiner.embedding import RECIPES
from pattern_examiner.embedding.recipes.contextual import Contextual
from pattern_examiner.embedding.recipes.default import Default
from pattern_examiner.transport.channel import ServiceError
from pattern_examiner.v1.common_pb2 import STATE_QUEUED, Artifact
from pattern_examiner.v1.embedder_pb2 import FindTransformerRequest
from pattern_examiner.v1.embeddings_pb2 import EmbeddingSpec
from pattern_examiner.v1.estimator_pb2 import CrossValidateRequest, Labels

MOST_MATCHES = 50_000
"""Without a GPU, more would outlast the audit."""
FEWEST_LABELS = 30
_GROWTH = 1.25
"""The two are compared again when the labels have grown by this factor."""
_PATIENCE_SECONDS = 2
_ASK_AGAIN_SECONDS = 300


class Trials:
    """A chore. It remembers only what spares it work, so any number of gateways may run it."""

    def __init__(self) -> None:
        self._last_label: int | None = None
        self._labelled: set[str] = set()
        """The datasets that have had a label since they were last seen to."""
        self._compared_at: dict[str, int] = {}
        self._folder, self._asked = "", 0.0

    def try_contextual(self, context: Context) -> None:
        self._labelled.update(_give_way(context))
        with context.database.read() as session:
            last = session.scalar(select(func.max(Label.sequence))) or 0
            if self._last_label is not None and last > self._last_label:
                new = select(Label.dataset_id).where(
                    Label.sequence > self._last_label, Label.kind == "review"
                )
                self._labelled.update(session.scalars(new.distinct()))
            self._last_label = last
            sized = select(Dataset.id, Dataset.project_id).where(
                Dataset.id.in_(self._labelled), Dataset.match_count.between(FEWEST_MATCHES, MOST_MATCHES)
            )
            projects = dict(session.execute(sized).all()) if self._labelled else {}
        self._labelled.clear()
        if projects and self._find_model(context):
            for dataset_id, project_id in projects.items():
                with within(project_id):
                    if not self._see_to(context, dataset_id):
                        self._labelled.add(dataset_id)

    def _find_model(self, context: Context) -> str:
        if time.time() > self._asked + _ASK_AGAIN_SECONDS:
            self._folder = context.embedder.FindTransformer(FindTransformerRequest()).folder
            self._asked = time.time()
        return self._folder

    def _see_to(self, context: Context, dataset_id: str) -> bool:
        """False if it has to wait for a job."""
        with context.database.read() as session:
            dataset = session.get(Dataset, dataset_id)
            usual = adopted_embedding(session, dataset) if dataset and not dataset.expired else None
            if not (usual and (spec := _trial_spec(usual, self._folder))):
                return True
            trials = select(Embedding).filter_by(dataset_id=dataset_id).where(Embedding.trial.is_not(None))
            trial = session.scalar(trials.order_by(Embedding.created.desc()).limit(1))
            features = [artifact_of(one.job, "features") for one in (usual, trial) if one]
            labels = load_labels(session, dataset_id, IS_LABEL) if trial and all(features) else None
            is_busy = session.scalar(select(exists().where(Job.state.in_(UNFINISHED))))
        if trial and labels is not None:
            self._compare(context, trial.id, labels, features)
            return True
        if is_busy:
            return False
        # One that failed, or that someone cancelled, is left as it is.
        return (trial is not None and trial.trial != "paused") or not _start(context, dataset_id, spec)

    def _compare(
        self, context: Context, trial_id: str, labels: Labels, features: Sequence[Artifact | None]
    ) -> None:
        count = len(labels.ok) + len(labels.nok) + len(labels.unsure)
        if count < max(FEWEST_LABELS, _GROWTH * self._compared_at.get(trial_id, 0)):
            return
        requests = (CrossValidateRequest(features=one, labels=labels) for one in features)
        try:
            usual, tried = (context.estimator.CrossValidate(request).score for request in requests)
        except InputError:  # too few of one answer to tell
            return
        self._compared_at[trial_id] = count
        with context.database.write() as session:
            if trial := session.get(Embedding, trial_id):
                trial.trial = "favoured" if tried > usual else "tried"


def _trial_spec(usual: Embedding, folder: str) -> EmbeddingSpec | None:
    """The same word vectors, with the transformer. None if a person has chosen what the dataset has."""
    spec = ParseDict(usual.spec, EmbeddingSpec())
    if (
        usual.adopted
        or spec.encoder
        or type(recipe := method_from_proto(RECIPES, spec.recipe)) is not Default
    ):
        return None
    spec.recipe.CopyFrom(method_to_proto(Contextual(words=recipe.words, model=folder)))
    return spec


def _start(context: Context, dataset_id: str, spec: EmbeddingSpec) -> bool:
    with context.database.write() as session:
        if (dataset := session.get(Dataset, dataset_id)) is None:
            return False
        lock_labels(session, dataset)
        plan = Plan(session)
        try:
            embedded = plan_embedding(plan, dataset, spec)
        except (InputError, ServiceError):  # its notes or its word vectors are going or gone
            return False
        title = f"Try a better recipe on {dataset.title}"
        plan.store_or_resume(_operation_id(embedded.id), title, f"embeddings/{embedded.id}", dataset.id)
        session.get_one(Embedding, embedded.id).trial = "tried"
    context.jobs_changed.set()
    return True


def _give_way(context: Context) -> list[str]:
    """Stop the trials that keep another job waiting. Returns their datasets' ids."""
    under_way = (
        select(Embedding).join(Embedding.job).where(Embedding.trial == "tried", Job.state.in_(UNFINISHED))
    )
    with context.database.read() as session:
        if not (jobs := [one.job_id for one in session.scalars(under_way)]):
            return []
        waiting = exists().where(
            Job.state == STATE_QUEUED, Job.id.not_in(jobs), Job.ready < time.time() - _PATIENCE_SECONDS
        )
        if not session.scalar(select(waiting)):
            return []
    paused = []
    with context.database.write() as session:
        for trial in session.scalars(under_way).all():
            askers = session.scalars(select(OperationJob.operation_id).filter_by(job_id=trial.job_id)).all()
            if askers == [_operation_id(trial.id)]:  # or a person has asked for it meanwhile
                cancel_operation(session, session.get_one(Operation, askers[0], with_for_update=True))
                trial.trial = "paused"
                paused.append(trial.dataset_id)
    return paused


def _operation_id(embedding_id: str) -> str:
    return hashed_id("trial", embedding_id)
