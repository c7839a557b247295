"""Which ids of documents and matches the database can index."""

from pattern_examiner.core.limits import MAX_ID

MAX_ID_BYTES = 2_000
"""In UTF-8. A row of one of PostgreSQL's indexes holds about 2,700."""


def is_storable_id(text: str) -> bool:
    return 0 < len(text) <= MAX_ID and len(text.encode()) <= MAX_ID_BYTES and "\0" not in text
