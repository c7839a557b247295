"""Studies, with their reviewers' time, their checks of attributes and their signatures."""

import sqlalchemy as sa
from alembic import op

from examiner_gateway.storage.new_tables import FLAG, NUMBER, REAL, TEXT, create_table

revision = "9"
down_revision = "8"


def upgrade() -> None:
    of_study, json = {"study_id": "studies"}, sa.JSON()
    create_table(
        "studies", ["id"], {"corpus_id": "corpora"}, [["corpus_id"], ["project_id"]], _in_project("studies"),
        sa.ForeignKeyConstraint(["previous_id"], ["studies.id"], name=op.f("fk_studies_previous_id"), ondelete="SET NULL"),
        id=TEXT, title=TEXT, corpus_id=TEXT, previous_id=[TEXT], figures=json, minutes=[REAL], answers=[NUMBER],
        joint=FLAG, whole=FLAG, seed=sa.BigInteger(), second_look_share=REAL, layout=TEXT, order=[TEXT], counts=json,
        last=[TEXT], turn=NUMBER, passage_rounds=NUMBER, fitted_count=NUMBER, closed=FLAG, project_id=TEXT, created=REAL,
    )  # fmt: skip
    create_table(
        "study_rules", ["study_id", "place"], of_study | {"dataset_id": "datasets"}, [["dataset_id"]],
        study_id=TEXT, place=NUMBER, dataset_id=TEXT, title=TEXT, bar=[REAL], width=[REAL], goal_figure=TEXT,
        attributes=json, opened=json,
    )  # fmt: skip
    create_table(
        "efforts", ["study_id", "place", "position", "reviewer"], of_study, [],
        study_id=TEXT, place=NUMBER, position=NUMBER, reviewer=TEXT, seconds=[REAL], words=NUMBER,
    )  # fmt: skip
    create_table(
        "attribute_checks", ["dataset_id", "position", "reviewer"], {"dataset_id": "datasets"}, [],
        dataset_id=TEXT, position=NUMBER, reviewer=TEXT, cells=json, corrections=json,
    )  # fmt: skip
    create_table(
        "signatures", ["id"], of_study, [["study_id"], ["project_id"]], _in_project("signatures"),
        id=TEXT, study_id=TEXT, signer=TEXT, role=TEXT, digest=TEXT, report=sa.LargeBinary(), project_id=TEXT, created=REAL,
    )  # fmt: skip
    op.add_column("uploads", sa.Column("by_rule", json, nullable=False, server_default="{}"))
    with op.batch_alter_table("samples") as samples:
        samples.add_column(sa.Column("study_id", TEXT, nullable=True))
        samples.create_foreign_key(
            op.f("fk_samples_study_id"), "studies", ["study_id"], ["id"], ondelete="CASCADE"
        )
        samples.create_index(op.f("ix_samples_study_id"), ["study_id"])


def _in_project(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name=op.f(f"fk_{table}_project_id"))
