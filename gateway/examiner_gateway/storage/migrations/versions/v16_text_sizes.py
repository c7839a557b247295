"""A corpus knows how much text it has."""

import sqlalchemy as sa
from alembic import op

revision = "16"
down_revision = "15"


def upgrade() -> None:
    for table in ("corpora", "uploads"):
        op.add_column(table, sa.Column("text_bytes", sa.BigInteger(), nullable=False, server_default="0"))
        op.execute(
            f"update {table} set text_bytes = "
            f"(select coalesce(sum(length(text)), 0) from documents where corpus_id = {table}.id)"
        )
