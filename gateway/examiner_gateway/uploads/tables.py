"""Uploads under way."""

import time
from typing import Any

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from examiner_gateway.storage.base import Resource
from examiner_gateway.storage.scope import InProject


class Upload(InProject, Resource):
    """Until the commit, its documents and matches are stored under its id, which no other row names."""

    __tablename__ = "uploads"

    request_key: Mapped[str | None] = mapped_column(unique=True)
    """None if the gateway makes it itself."""
    settings: Mapped[dict[str, Any]]
    """The `Upload` message."""
    touched: Mapped[float] = mapped_column(default=time.time)
    chunk_count: Mapped[int] = mapped_column(default=0)
    last_chunk_hash: Mapped[str] = mapped_column(default="")
    file_bytes: Mapped[int | None] = mapped_column(BigInteger)
    """Set if the chunks are parts of files."""
    reading: Mapped[bool] = mapped_column(default=False)
    """A commit is turning its files into documents and matches."""
    corpus_id: Mapped[str | None]
    """The stored corpus that it names. It then has no documents of its own."""
    scanned_files: Mapped[int | None]
    """How many of that corpus's files have been searched with its pattern. None unless a scan has begun."""
    scanned: Mapped[bool] = mapped_column(default=False)
    """All have."""
    batch_count: Mapped[int] = mapped_column(default=0)
    document_count: Mapped[int] = mapped_column(default=0)
    match_count: Mapped[int] = mapped_column(default=0)
    text_bytes: Mapped[int] = mapped_column(BigInteger, default=0)
    record_bytes: Mapped[int] = mapped_column(BigInteger, default=0)
    documents_hash: Mapped[str] = mapped_column(default="")
    fields_hash: Mapped[str] = mapped_column(default="")
    matches_hash: Mapped[str] = mapped_column(default="")
    metadata_fields: Mapped[list[str]] = mapped_column(default=list)
    by_rule: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """With a `rule_field`, each rule's `Part` by its title. The matches are then stored under those parts' ids."""
    result: Mapped[str | None]
