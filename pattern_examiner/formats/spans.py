"""Rows that each hold one match: a text, a start and an end."""

from collections import Counter
from collections.abc import Iterable, Iterator

from pattern_examiner.formats.ids import numbered, span_id, text_id
from pattern_examiner.formats.offsets import take_span
from pattern_examiner.formats.rows import Row, quote
from pattern_examiner.matches import Document, Match

EXTRACTED = ("value", "unit")


def span_records(rows: Iterable[Row], text_column: str) -> Iterator[Document | Match]:
    """Each row's match, after its document if that is new. Only ids and hashes are kept between rows."""
    documents: dict[str, tuple[str, str]] = {}  # id -> the text's hash, and where it first came
    match_places: dict[str, str] = {}
    copies: Counter[str] = Counter()
    text, digest = "", text_id("")
    for row in rows:
        if (row_text := row.take_text(text_column)) != text:
            text, digest = row_text, text_id(row_text)
        start, end = take_span(row, text)

        document_id = row.take_id("document_id") or digest
        if document_id not in documents:
            documents[document_id] = digest, row.place
            yield Document(document_id, text)
        elif documents[document_id][0] != digest:
            raise row.error(
                f"the document_id {quote(document_id)} has another text in {documents[document_id][1]}. "
                "Give the whole note in each of its rows. If the rows hold excerpts, rename the column "
                "(to note_id, say), and it is kept as metadata."
            )

        match_id = row.take_id("id") or numbered(span_id(document_id, start, end), copies)
        if match_id in match_places:
            raise row.error(
                f"the id {quote(match_id)} is already used in {match_places[match_id]}. Give each match an "
                "id of its own. If the column names the note, rename it to document_id."
            )
        match_places[match_id] = row.place

        metadata = row.take_rest()
        extracted = {name: metadata.pop(name) for name in EXTRACTED if name in metadata}
        yield Match(match_id, document_id, text, start, end, extracted, metadata)
