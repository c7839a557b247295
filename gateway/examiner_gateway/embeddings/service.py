"""EmbeddingService."""

import time

from google.protobuf.json_format import ParseDict
from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_gateway.context import Servicer
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.embeddings.adopting import adopted_embedding, favoured_embedding, why_empty
from examiner_gateway.embeddings.default import replace_default, unchosen_default
from examiner_gateway.embeddings.planning import plan_embedding
from examiner_gateway.embeddings.tables import Embedding
from examiner_gateway.jobs.plan import Plan
from examiner_gateway.jobs.states import artifact_of, state_of
from examiner_gateway.jobs.status import start_operation
from examiner_gateway.jobs.tables import Operation
from examiner_gateway.labels.answers import IS_LABEL, load_labels
from examiner_gateway.labels.tables import Answer
from examiner_gateway.resources import find, not_ready, page_of
from pattern_examiner.v1 import embeddings_pb2 as pb
from pattern_examiner.v1 import operations_pb2
from pattern_examiner.v1.common_pb2 import STATE_SUCCEEDED
from pattern_examiner.v1.estimator_pb2 import CrossValidateRequest


class EmbeddingService(Servicer):
    def CreateEmbedding(self, request: pb.CreateEmbeddingRequest) -> operations_pb2.Operation:
        def store(session: Session, operation_id: str) -> Operation:
            plan, dataset = Plan(session), find(session, Dataset, request.parent)
            embedded = plan_embedding(plan, dataset, request.spec)
            title = f"Embed {dataset.title} with {embedded.title}"
            default = unchosen_default(session, dataset)
            operation = plan.store(operation_id, title, f"embeddings/{embedded.id}", dataset.id)
            labelled = select(Answer).filter_by(dataset_id=dataset.id).where(IS_LABEL)
            # With labels to rank them by, another embedding is only a trial until someone adopts it.
            if default and not session.scalar(select(labelled.exists())):
                replace_default(session, default, embedded.id)
            return operation

        return start_operation(self.context, "embedding", request.request_id, store)

    def ListEmbeddings(self, request: pb.ListEmbeddingsRequest) -> pb.ListEmbeddingsResponse:
        with self.read() as session:
            dataset = find(session, Dataset, request.parent)
            rows = session.scalars(
                select(Embedding).filter_by(dataset_id=dataset.id).order_by(Embedding.created)
            ).all()
            adopted, labels = (
                adopted_embedding(session, dataset),
                load_labels(session, dataset.id, IS_LABEL),
            )
            favoured = favoured_embedding(session, dataset)
            messages = [_to_proto(row, row is adopted, row is favoured) for row in rows]
        if request.ranked:
            for row, message in zip(rows, messages, strict=True):
                if features := artifact_of(row.job, "features"):
                    trial = CrossValidateRequest(features=features, labels=labels)
                    message.skill.CopyFrom(self.context.estimator.CrossValidate(trial))
            messages.sort(key=lambda message: (not message.HasField("skill"), -message.skill.score))
        page, token = page_of(messages, request)
        return pb.ListEmbeddingsResponse(embeddings=page, next_page_token=token)

    def AdoptEmbedding(self, request: pb.AdoptEmbeddingRequest) -> pb.Embedding:
        with self.write() as session:
            row = find(session, Embedding, request.name)
            if row.job.state != STATE_SUCCEEDED:
                raise not_ready(f"{row.name} is not finished, and so cannot be adopted.")
            if why := why_empty(self.context.artifacts, session, row):
                raise not_ready(f"{row.name} cannot be adopted. {why}")
            row.adopted = time.time()
        return _to_proto(row, adopted=True)


def _to_proto(row: Embedding, adopted: bool, favoured: bool = False) -> pb.Embedding:
    return pb.Embedding(
        name=row.name,
        spec=ParseDict(row.spec, pb.EmbeddingSpec()),
        title=row.title,
        state=state_of(row.job),
        error=row.job.error,
        adopted=adopted,
        favoured=favoured,
        encoder=f"models/{row.encoder_id}",
    )
