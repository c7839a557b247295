"""What a format implements."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import ClassVar

from pattern_examiner.formats.notes import note_records
from pattern_examiner.formats.patterns import Pattern
from pattern_examiner.formats.rows import Row, field_name
from pattern_examiner.formats.source import Source
from pattern_examiner.formats.spans import span_records
from pattern_examiner.matches import Document, Match
from pattern_examiner.registry import Method


class Format(Method):
    """One way in which users hold matches or notes."""

    extensions: ClassVar[tuple[str, ...]] = ()
    """The extensions, in lower case, that choose this format when `--format` is not given."""

    @abstractmethod
    def records(self, source: Source, pattern: Pattern | None) -> Iterator[Document | Match]:
        """Each document once, before its first match, and the matches in file order."""


class Table(Format):
    """A format made of rows: matches with their offsets, or notes to search with a regex."""

    @abstractmethod
    def rows(self, source: Source, columns: tuple[str, ...]) -> Iterator[Row]:
        """The rows that are not empty. `columns` are those that the rows need, the text's first."""

    def records(self, source: Source, pattern: Pattern | None) -> Iterator[Document | Match]:
        text_column = field_name(source.options.text_column or "text")
        if pattern is None:
            return span_records(self.rows(source, (text_column, "start", "end")), text_column)
        rows = self.rows(source, (text_column,))
        return note_records(
            rows if source.options.text_column else _without_spans(rows), text_column, pattern
        )


def _without_spans(rows: Iterable[Row]) -> Iterator[Row]:
    """A span table repeats its notes, and its answers are about its own spans, not about the regex's."""
    for row in rows:
        if all(row.cells.get(name, "").strip().removesuffix(".0").isdigit() for name in ("start", "end")):
            raise row.error(
                "the row has a start and an end, so it is a match already. Leave out --pattern to read these "
                "matches, or add --text-column text to search each row's text as a note."
            )
        yield row
