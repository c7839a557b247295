"""Which hints a dataset has, and which of its fields they keep from view."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_gateway.datasets.tables import Dataset, Hint, Version
from examiner_gateway.jobs.states import artifact_of
from pattern_examiner.core.errors import InputError
from pattern_examiner.reviews import Unit
from pattern_examiner.v1.common_pb2 import Artifact


def hints_of(session: Session, dataset: Dataset) -> list[Hint]:
    """Oldest first."""
    return list(
        session.scalars(select(Hint).filter_by(dataset_id=dataset.id).order_by(Hint.created, Hint.id))
    )


def scores_of(hint: Hint) -> Artifact | None:
    """None until a judge's job has succeeded."""
    if hint.job:
        return artifact_of(hint.job, "hint")
    return Artifact(path=f"datasets/{hint.dataset_id}/{hint.name}")


def ready_hints(session: Session, dataset: Dataset, unit: Unit) -> list[tuple[Hint, Artifact]]:
    """Those that steer. A judge's scores stay in use until its next are done."""
    own = ((one, scores_of(one)) for one in hints_of(session, dataset) if one.unit == unit)
    return list({one.source: (one, scores) for one, scores in own if scores}.values())


def hidden_fields(session: Session, dataset: Dataset) -> set[str]:
    """Those that are hints in any dataset of its rule, since labels carry over among those."""
    fields = select(Hint.title).filter_by(job_id=None).join(Hint.dataset).join(Dataset.version)
    return set(session.scalars(fields.where(Version.rule_id == dataset.version.rule_id)))


def refuse_hints(session: Session, dataset: Dataset, fields: set[str], use: str) -> None:
    """For a use of fields that would tell a reviewer their values."""
    if hidden := sorted(fields and fields & hidden_fields(session, dataset)):
        raise InputError(
            f"The field {hidden[0]!r} is a hint, which reviewers must not see, so it cannot {use}."
        )
