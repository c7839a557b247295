"""Recall audits: a corpus's passages, their readings, and samples that draw them."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "8"
down_revision = "7"

_TEXT, _NUMBER, _FLAG, _REAL = sa.String(), sa.Integer(), sa.Boolean(), sa.Double[float]()


def upgrade() -> None:
    op.add_column("corpora", sa.Column("passage_count", _NUMBER, nullable=True))
    op.add_column("corpora", sa.Column("deleted_passages", sa.LargeBinary(), nullable=True))
    op.add_column("samples", sa.Column("match_count", _NUMBER, nullable=True))
    for table in ("samples", "reservations", "disclosures", "sheet_rows"):
        op.add_column(table, sa.Column("unit", _TEXT, nullable=False, server_default="matches"))
    for table in ("disclosures", "sheet_rows"):
        with op.batch_alter_table(table) as changed:
            changed.drop_constraint(op.f(f"pk_{table}"), type_="primary")
            changed.create_primary_key(op.f(f"pk_{table}"), ["dataset_id", "unit", "reviewer", "position"])
    of_dataset = {"dataset_id": "datasets"}
    _create(
        "cuts", ["corpus_id", "first"], {"corpus_id": "corpora"}, [["corpus_id", "document_id"]],
        corpus_id=_TEXT, first=_NUMBER, document_id=_TEXT, ends=sa.LargeBinary(),
    )  # fmt: skip
    _create(
        "readings", ["sequence"], of_dataset, [["dataset_id", "position"]],
        sa.UniqueConstraint("id", name=op.f("uq_readings_id")),
        sequence=_NUMBER, id=_TEXT, dataset_id=_TEXT, position=_NUMBER, reviewer=_TEXT, marks=[sa.JSON()],
        kind=_TEXT, file=_TEXT, blind=_FLAG, created=_REAL,
    )  # fmt: skip
    _create(
        "passage_answers", ["dataset_id", "position"], of_dataset, [["dataset_id", "kind", "count", "position"]],
        dataset_id=_TEXT, position=_NUMBER, sequence=_NUMBER, reviewer=_TEXT, kind=_TEXT, marks=sa.JSON(),
        count=_NUMBER, disputed=_FLAG, first_look=[sa.JSON()], second_look=[sa.JSON()],
    )  # fmt: skip
    _create(
        "recalls", ["id"], of_dataset | {"sample_id": "samples"}, [["dataset_id"], ["sample_id"], ["project_id"]],
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name=op.f("fk_recalls_project_id")),
        id=_TEXT, dataset_id=_TEXT, sample_id=[_TEXT], seed=sa.BigInteger(), bar=[_REAL], width=[_REAL],
        second_look_share=_REAL, inherited_draws=_NUMBER, whole=_FLAG, fitted_count=_NUMBER, project_id=_TEXT,
        created=_REAL,
    )  # fmt: skip


def _create(
    name: str,
    key: list[str],
    owners: dict[str, str],
    indexes: list[list[str]],
    *more: sa.Constraint,
    **types: Any,
) -> None:
    """A type in a list may be null."""
    op.create_table(
        name,
        *(
            sa.Column(column, kind[0] if isinstance(kind, list) else kind, nullable=isinstance(kind, list))
            for column, kind in types.items()
        ),
        sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{name}")),
        *(
            sa.ForeignKeyConstraint(
                [column], [f"{owner}.id"], name=op.f(f"fk_{name}_{column}"), ondelete="CASCADE"
            )
            for column, owner in owners.items()
        ),
        *more,
    )
    for columns in indexes:
        op.create_index(op.f(f"ix_{name}_{'_'.join(columns)}"), name, columns)
