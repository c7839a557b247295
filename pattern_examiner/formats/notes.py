"""Rows that each hold one note, searched with a regex."""

from collections import Counter
from collections.abc import Iterable, Iterator

from pattern_examiner.errors import InputError
from pattern_examiner.formats.ids import numbered, text_id
from pattern_examiner.formats.patterns import Pattern, search
from pattern_examiner.formats.rows import Row, quote
from pattern_examiner.matches import Document, Match


def note_records(rows: Iterable[Row], text_column: str, pattern: Pattern) -> Iterator[Document | Match]:
    """Each note and then its matches, with the row's other cells as their metadata."""
    first_seen: dict[str, str] = {}
    copies: Counter[str] = Counter()
    for row in rows:
        text = row.take_text(text_column)
        document_id = row.take_id("document_id") or row.take_id("id") or numbered(text_id(text), copies)
        if document_id in first_seen:
            raise row.error(
                f"the id {quote(document_id)} is already that of the note in {first_seen[document_id]}. "
                "Give each note an id of its own, or rename the column to keep it as metadata."
            )
        first_seen[document_id] = row.place or str(row.path)
        document = Document(document_id, text)
        metadata = row.take_rest()
        try:
            matches = search(document, pattern, metadata)
        except InputError as error:
            raise row.error(str(error)) from None
        yield document
        yield from matches
