"""RuleService."""

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from examiner_gateway.api.uploads import MAX_GUIDELINE
from examiner_gateway.clusters import find_scope
from examiner_gateway.datasets import adopted_embedding, newest_audit, newest_clustering
from examiner_gateway.filters import filter_matches
from examiner_gateway.labels import counted_labels
from examiner_gateway.matches import CONTEXT_CHARACTERS, WHOLE_DOCUMENT, find_match, load_matches
from examiner_gateway.parts import Servicer
from examiner_gateway.resources import (
    as_time,
    check_text,
    find,
    newest_first,
    not_ready,
    page_bounds,
    page_of_rows,
)
from examiner_gateway.scheduling.status import operation_to_proto
from examiner_gateway.storage.tables import Check, Dataset, Label, Operation, Rule, Version
from pattern_examiner.v1 import rules_pb2 as pb
from pattern_examiner.v1.common_pb2 import STATE_SUCCEEDED


class RuleService(Servicer):
    def ListRules(self, request: pb.ListRulesRequest) -> pb.ListRulesResponse:
        with self.read() as session:
            title = check_text("title", request.title.strip(), 300)
            wanted = newest_first(Rule).filter_by(title=title) if title else newest_first(Rule)
            rules, token = page_of_rows(session, wanted, request)
            response = pb.ListRulesResponse(next_page_token=token)
            for rule in rules:
                versions = response.rules.add(name=rule.name, title=rule.title).versions
                for version in rule.versions:
                    versions.append(_version_to_proto(version))
                    versions[-1].datasets.extend(_dataset_to_proto(session, row) for row in version.datasets)
        return response

    def SetGuideline(self, request: pb.SetGuidelineRequest) -> pb.RuleVersion:
        guideline = check_text("The guideline", request.guideline.strip(), MAX_GUIDELINE)
        with self.write() as session:
            version = find(session, Version, request.name, lock=True)
            labelled = exists().where(Label.dataset_id == Dataset.id, Dataset.version_id == version.id)
            if version.guideline not in ("", guideline) and session.scalar(select(labelled)):
                raise not_ready(
                    "Labels were made under this guideline, so it stays. "
                    "Import the matches again with the new guideline, which makes a new version."
                )
            version.guideline = guideline
        return _version_to_proto(version)

    def GetDataset(self, request: pb.GetDatasetRequest) -> pb.Dataset:
        with self.read() as session:
            return _dataset_to_proto(session, find(session, Dataset, request.name))

    def ListMatches(self, request: pb.ListMatchesRequest) -> pb.ListMatchesResponse:
        start, size = page_bounds(request)
        with self.read() as session:
            scope = find_scope(session, self.parts.artifacts, request.parent)
            members, labels = scope.members, counted_labels(session, scope.dataset.id)
            matches, rest = filter_matches(
                session, scope.dataset, members[members >= start], labels, request.filter, size
            )
        return pb.ListMatchesResponse(matches=matches, next_page_token="" if rest is None else str(rest))

    def GetMatch(self, request: pb.GetMatchRequest) -> pb.Match:
        reach = WHOLE_DOCUMENT if request.whole_document else CONTEXT_CHARACTERS
        with self.read() as session:
            dataset, index = find_match(session, request.name)
            return load_matches(session, dataset, [index], counted_labels(session, dataset.id), reach)[0]


def _version_to_proto(version: Version) -> pb.RuleVersion:
    return pb.RuleVersion(
        name=version.name,
        number=version.number,
        pattern=version.pattern,
        tag=version.tag,
        guideline=version.guideline,
    )


def _dataset_to_proto(session: Session, dataset: Dataset) -> pb.Dataset:
    clustering = newest_clustering(session, dataset)
    check = session.scalar(newest_first(Check).filter_by(dataset_id=dataset.id).limit(1))
    operation = session.scalar(newest_first(Operation).filter_by(dataset_id=dataset.id, bulk=False).limit(1))
    if operation and operation_to_proto(session, operation).state == STATE_SUCCEEDED:
        operation = None
    embedding, audit = adopted_embedding(session, dataset), newest_audit(session, dataset)
    return pb.Dataset(
        name=dataset.name,
        title=dataset.title,
        rule=dataset.version.rule.title,
        version=_version_to_proto(dataset.version),
        corpus=dataset.corpus.name,
        document_count=dataset.corpus.document_count,
        match_count=dataset.match_count,
        label_count=len(counted_labels(session, dataset.id)),
        fingerprint=dataset.fingerprint,
        metadata_fields=dataset.metadata_fields,
        embedding=embedding.name if embedding else "",
        clustering=clustering.name if clustering else "",
        operation=operation.name if operation else "",
        audit=audit.name if audit else "",
        check=check.name if check else "",
        create_time=as_time(dataset.created),
    )
