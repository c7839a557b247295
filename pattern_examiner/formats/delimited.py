"""CSV and TSV, as programs and spreadsheets save them."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import ClassVar

from pattern_examiner.errors import InputError
from pattern_examiner.formats import limits
from pattern_examiner.formats.format import Table
from pattern_examiner.formats.rows import Row, field_name, listing, quote
from pattern_examiner.formats.source import Source

_QUOTING = (
    "A cell that holds the separator, a line break or a double quote must be wrapped in double quotes, "
    "with its own quotes doubled."
)
_LONGEST_HEADER = 100_000


class Csv(Table):
    """A table with a header, and commas, semicolons, tabs or bars between its cells."""

    name = "csv"
    extensions: ClassVar[tuple[str, ...]] = (".csv",)
    separators: ClassVar[str] = ",;\t|"
    """The first is that of a table with one column."""

    def rows(self, source: Source, columns: tuple[str, ...]) -> Iterator[Row]:
        # The limit is shared by the whole process, so it is only ever raised.
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_NOTE))
        lines = source.lines()
        header_line, separator, number = self._find_header(source, lines, columns)
        names: list[str] = []
        try:
            for cells in _split(chain([header_line], lines), separator, source, strict=True):
                if not names:
                    names = _names(cells, f"{source.path}, row {number}")
                elif any(map(str.strip, cells)) and not _repeats_header(cells, names):
                    yield _row(source, number, names, cells)
                number += 1
        except csv.Error as error:
            raise InputError(f"{source.path}, row {number}: {_explain(error)}") from None

    def _find_header(
        self, source: Source, lines: Iterator[str], columns: tuple[str, ...]
    ) -> tuple[str, str, int]:
        """The first line that names all `columns`, its separator and its number. Titles may stand above."""
        nearest: list[str] = []
        nearest_number = 0
        for number, line in enumerate(islice(lines, limits.MAX_TITLE_LINES + 1), 1):
            line = line.lstrip("\ufeff")
            for separator in source.options.separator or self.separators:
                cells = next(_split([line[:_LONGEST_HEADER]], separator, source, strict=False), [])
                names = [name for cell in cells if (name := field_name(cell))]
                if set(columns) <= set(names):
                    return line, separator, number
                if _likeness(names, columns) > _likeness(nearest, columns):
                    nearest, nearest_number = names, number
        if not nearest:
            raise InputError(f"{source.path}: there is no header. Start the file with: {','.join(columns)}")
        missing = [column for column in columns if column not in nearest]
        mends = ["The first row must name the columns."]
        if columns[0] in missing:
            mends.append("If the notes are in another column, name it with --text-column.")
        if len(nearest) == 1:
            mends.append("If another character separates the cells, pass it as --separator.")
        if {"start", "end"} & set(missing):
            mends.append("A span table needs start and end. If these are notes to search, pass --pattern.")
        raise InputError(
            f"{source.path}, row {nearest_number}: there is no column {' or '.join(map(repr, missing))}, "
            f"only {listing(nearest)}. {' '.join(mends)}"
        )


class Tsv(Csv):
    """A table with a header, and tabs between its cells."""

    name = "tsv"
    extensions = (".tsv", ".tab")
    separators = "\t,;|"


def _split(lines: Iterable[str], separator: str, source: Source, *, strict: bool) -> Iterator[list[str]]:
    if source.options.quoting == "none":
        return csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_NONE, strict=strict)
    return csv.reader(lines, delimiter=separator, strict=strict)


def _likeness(names: list[str], columns: tuple[str, ...]) -> tuple[int, int]:
    """How much a line looks like the header, to show the right line when a column is missing."""
    return len(set(columns) & set(names)), min(len(names), 2)


def _names(header: list[str], place: str) -> list[str]:
    """The columns' names, with "" for one without a name. Those at the right edge are no columns."""
    names = [field_name(cell) for cell in header]
    while names and not names[-1]:
        names.pop()
    for name, count in Counter(names).items():
        if name and count > 1:
            raise InputError(f"{place}: {count} columns are called {quote(name)}. Rename all but one.")
    return [name or f"column_{position}" for position, name in enumerate(names, 1)]


def _repeats_header(cells: list[str], names: list[str]) -> bool:
    """Files that were joined end to end have a header at each joint."""
    return len(cells) >= len(names) > 1 and all(
        len(cell) < _LONGEST_HEADER and field_name(cell) == name
        for cell, name in zip(cells, names, strict=False)
    )


def _row(source: Source, number: int, names: list[str], cells: list[str]) -> Row:
    row = Row(source.path, f"row {number}", dict(zip(names, cells, strict=False)))
    if len(cells) < len(names) or any(map(str.strip, cells[len(names) :])):
        raise row.error(
            f"the header names {len(names)} columns but this row, which starts with {quote(cells[0], 30)}, "
            f"has {len(cells)}. Remove it if it is a total or a remark. {_QUOTING}"
        )
    return row


def _explain(error: csv.Error) -> str:
    if "field limit" in str(error):
        return (
            f"a cell is longer than the limit of {limits.MAX_NOTE:,} characters. "
            "Close its double quote if that was left open, or split the note."
        )
    return (
        f"a double quote is out of place or never closed ({error}). {_QUOTING} "
        "If this file's quotes are plain text, pass --quoting none."
    )
