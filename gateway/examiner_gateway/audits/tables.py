"""Audits, and signatures."""

from typing import cast

from sqlalchemy import BigInteger, select
from sqlalchemy.orm import Mapped, Session, joinedload, mapped_column, object_session, relationship

from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.sampling.tables import Sample
from examiner_gateway.storage.base import Resource, part_of
from examiner_gateway.storage.scope import InProject


class Audit(InProject, Resource):
    __tablename__ = "audits"

    dataset_id: Mapped[str] = mapped_column(part_of("datasets"), index=True)
    sample_id: Mapped[str] = mapped_column(part_of("samples"), index=True)
    seed: Mapped[int] = mapped_column(BigInteger)
    bar: Mapped[float | None]
    width: Mapped[float | None]
    second_look_share: Mapped[float]
    inherited_draws: Mapped[int] = mapped_column(default=0)
    """How many of its sample's draws had been seen when it was opened."""

    dataset: Mapped[Dataset] = relationship()
    sample: Mapped[Sample] = relationship()

    @property
    def samples(self) -> list[Sample]:
        return [self.sample]

    @property
    def current(self) -> "Audit":
        """Its dataset's newest audit, to which labelling goes."""
        siblings = (
            select(Audit).filter_by(dataset_id=self.dataset_id).order_by(Audit.created.desc(), Audit.id)
        )
        return (
            cast(Session, object_session(self))
            .scalars(siblings.limit(1).options(joinedload(Audit.sample)))
            .one()
        )


class Signature(InProject, Resource):
    """Of an audit's report, or of a study's."""

    __tablename__ = "signatures"

    audit_id: Mapped[str | None] = mapped_column(part_of("audits"), index=True)
    study_id: Mapped[str | None] = mapped_column(part_of("studies"), index=True)
    signer: Mapped[str]
    role: Mapped[str]
    digest: Mapped[str]
    report: Mapped[bytes] = mapped_column(deferred=True)
    """The JSON of the report that was signed. It holds no note text."""

    @property
    def subject(self) -> str:
        return f"audits/{self.audit_id}" if self.audit_id else f"studies/{self.study_id}"
