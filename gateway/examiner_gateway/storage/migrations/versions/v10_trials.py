"""An embedding may have been tried unasked."""

import sqlalchemy as sa
from alembic import op

revision = "10"
down_revision = "9"


def upgrade() -> None:
    op.add_column("embeddings", sa.Column("trial", sa.String(), nullable=True))
