"""A checked batch borrows the text of notes that its rule has stored before."""

import sqlalchemy as sa
from alembic import op

revision = "15"
down_revision = "14"


def upgrade() -> None:
    op.add_column("documents", sa.Column("file", sa.Integer(), nullable=True))
    op.add_column("documents", sa.Column("lender_id", sa.String(), nullable=True))
    borrowed = sa.text("lender_id IS NOT NULL")
    op.create_index(
        "ix_documents_lender_id_id",
        "documents",
        ["lender_id", "id"],
        sqlite_where=borrowed,
        postgresql_where=borrowed,
    )
