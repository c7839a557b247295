"""Recall audits: a corpus's passages, their readings, and samples that draw them."""

import sqlalchemy as sa
from alembic import op

from examiner_gateway.storage.new_tables import FLAG, NUMBER, REAL, TEXT, create_table

revision = "8"
down_revision = "7"


def upgrade() -> None:
    op.add_column("corpora", sa.Column("passage_count", NUMBER, nullable=True))
    op.add_column("corpora", sa.Column("deleted_passages", sa.LargeBinary(), nullable=True))
    op.add_column("samples", sa.Column("match_count", NUMBER, nullable=True))
    for table in ("samples", "reservations", "disclosures", "sheet_rows"):
        op.add_column(table, sa.Column("unit", TEXT, nullable=False, server_default="matches"))
    for table in ("disclosures", "sheet_rows"):
        with op.batch_alter_table(table) as changed:
            changed.drop_constraint(op.f(f"pk_{table}"), type_="primary")
            changed.create_primary_key(op.f(f"pk_{table}"), ["dataset_id", "unit", "reviewer", "position"])
    of_dataset = {"dataset_id": "datasets"}
    create_table(
        "cuts", ["corpus_id", "first"], {"corpus_id": "corpora"}, [["corpus_id", "document_id"]],
        corpus_id=TEXT, first=NUMBER, document_id=TEXT, ends=sa.LargeBinary(),
    )  # fmt: skip
    create_table(
        "readings", ["sequence"], of_dataset, [["dataset_id", "position"]],
        sa.UniqueConstraint("id", name=op.f("uq_readings_id")),
        sequence=NUMBER, id=TEXT, dataset_id=TEXT, position=NUMBER, reviewer=TEXT, marks=[sa.JSON()],
        kind=TEXT, file=TEXT, blind=FLAG, created=REAL,
    )  # fmt: skip
    create_table(
        "passage_answers", ["dataset_id", "position"], of_dataset, [["dataset_id", "kind", "count", "position"]],
        dataset_id=TEXT, position=NUMBER, sequence=NUMBER, reviewer=TEXT, kind=TEXT, marks=sa.JSON(),
        count=NUMBER, disputed=FLAG, first_look=[sa.JSON()], second_look=[sa.JSON()],
    )  # fmt: skip
    create_table(
        "recalls", ["id"], of_dataset | {"sample_id": "samples"}, [["dataset_id"], ["sample_id"], ["project_id"]],
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name=op.f("fk_recalls_project_id")),
        id=TEXT, dataset_id=TEXT, sample_id=[TEXT], seed=sa.BigInteger(), bar=[REAL], width=[REAL],
        second_look_share=REAL, inherited_draws=NUMBER, whole=FLAG, fitted_count=NUMBER, project_id=TEXT,
        created=REAL,
    )  # fmt: skip
