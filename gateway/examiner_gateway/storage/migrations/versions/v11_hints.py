"""Hints: fields of scores, and a judge's."""

import sqlalchemy as sa
from alembic import op

from examiner_gateway.storage.new_tables import REAL, TEXT, create_table

revision = "11"
down_revision = "10"


def upgrade() -> None:
    create_table(
        "hints", ["id"], {"dataset_id": "datasets", "job_id": "jobs"}, [["dataset_id"], ["job_id"], ["project_id"]],
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name=op.f("fk_hints_project_id")),
        id=TEXT, dataset_id=TEXT, title=TEXT, unit=TEXT, job_id=[TEXT], project_id=TEXT, created=REAL,
    )  # fmt: skip
