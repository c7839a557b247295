"""ComparisonService."""

import secrets

from sqlalchemy import func, select
from sqlalchemy.orm import Session, aliased

from examiner_gateway.mending.comparing import comparisons_of, load_parts
from examiner_gateway.parts import Servicer
from examiner_gateway.resources import as_time, find, hashed_id, not_ready, page_of
from examiner_gateway.storage.database import insert_new
from examiner_gateway.storage.tables import Comparison, Dataset, Document
from pattern_examiner.errors import InputError
from pattern_examiner.v1 import comparisons_pb2 as pb
from pattern_examiner.v1.estimator_pb2 import EstimateChangeRequest


class ComparisonService(Servicer):
    def CreateComparison(self, request: pb.CreateComparisonRequest) -> pb.Comparison:
        with self.write() as session:
            old, new = (find(session, Dataset, name) for name in (request.old_dataset, request.new_dataset))
            if old is new or old.version.rule_id != new.version.rule_id:
                raise InputError("Name two different datasets of one rule.")
            if old.version.guideline != new.version.guideline:
                raise not_ready(
                    "The two versions have different guidelines, so OK does not mean the same in both."
                )
            if 2 * _shared_documents(session, old, new) < min(
                old.corpus.document_count, new.corpus.document_count
            ):
                raise not_ready(
                    f"{old.title} and {new.title} are mostly of different notes, so matches would seem lost and gained "
                    "that are not. Run both versions over the same notes."
                )
            comparison_id = hashed_id(old.id, new.id)
            insert_new(
                session,
                Comparison,
                [{"id": comparison_id, "old_id": old.id, "new_id": new.id, "seed": secrets.randbits(32)}],
            )
        return self._describe(f"comparisons/{comparison_id}")

    def GetComparison(self, request: pb.GetComparisonRequest) -> pb.Comparison:
        return self._describe(request.name)

    def ListComparisons(self, request: pb.ListComparisonsRequest) -> pb.ListComparisonsResponse:
        with self.read() as session:
            rows, token = page_of(comparisons_of(session, find(session, Dataset, request.parent)), request)
        return pb.ListComparisonsResponse(
            comparisons=[self._describe(row.name) for row in rows], next_page_token=token
        )

    def _describe(self, name: str) -> pb.Comparison:
        with self.read() as session:
            row = find(session, Comparison, name)
            ledgers = {
                part: one.ledger for part, one in load_parts(session, self.parts.artifacts, row).items()
            }
        sizes = {
            part: pb.ComparedPart(size=one.size, label_count=len(one.labels)) for part, one in ledgers.items()
        }
        return pb.Comparison(
            name=row.name,
            old_dataset=row.old.name,
            new_dataset=row.new.name,
            kept=sizes["kept"],
            added=sizes["added"],
            removed=sizes["removed"],
            change=self.parts.estimator.EstimateChange(EstimateChangeRequest(parts=ledgers)).change,
            create_time=as_time(row.created),
        )


def _shared_documents(session: Session, old: Dataset, new: Dataset) -> int:
    if old.corpus_id == new.corpus_id:
        return old.corpus.document_count
    twin = aliased(Document)
    same = (twin.corpus_id == new.corpus_id) & (twin.id == Document.id) & (twin.text == Document.text)
    return (
        session.scalar(
            select(func.count())
            .select_from(Document)
            .join(twin, same)
            .where(Document.corpus_id == old.corpus_id)
        )
        or 0
    )
