"""Who may call, and who did what."""

from sqlalchemy import ForeignKey, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from examiner_gateway.storage.base import Resource


class Project(Resource):
    __tablename__ = "projects"

    title: Mapped[str]
    groups: Mapped[dict[str, int]] = mapped_column(default=dict)
    """The role of each group of the OpenID Connect provider."""
    deleted: Mapped[bool] = mapped_column(server_default=false(), default=False)
    """Only its access log and its deletions are left."""


class Token(Resource):
    """It has a project and a role or, if it stands for a sign-in, its holder's groups."""

    __tablename__ = "tokens"

    holder: Mapped[str]
    project_id: Mapped[str | None] = mapped_column(ForeignKey("projects.id"))
    role: Mapped[int | None]
    groups: Mapped[list[str]] = mapped_column(default=list)
    secret_hash: Mapped[str] = mapped_column(unique=True)
    expires: Mapped[float]

    project: Mapped[Project | None] = relationship(viewonly=True)
