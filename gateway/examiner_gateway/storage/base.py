"""What every table has."""

import time
from typing import Any, ClassVar

from sqlalchemy import JSON, Double, ForeignKey, MetaData
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        float: Double,
        dict[str, Any]: JSON,
        dict[str, str]: JSON,
        dict[str, int]: JSON,
        list[str]: JSON,
        list[list[int]]: JSON(none_as_null=True),
    }


class Resource(Base):
    """A row that the API knows by the name `<collection>/<id>`, where the collection is the table."""

    __abstract__ = True

    id: Mapped[str] = mapped_column(primary_key=True, sort_order=-1)
    created: Mapped[float] = mapped_column(default=time.time)

    @property
    def name(self) -> str:
        return f"{self.__tablename__}/{self.id}"


def part_of(table: str) -> ForeignKey:
    """A reference to a row without which this one is deleted too."""
    return ForeignKey(f"{table}.id", ondelete="CASCADE")
