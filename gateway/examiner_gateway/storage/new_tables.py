"""A short way for a migration to make a table."""

from typing import Any

import sqlalchemy as sa
from alembic import op

TEXT, NUMBER, FLAG, REAL = sa.String(), sa.Integer(), sa.Boolean(), sa.Double[float]()


def create_table(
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
