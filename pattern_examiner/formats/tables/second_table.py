"""Where the notes are, when the spans are in a table of their own."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pattern_examiner.core import limits
from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.wording import advice
from pattern_examiner.formats.io.choices import Choice
from pattern_examiner.formats.io.findings import Findings
from pattern_examiner.formats.io.folders import each_file, files_in, table_called
from pattern_examiner.formats.io.rows import Row
from pattern_examiner.formats.io.source import Source, is_folder, split_name
from pattern_examiner.formats.tables.catalogue import TABLES
from pattern_examiner.formats.tables.header import Columns, NoHeaderError
from pattern_examiner.formats.tables.jsonl import Json
from pattern_examiner.formats.tables.table import Table

NOTE_IDS = ("document_id", "note_id", "doc_id")
"""The columns by which a span may name its note."""


def note_rows(source: Source, layouts: Sequence[Columns]) -> Iterator[Row]:
    """The table that was given, or else the one called note or notes beside the spans, or a sheet of their workbook."""
    missing = InputError(
        "no column is called text, and there is no table of notes. "
        + advice(
            "If a column has the notes, name it with <text_column>. "
            "If they are in another table, put it beside this one as notes.csv, or name it with <notes>."
        ),
        code=Code.MISSING_COLUMN,
        file=source.path,
    )
    if source.notes:
        yield from source.notes(source, layouts)
    elif path := notes_beside(source.path):
        yield from rows_at(path, source, layouts)
    elif source.path.suffix.lower() in (".xlsx", ".xlsm"):
        try:
            yield from rows_at(source.path, source, layouts)
        except NoHeaderError:
            raise missing from None
    else:
        raise missing


def rows_at(path: Path, source: Source, layouts: Sequence[Columns]) -> Iterator[Row]:
    """The rows of another table of the same input, which may lie in the same workbook."""
    named = source.options.format if path.suffix == source.path.suffix else None
    other = replace(source.beside(path), options=source.options.model_copy(update={"format": named}))
    if is_folder(path) and any(split_name(file.name)[1] == ".txt" for file in files_in(path)):
        yield from _text_rows(other, layouts[0])
        if source.path.parent == path and source.path.name in source.findings.passed_over:
            source.findings.passed_over.remove(source.path.name)
        return
    # The sheet that the user picked is that of the spans.
    picked, source.findings.sheet = source.findings.sheet, Choice("sheet", None)
    try:
        yield from _table_at(path, named).rows(other, *layouts)
    finally:
        source.findings.sheet = picked


def _text_rows(folder: Source, layout: Columns) -> Iterator[Row]:
    """A row for each text file, under the layout's names for a note's text and its id."""
    for name, file in each_file(folder, [".txt"]):
        with folder.findings.bad_rows:
            yield Row(file.path, "", dict(zip(layout, (file.text(limits.MAX_NOTE + 1), name), strict=True)))


def two_tables(source: Source) -> tuple[Path, Path | None] | None:
    """The tables of spans and of notes, if the folder holds OMOP's, or just two files of which one has spans."""
    folder, renamed = source.path, source.options.renamed()
    if spans := table_called("note_nlp", folder):
        return spans, table_called("note", folder)
    files = [file for _, file in zip(range(3), files_in(folder), strict=False)]
    if len(files) != 2 or not all(map(_kind_of, files)):
        return None
    offsets = (renamed.get("start", "start"), renamed.get("end", "end"))
    first, second = (_has(offsets, file, source) for file in files)
    spans, notes = files[second], files[first]
    has_ids = any(_has((renamed.get(name, name),), spans, source) for name in NOTE_IDS)
    return (spans, notes) if first != second and has_ids else None


def table_among_texts(source: Source) -> Path | None:
    """The table of spans, if the folder holds that and otherwise only .txt notes."""
    files, renamed = list(files_in(source.path)), source.options.renamed()
    others = [file for file in files if split_name(file.name)[1] != ".txt"]
    if len(files) < 2 or len(others) != 1 or not _kind_of(others[0]):
        return None
    offsets = (renamed.get("start", "start"), renamed.get("end", "end"))
    return others[0] if _has(offsets, others[0], source) else None


def notes_beside(spans: Path) -> Path | None:
    if not spans.is_file():
        return None
    called = (table_called(name, spans.parent) for name in ("note", "notes"))
    return next((path for path in called if path and path.name != spans.name), None)


def _has(columns: Columns, path: Path, source: Source) -> bool:
    trial = Source(path, source.options, findings=Findings(source.options, forgiving=True))
    with suppress(InputError):
        for row in rows_at(path, trial, [columns]):
            return row.cells.keys() >= set(columns)
    return False


def _kind_of(path: Path) -> type[Table] | None:
    return next((entry for entry in TABLES if split_name(path.name)[1] in entry.extensions), None)


def _table_at(path: Path, named: str | None) -> Table:
    if is_folder(path):
        return Json()  # no other table is read from a folder
    kind = next((entry for entry in TABLES if entry.name == named.lower()), None) if named else _kind_of(path)
    if kind is None:
        raise InputError("the table of notes must be a CSV, TSV, JSON, xlsx or Parquet file.", file=path)
    return kind()
