"""AuditService."""

from itertools import groupby

from sqlalchemy import select

from examiner_gateway.access.callers import caller, request_key
from examiner_gateway.audits.answering import answer, disagreements_in
from examiner_gateway.audits.describing import describe_audit
from examiner_gateway.audits.opening import newest_audit, open_audit, settings_in
from examiner_gateway.audits.owners import open_samples
from examiner_gateway.audits.subgroups import subgroups_by_field, subgroups_by_reason
from examiner_gateway.audits.tables import Audit
from examiner_gateway.context import Servicer
from examiner_gateway.datasets.loading import load_dataset
from examiner_gateway.datasets.matches import load_matches
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.embeddings.default import start_default_embedding
from examiner_gateway.labels.answers import disputed_positions
from examiner_gateway.labels.messages import answered_matches, label_to_proto
from examiner_gateway.labels.repeats import offer_earlier_answers
from examiner_gateway.labels.standing import standing_labels
from examiner_gateway.labels.tables import Label
from examiner_gateway.labels.writing import lock_labels
from examiner_gateway.resources import find, newest_first, not_allowed, page_of, page_of_rows, split_number
from examiner_gateway.sampling.assignment import Assignment
from examiner_gateway.sampling.drawing import assign
from pattern_examiner.v1 import audits_pb2 as pb
from pattern_examiner.v1.tokens_pb2 import ROLE_REVIEWER


class AuditService(Servicer):
    def CreateAudit(self, request: pb.CreateAuditRequest) -> pb.Audit:
        audit_id, (goal, seed, share) = request_key("audit", request.request_id), settings_in(request.audit)
        with self.write() as session:
            lock_labels(session, dataset := find(session, Dataset, request.parent))
            if (audit := session.get(Audit, audit_id)) is None:
                if caller().role == ROLE_REVIEWER and newest_audit(session, dataset):
                    raise not_allowed(
                        f"{dataset.title} has an audit already, and a reviewer may not open another."
                    )
                audit = open_audit(session, dataset, audit_id, goal, seed, share)
                start_default_embedding(session, dataset)
        self.context.jobs_changed.set()
        return describe_audit(self.context, audit.name)

    def GetAudit(self, request: pb.GetAuditRequest) -> pb.Audit:
        return describe_audit(self.context, request.name)

    def ListAudits(self, request: pb.ListAuditsRequest) -> pb.ListAuditsResponse:
        with self.read() as session:
            own = newest_first(Audit).filter_by(dataset_id=find(session, Dataset, request.parent).id)
            audits, token = page_of_rows(session, own, request)
        return pb.ListAuditsResponse(
            audits=[describe_audit(self.context, one.name) for one in audits], next_page_token=token
        )

    def AssignMatches(self, request: pb.AssignMatchesRequest) -> pb.AssignMatchesResponse:
        seconds = self.context.settings.hold_seconds
        assignment = Assignment(caller().holder, request.count or 5, seconds)
        with self.context.database.glance() as session:
            name, sample_ids = open_samples(session, request.name)
        keys, matches = assign(self.context, assignment, sample_ids), []
        with self.read() as session:
            datasets = {one: load_dataset(session, one) for one in {key[0] for key in keys}}
            for dataset_id, run in groupby(keys, key=lambda key: key[0]):
                matches += load_matches(
                    session, datasets[dataset_id], [index for _, index in run], metadata=False
                )
            for dataset in datasets.values():
                own = [match for key, match in zip(keys, matches, strict=True) if key[0] == dataset.id]
                offer_earlier_answers(session, dataset, caller().holder, own)
        return pb.AssignMatchesResponse(matches=matches, hold_seconds=seconds, name=name)

    def CreateLabel(self, request: pb.CreateLabelRequest) -> pb.Label:
        label_id = request_key(request.label.match, request.request_id)
        with self.write() as session:
            return answer(
                session, request.label, label_id, caller().holder, self.context.settings.hold_seconds
            )

    def ListLabels(self, request: pb.ListLabelsRequest) -> pb.ListLabelsResponse:
        parent, index = split_number(request.parent, "matches")
        with self.read() as session:
            own = select(Label).filter_by(dataset_id=find(session, Dataset, parent).id)
            own = own if index is None else own.filter_by(position=index)
            own = own.filter_by(reviewer=caller().holder) if request.own else own
            labels, token = page_of_rows(session, own.order_by(Label.sequence.desc()), request)
        return pb.ListLabelsResponse(labels=map(label_to_proto, labels), next_page_token=token)

    def ListAnswers(self, request: pb.ListAnswersRequest) -> pb.ListAnswersResponse:
        with self.read() as session:
            dataset = find(session, Dataset, request.parent)
            standing = standing_labels(dataset.id, request.commented).order_by(Label.sequence.desc())
            labels, token = page_of_rows(session, standing, request)
            matches = answered_matches(session, dataset, sorted({one.position for one in labels}))
        by_index = {match.index: match for match in matches}
        answers = [
            pb.StandingAnswer(label=label_to_proto(one), match=by_index[one.position]) for one in labels
        ]
        return pb.ListAnswersResponse(answers=answers, next_page_token=token)

    def ListDisagreements(self, request: pb.ListDisagreementsRequest) -> pb.ListDisagreementsResponse:
        with self.read() as session:
            dataset = find(session, Dataset, request.parent)
            indices, token = page_of_rows(session, disputed_positions(dataset.id), request)
            disagreements = disagreements_in(session, dataset, indices)
        return pb.ListDisagreementsResponse(disagreements=disagreements, next_page_token=token)

    def ListSubgroups(self, request: pb.ListSubgroupsRequest) -> pb.ListSubgroupsResponse:
        if request.field:
            subgroups = subgroups_by_field(self.context, request.parent, request.field)
        else:
            subgroups = subgroups_by_reason(self.context, request.parent)
        page, token = page_of(subgroups, request)
        return pb.ListSubgroupsResponse(subgroups=page, next_page_token=token)
