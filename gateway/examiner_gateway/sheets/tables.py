"""What went out in sheets."""

from sqlalchemy import String
from sqlalchemy.orm import Mapped, mapped_column

from examiner_gateway.storage.base import Base, part_of
from pattern_examiner.reviews import Unit


class SheetRow(Base):
    """A match or a passage that went out in a sheet."""

    __tablename__ = "sheet_rows"

    dataset_id: Mapped[str] = mapped_column(part_of("datasets"), primary_key=True)
    unit: Mapped[Unit] = mapped_column(String, primary_key=True, default="matches")
    reviewer: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    guided: Mapped[bool | None]
    """Whether the sheet held a guideline."""
