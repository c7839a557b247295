"""RecallService."""

from sqlalchemy import select

from examiner_gateway.access.callers import caller, request_key
from examiner_gateway.audits.opening import settings_in
from examiner_gateway.context import Servicer
from examiner_gateway.datasets.matches import CONTEXT_CHARACTERS, WHOLE_DOCUMENT
from examiner_gateway.datasets.passages import find_passage, show_passages
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.embeddings.default import start_default_embedding
from examiner_gateway.labels.tables import PassageAnswer, Reading
from examiner_gateway.labels.writing import lock_labels
from examiner_gateway.recalls.describing import describe_recall
from examiner_gateway.recalls.groups import miss_groups, subgroups
from examiner_gateway.recalls.opening import newest_recall, open_recall
from examiner_gateway.recalls.preparing import plan_preparation
from examiner_gateway.recalls.reading import answer, assign_passages, read_passages
from examiner_gateway.recalls.tables import Recall
from examiner_gateway.resources import find, newest_first, not_allowed, page_of, page_of_rows
from examiner_gateway.sampling.assignment import Assignment
from pattern_examiner.v1 import recalls_pb2 as pb
from pattern_examiner.v1.tokens_pb2 import ROLE_REVIEWER


class RecallService(Servicer):
    def CreateRecall(self, request: pb.CreateRecallRequest) -> pb.Recall:
        recall_id, settings = request_key("recall", request.request_id), settings_in(request.recall)
        with self.write() as session:
            lock_labels(session, dataset := find(session, Dataset, request.parent))
            if (recall := session.get(Recall, recall_id)) is None:
                if caller().role == ROLE_REVIEWER and newest_recall(session, dataset):
                    raise not_allowed(
                        f"{dataset.title} has a recall audit already, and a reviewer may not open another."
                    )
                recall = open_recall(session, dataset, recall_id, *settings, request.recall.whole)
                plan_preparation(session, recall)
                start_default_embedding(session, dataset)  # for its precision audit
        self.context.jobs_changed.set()
        return describe_recall(self.context, recall.name)

    def GetRecall(self, request: pb.GetRecallRequest) -> pb.Recall:
        return describe_recall(self.context, request.name)

    def ListRecalls(self, request: pb.ListRecallsRequest) -> pb.ListRecallsResponse:
        with self.read() as session:
            own = newest_first(Recall).filter_by(dataset_id=find(session, Dataset, request.parent).id)
            rows, token = page_of_rows(session, own, request)
        return pb.ListRecallsResponse(
            recalls=[describe_recall(self.context, one.name) for one in rows], next_page_token=token
        )

    def AssignPassages(self, request: pb.AssignPassagesRequest) -> pb.AssignPassagesResponse:
        assignment = Assignment(caller().holder, request.count or 10, self.context.settings.hold_seconds)
        return assign_passages(self.context, request.name, assignment)

    def GetPassage(self, request: pb.GetPassageRequest) -> pb.Passage:
        with self.read() as session:
            dataset, number = find_passage(session, request.name)
            reach = WHOLE_DOCUMENT if request.whole_document else CONTEXT_CHARACTERS
            return show_passages(session, dataset, [number], reach)[0]

    def CreateReading(self, request: pb.CreateReadingRequest) -> pb.Reading:
        reading_id = request_key(request.reading.passage, request.request_id)
        with self.write() as session:
            return answer(
                session, {reading_id: request.reading}, caller().holder, self.context.settings.hold_seconds
            )[0]

    def ListReadPassages(self, request: pb.ListReadPassagesRequest) -> pb.ListReadPassagesResponse:
        holder = caller().holder
        with self.read() as session:
            dataset = find(session, Dataset, request.parent)
            own = select(PassageAnswer.position).filter_by(dataset_id=dataset.id)
            if request.own:
                theirs = select(Reading.position).filter_by(dataset_id=dataset.id, reviewer=holder)
                own = own.where(PassageAnswer.position.in_(theirs))
            own = own.filter_by(disputed=True) if request.disputed else own
            own = own.where(PassageAnswer.count > 0) if request.marked else own
            numbers, token = page_of_rows(session, own.order_by(PassageAnswer.sequence.desc()), request)
            passages = read_passages(session, dataset, numbers, holder if request.own else None)
        return pb.ListReadPassagesResponse(passages=passages, next_page_token=token)

    def ListRecallSubgroups(self, request: pb.ListRecallSubgroupsRequest) -> pb.ListRecallSubgroupsResponse:
        page, token = page_of(subgroups(self.context, request.parent, request.field), request)
        return pb.ListRecallSubgroupsResponse(subgroups=page, next_page_token=token)

    def ListMissGroups(self, request: pb.ListMissGroupsRequest) -> pb.ListMissGroupsResponse:
        page, token = page_of(miss_groups(self.context, request.parent), request)
        return pb.ListMissGroupsResponse(groups=page, next_page_token=token)
