"""AuditService."""

import secrets
from collections import Counter

from sqlalchemy import select

from examiner_common.translate import goal_from_proto
from examiner_gateway.access import caller, request_key
from examiner_gateway.assigning import assign
from examiner_gateway.datasets import load_ledger
from examiner_gateway.labels import counted_labels
from examiner_gateway.matches import find_match, load_matches
from examiner_gateway.parts import Servicer
from examiner_gateway.resources import as_time, check_text, find, newest_first, page_of_rows, split_number
from examiner_gateway.storage.tables import Audit, Dataset, Label
from pattern_examiner.client.messages import ANSWERS
from pattern_examiner.errors import InputError
from pattern_examiner.v1 import audits_pb2 as pb
from pattern_examiner.v1.common_pb2 import ANSWER_NOK, ANSWER_OK, ANSWER_UNSPECIFIED, ANSWER_UNSURE, Answer
from pattern_examiner.v1.estimator_pb2 import EstimateLedgerRequest

MAX_HAND = 500


class AuditService(Servicer):
    def CreateAudit(self, request: pb.CreateAuditRequest) -> pb.Audit:
        given, audit_id = request.audit, request_key("audit", request.request_id)
        goal = goal_from_proto(given.goal)
        seed = given.seed if given.HasField("seed") else secrets.randbits(32)
        with self.write() as session:
            dataset = find(session, Dataset, request.parent)
            if (audit := session.get(Audit, audit_id)) is None:
                audit = Audit(id=audit_id, dataset_id=dataset.id, seed=seed, bar=goal.bar, width=goal.width)
                session.add(audit)
        return self._describe(audit.name)

    def GetAudit(self, request: pb.GetAuditRequest) -> pb.Audit:
        return self._describe(request.name)

    def ListAudits(self, request: pb.ListAuditsRequest) -> pb.ListAuditsResponse:
        with self.read() as session:
            own = newest_first(Audit).filter_by(dataset_id=find(session, Dataset, request.parent).id)
            audits, token = page_of_rows(session, own, request)
        return pb.ListAuditsResponse(
            audits=[self._describe(audit.name) for audit in audits], next_page_token=token
        )

    def AssignMatches(self, request: pb.AssignMatchesRequest) -> pb.AssignMatchesResponse:
        if not 0 <= request.count <= MAX_HAND:
            raise InputError(f"count must be between 1 and {MAX_HAND}, got {request.count}.")
        hand = assign(self.parts, request.name, caller().holder, request.count or 5)
        with self.read() as session:
            matches = load_matches(session, find(session, Audit, request.name).dataset, hand, labels={})
        for match in matches:
            match.metadata.clear()
        return pb.AssignMatchesResponse(matches=matches, hold_seconds=self.parts.settings.hold_seconds)

    def CreateLabel(self, request: pb.CreateLabelRequest) -> pb.Label:
        given = request.label
        if given.answer not in ((ANSWER_UNSPECIFIED,) if given.withdrawn else ANSWERS.values()):
            raise InputError("A label has an answer (OK, NOK or unsure), or else withdraws one.")
        if given.reason.strip() and given.answer != ANSWER_NOK:
            raise InputError("Only NOK takes a reason. Use a comment for anything else.")
        label_id = request_key(given.match, request.request_id)
        with self.write() as session:
            dataset, index = find_match(session, given.match)
            if (label := session.scalar(select(Label).filter_by(id=label_id))) is None:
                label = Label(
                    id=label_id,
                    dataset_id=dataset.id,
                    position=index,
                    reviewer=caller().holder,
                    answer=given.answer,
                    reason=check_text("A reason", " ".join(given.reason.split()), 100),
                    comment=check_text("A comment", given.comment, 2000),
                )
                session.add(label)
        return _label_to_proto(label)

    def ListLabels(self, request: pb.ListLabelsRequest) -> pb.ListLabelsResponse:
        parent, index = split_number(request.parent, "matches")
        with self.read() as session:
            own = select(Label).filter_by(dataset_id=find(session, Dataset, parent).id)
            own = own if index is None else own.filter_by(position=index)
            labels, token = page_of_rows(session, own.order_by(Label.sequence.desc()), request)
        return pb.ListLabelsResponse(labels=map(_label_to_proto, labels), next_page_token=token)

    def _describe(self, name: str) -> pb.Audit:
        with self.read() as session:
            audit = find(session, Audit, name)
            ledger = load_ledger(session, audit.dataset, audit, counted_labels(session, audit.dataset_id))
        answers = Counter(ledger.labels.values())
        return pb.Audit(
            name=audit.name,
            dataset=audit.dataset.name,
            goal=ledger.goal,
            seed=audit.seed,
            result=self.parts.estimator.EstimateLedger(EstimateLedgerRequest(ledger=ledger)),
            label_count=answers.total(),
            ok_count=answers[ANSWER_OK],
            unsure_count=answers[ANSWER_UNSURE],
            create_time=as_time(audit.created),
        )


def _label_to_proto(label: Label) -> pb.Label:
    return pb.Label(
        name=f"labels/{label.id}",
        match=f"datasets/{label.dataset_id}/matches/{label.position}",
        answer=Answer.ValueType(label.answer),
        reason=label.reason,
        comment=label.comment,
        withdrawn=label.answer == ANSWER_UNSPECIFIED,
        reviewer=label.reviewer,
        create_time=as_time(label.created),
    )
