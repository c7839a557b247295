"""The jobs that take what was fitted on a large dataset's pool to all its matches, one for each shard."""

from collections.abc import Mapping, Sequence
from math import ceil

from sqlalchemy import select
from sqlalchemy.orm import Session, defer

from examiner_gateway.datasets.records import records_of
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.embeddings.tables import Embedding
from examiner_gateway.jobs.plan import Input, JobOutput, Plan
from examiner_gateway.jobs.states import artifact_of
from examiner_gateway.jobs.tables import Dependency, Job
from pattern_examiner.v1.common_pb2 import STATE_SUCCEEDED, Artifact
from pattern_examiner.v1.jobs_pb2 import DivideTask, JoinTask, ShardTask, Task

_JOINED = select(Job).filter_by(kind="join", state=STATE_SUCCEEDED).options(defer(Job.inputs)).limit(1)


def plan_shards(
    plan: Plan,
    dataset: Dataset,
    verb: str,
    inputs: Mapping[str, Input],
    owner: str = "",
    export_format: str = "",
) -> list[str]:
    """The jobs' ids. A shard is as large as the pool. They belong to the dataset, unless to another `owner`."""
    assert dataset.pool_size
    records, count = records_of(dataset), ceil(dataset.match_count / dataset.pool_size)
    divided = plan.job(
        dataset.name, "Divide the matches", Task(divide=DivideTask(size=dataset.pool_size)), records
    )
    given = {**inputs, "shards": JobOutput(divided, "shards")}

    def job(number: int) -> str:
        task = Task(shard=ShardTask(number=number, export_format=export_format))
        return plan.job(
            owner or dataset.name, f"{verb}, part {number + 1} of {count}", task, given, yields=True
        )

    return list(map(job, range(count)))


def from_each(shards: Sequence[str], role: str) -> dict[str, Input]:
    return {f"{role}.{number}": JobOutput(job, role) for number, job in enumerate(shards)}


def plan_stand_ins(plan: Plan, dataset: Dataset, embedding_id: str, encoder: Input) -> JobOutput:
    """The same jobs index the words of the matches' notes, since they have those at hand."""
    features: dict[str, Input] = {"features": JobOutput(embedding_id, "features")}
    shards = plan_shards(plan, dataset, "Embed the other matches", features | {"encoder": encoder})
    inputs = features | from_each(shards, "values") | from_each(shards, "words")
    return JobOutput(plan.job(dataset.name, "Join the parts", Task(join=JoinTask()), inputs), "stand_ins")


def stand_ins_of(session: Session, embedding: Embedding) -> Artifact | None:
    """Once a clustering or a study has had them found."""
    own = _JOINED.join(Dependency, Dependency.job_id == Job.id).where(Dependency.needs_id == embedding.job_id)
    return artifact_of(job, "stand_ins") if (job := session.scalar(own)) else None


def word_index_of(session: Session, dataset: Dataset) -> Artifact | None:
    """Likewise."""
    return (
        artifact_of(job, "words")
        if (job := session.scalar(_JOINED.where(Job.owner == dataset.name)))
        else None
    )
