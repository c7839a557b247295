"""Finding the header of a CSV or TSV file, which also shows how its cells are separated."""

import csv
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pattern_examiner.errors import InputError
from pattern_examiner.formats import limits
from pattern_examiner.formats.rows import field_name, listing, quote

_LONGEST = 100_000


@dataclass(frozen=True)
class Header:
    """The line that names the columns."""

    line: str
    number: int
    separator: str


def find_header(path: Path, lines: Iterator[str], separators: str, columns: tuple[str, ...]) -> Header:
    """Read up to the first line that names all `columns`. Titles may stand above it."""
    nearest: list[str] = []
    nearest_number = 0
    widest = dict.fromkeys(separators, 0)
    for number, line in enumerate(islice(lines, limits.MAX_TITLE_LINES + 1), 1):
        line = line.lstrip("\ufeff")
        for separator in separators:
            cells = next(csv.reader([line[:_LONGEST]], delimiter=separator, skipinitialspace=True), [])
            names = [name for cell in cells if (name := field_name(cell))]
            if set(columns) <= set(names):
                # Below lines as wide as itself, one word proves nothing: a data cell may say "text".
                if len(columns) > 1 or widest[separator] < max(len(names), 2):
                    return Header(line, number, separator)
            elif _likeness(names, columns) > _likeness(nearest, columns):
                nearest, nearest_number = names, number
            widest[separator] = max(widest[separator], len(names))
    if not nearest:
        raise InputError(f"{path}: there is no header. Start the file with: {','.join(columns)}")
    raise InputError(f"{path}, row {nearest_number}: {_explain_missing(nearest, columns)}")


def column_names(header: list[str], place: str) -> list[str]:
    """Each column's `field_name`. One without a name is numbered, unless it lies past the last name."""
    names = [field_name(cell) for cell in header]
    while names and not names[-1]:
        names.pop()
    names = [name or f"column_{position}" for position, name in enumerate(names, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{place}: {count} columns are called {quote(name)}. Rename all but one.")
    return names


def _likeness(names: list[str], columns: tuple[str, ...]) -> tuple[int, int]:
    """How much a line looks like the header, to show the right line when a column is missing."""
    return len(set(columns) & set(names)), min(len(names), 2)


def _explain_missing(names: list[str], columns: tuple[str, ...]) -> str:
    missing = [column for column in columns if column not in names]
    sentences = [
        f"there is no column {' or '.join(map(repr, missing))}, only {listing(names)}.",
        "The first row must name the columns.",
    ]
    if columns[0] in missing:
        sentences.append("If the notes are in another column, name it with --text-column.")
    if len(names) == 1:
        sentences.append("If another character separates the cells, pass it as --separator.")
    if {"start", "end"} & set(missing):
        sentences.append("A span table needs start and end. If these are notes to search, pass --pattern.")
    return " ".join(sentences)
