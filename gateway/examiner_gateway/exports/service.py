"""RuleService's exports."""

from functools import partial
from pathlib import Path

from sqlalchemy.orm import Session

from examiner_gateway.access.callers import caller
from examiner_gateway.context import Servicer
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.exports.parts import export_part
from examiner_gateway.exports.suites import suite_file
from examiner_gateway.exports.writing import export
from examiner_gateway.labels.disclosures import disclose, disclose_passages
from examiner_gateway.labels.readings import marked_passages
from examiner_gateway.labels.twins import related_datasets
from examiner_gateway.resources import find
from examiner_gateway.studies.tables import Study
from pattern_examiner.core.private_files import write_private
from pattern_examiner.v1 import rules_pb2 as pb
from pattern_examiner.v1.common_pb2 import FilePart


class ExportService(Servicer):
    part_of = "RuleService"

    def ExportMatches(self, request: pb.ExportMatchesRequest) -> FilePart:
        context, file_format = self.context, request.format or "csv"
        with context.database.read() as session:
            dataset = find(session, Dataset, request.name)
        make = partial(export, context, dataset.name, file_format, request.request_id)
        part = export_part(context, dataset, file_format, request.request_id, request.offset, make)
        if not request.offset:
            with context.database.write() as session:
                disclose(session, find(session, Dataset, request.name), caller().holder)
        return part

    def ExportSuite(self, request: pb.ExportSuiteRequest) -> FilePart:
        context, kind = self.context, f"suite {request.name} {request.with_notes}"
        with context.database.read() as session:
            datasets = _by_rule(session, request.name)

            def make(path: Path) -> None:
                write_private(path, suite_file(session, datasets, request.with_notes))

            # A study's rules share their notes, so a deletion of any reaches the first one's exports.
            first = next(iter(datasets.values()))
            part = export_part(context, first, kind, request.request_id, request.offset, make)
        if not request.offset:
            with context.database.write() as session:
                for dataset in _by_rule(session, request.name).values():
                    _disclose_all(session, dataset)
        return part


def _by_rule(session: Session, name: str) -> dict[str, Dataset]:
    found = find(session, (Dataset, Study), name)
    if isinstance(found, Study):
        return {rule.title: rule.dataset for rule in found.rules}
    return {found.version.rule.title: found}


def _disclose_all(session: Session, dataset: Dataset) -> None:
    """A suite also holds the answers that were given for the rule's other versions."""
    for one in session.scalars(related_datasets(dataset).where(~Dataset.expired)).all():
        disclose(session, one, caller().holder)
        disclose_passages(
            session, one, caller().holder, [row.position for row, _ in marked_passages(session, one)]
        )
