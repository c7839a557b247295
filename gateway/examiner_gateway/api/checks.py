"""CheckService."""

from google.protobuf.json_format import ParseDict
from sqlalchemy.orm import Session

from examiner_gateway.clusters import Finished, Scope
from examiner_gateway.datasets import AUDITED_LABELS, adopted_embedding, audited_datasets, newest_clustering
from examiner_gateway.matches import load_matches
from examiner_gateway.parts import Servicer
from examiner_gateway.resources import as_time, find, not_ready
from examiner_gateway.scheduling.clustering import plan_clusters
from examiner_gateway.scheduling.jobs import artifact_of, state_of, summary_of
from examiner_gateway.scheduling.plan import Made, Plan
from examiner_gateway.scheduling.stages import plan_embedding, records_of
from examiner_gateway.scheduling.status import start_operation
from examiner_gateway.storage.tables import Check, Dataset, Operation
from pattern_examiner.v1 import checks_pb2 as pb
from pattern_examiner.v1 import operations_pb2
from pattern_examiner.v1.clusterings_pb2 import CreateClusteringRequest
from pattern_examiner.v1.common_pb2 import STATE_SUCCEEDED
from pattern_examiner.v1.embeddings_pb2 import EmbeddingSpec
from pattern_examiner.v1.jobs_pb2 import CheckTask, Task


class CheckService(Servicer):
    def CreateCheck(self, request: pb.CreateCheckRequest) -> operations_pb2.Operation:
        def store(session: Session, operation_id: str) -> Operation:
            return self._plan(session, find(session, Dataset, request.parent), operation_id)

        return start_operation(self.parts, "check", request.request_id, store)

    def GetCheck(self, request: pb.GetCheckRequest) -> pb.Check:
        with self.read() as session:
            row = find(session, Check, request.name)
            check = pb.Check(
                name=row.name,
                dataset=row.dataset.name,
                audited_dataset=row.audited.name,
                state=state_of(row.job),
                error=row.job.error,
                end_time=as_time(row.job.ended),
            )
            if check.state != STATE_SUCCEEDED:
                return check
            drift = dict(summary_of(row.job))
            shares, examples = drift.pop("cluster_shares"), [int(index) for index in drift.pop("examples")]
            ParseDict(drift, check)
            check.examples.extend(load_matches(session, row.dataset, examples, labels={}))
            names = Finished.open(self.parts.artifacts, row.clustering).description.clusters
            if row.dataset.version_id != row.audited.version_id:
                check.audit_again = True
                versions = f"version {row.dataset.version.number}, but version {row.audited.version.number} was audited"
                check.reasons.append(f"These matches are from the rule's {versions}.")
        for number, (audited, new) in sorted(
            enumerate(shares), key=lambda pair: -abs(pair[1][1] - pair[1][0])
        ):
            cluster = f"clusterings/{row.clustering_id}/clusters/{number}"
            check.cluster_shares.add(cluster=cluster, title=names[number].title, audited=audited, new=new)
        return check

    def _plan(self, session: Session, dataset: Dataset, operation_id: str) -> Operation:
        audited = _audited(session, dataset)
        embedding, clustering = adopted_embedding(session, audited), newest_clustering(session, audited)
        if not (embedding and (features := artifact_of(embedding.job, "features"))):
            raise not_ready(
                f"The audited dataset is not embedded yet. Run `pattern-examiner cluster {audited.name}`."
            )
        plan, artifacts = Plan(session), self.parts.artifacts
        # A batch that was checked and then audited has features, but no clusters yet.
        clusters = (
            clustering.id
            if clustering
            else plan_clusters(plan, artifacts, Scope(audited), CreateClusteringRequest())[0]
        )
        embedded = plan_embedding(plan, dataset, EmbeddingSpec(encoder=f"models/{embedding.encoder_id}"))
        inputs = {
            f"audited.{role}": it for role, it in (records_of(audited) | {"features": features}).items()
        }
        inputs |= records_of(dataset) | {"features": embedded.features}
        inputs["clustering"] = Made(clusters, "clustering")
        job = plan.job(dataset.name, f"Compare with {audited.title}", Task(check=CheckTask()), inputs)
        plan.row(
            Check,
            id=job,
            job_id=job,
            dataset_id=dataset.id,
            audited_id=audited.id,
            audited_embedding_id=embedding.id,
            clustering_id=clusters,
        )
        return plan.store(
            operation_id, f"Check {dataset.title} against {audited.title}", f"checks/{job}", dataset.id
        )


def _audited(session: Session, dataset: Dataset) -> Dataset:
    """The most recently audited dataset of the same version or, failing that, of any."""
    other = None
    for audited in audited_datasets(session, dataset.version.rule_id):
        if audited.version_id == dataset.version_id:
            return audited
        other = other or audited
    if other is None:
        raise not_ready(
            f"The rule {dataset.version.rule.title!r} has no audit to compare with. "
            f"Label at least {AUDITED_LABELS} drawn matches of one of its datasets."
        )
    return other
