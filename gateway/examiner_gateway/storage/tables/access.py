"""Who may call."""

from sqlalchemy.orm import Mapped, mapped_column

from examiner_gateway.storage.tables.base import Resource


class Token(Resource):
    __tablename__ = "tokens"

    holder: Mapped[str]
    role: Mapped[int]
    secret_hash: Mapped[str] = mapped_column(unique=True)
    expires: Mapped[float]
