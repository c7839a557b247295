"""Spans in one table and their notes in another, joined by the note's id."""

import json
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, chain

from pattern_examiner.core.diskmap import DiskMap
from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.core.quoting import listing, quote
from pattern_examiner.core.wording import advice
from pattern_examiner.formats.io.rows import Row
from pattern_examiner.formats.io.source import Source
from pattern_examiner.formats.records.counting import settle_counting
from pattern_examiner.formats.records.metadata import (
    PATIENT_FIELDS,
    name_patient,
    patient_in,
    peek_metadata,
    take_metadata,
)
from pattern_examiner.formats.records.no_value import drop_null_match, spellings, without_nulls
from pattern_examiner.formats.records.numbers import whole_number
from pattern_examiner.formats.records.offsets import take_span
from pattern_examiner.formats.records.plain import plain_rows
from pattern_examiner.formats.records.spans import Register, is_chosen
from pattern_examiner.formats.records.units import Ruler
from pattern_examiner.formats.tables.header import Columns
from pattern_examiner.formats.tables.note_table import TEXTS, first_with_text, with_text
from pattern_examiner.formats.tables.second_table import NOTE_IDS, note_rows, notes_beside
from pattern_examiner.formats.tables.split_notes import SplitNotes, line_column, whole_id

JOINED = "with a table of notes"
_BY_LINE = advice(
    "each span names a line of its note. If its offsets count from the start of that row, use <join_lines=no>. If they "
    "count from the start of the whole note, say what is between its rows: <join_lines=newline>, <join_lines=space>, or "
    "<join_lines=exact> for nothing."
)


def layouts(source: Source) -> list[Columns]:
    """Where the notes were given, a table without their id is read far enough to say so."""
    return [("start", "end")] if source.notes else [("start", "end", name) for name in NOTE_IDS]


class NoteTable:
    """The notes by their ids, in a temporary file."""

    def __init__(self, source: Source, register: Register) -> None:
        self._source, self._register = source, register
        self._notes: DiskMap[str] = DiskMap(in_memory=0)
        self._stored = lru_cache(maxsize=1)(lambda note_id: json.loads(self._notes.get(note_id) or "null"))
        self._turned_to = ""
        self.has_lines = False
        """Whether each row of a split note is a note, whose id ends with its line."""
        self.id_column = ""
        self._versions: list[str] = []
        """The columns by which both tables name a note's version."""
        self._versioned: DiskMap[str] = DiskMap()

    def read(
        self, texts: Collection[str], ids: Iterable[str], proved: bool, of_spans: Collection[str] = ()
    ) -> Iterator[Document]:
        """Every note. Its text and its id are in the first of these columns that the table has.

        The spans are `proved` if they have match strings, and their columns, `of_spans`, may name a line or a version.
        """
        source, layouts = self._source, [(text, name) for name in ids for text in texts]
        names, rows = first_with_text(note_rows(source, layouts), texts)
        column, id_column = next((one for one in layouts if set(names) >= set(one)), layouts[0])
        rows = without_nulls(with_text(rows, source, names, column), source, prose=[column])
        line = line_column(of_spans, source) and line_column(names, source)
        if line and not source.options.join_lines:
            raise InputError(_BY_LINE, code=Code.CHOICE_NEEDED, file=source.path)
        self.has_lines = bool(line) and source.options.join_lines == "no"
        split = SplitNotes(source, names, column, id_column)
        self.id_column = id_column
        self._versions = [name for name in split.version_columns if name in of_spans and name != id_column]
        for row in plain_rows(split.whole(rows, proved), source, column, asks=not proved):
            with source.findings.bad_rows:
                text, note_id = row.take_text(column), take_note_id(row, id_column)
                if self.has_lines:
                    note_id = _of_line(note_id, row.cells.pop(line, ""))
                if self._versions:
                    # With `versions` set to all, the id ends with the version, which the spans have in a column.
                    for plain_id in accumulate(note_id.split("/"), lambda left, right: f"{left}/{right}"):
                        self._versioned.put(self._key(plain_id, row), note_id)
                metadata = take_metadata(name_patient(row, self._source), self._source)
                document, new = self._register.document(row, note_id, text, metadata)
                if new:
                    self._notes.put(note_id, json.dumps([text, metadata], ensure_ascii=False))
                    yield document

    def id_for(self, span: Row, note_id: str) -> str:
        """The id of the note in the version that the span names. Empty if there is none."""
        return self._versioned.get(self._key(note_id, span)) or "" if self._versions else note_id

    def _key(self, note_id: str, row: Row) -> str:
        return "\0".join((note_id, *(whole_id(row.cells.get(name, "").strip()) for name in self._versions)))

    def text_of(self, note_id: str) -> str:
        """Empty if there is no such note."""
        return note[0] if (note := self._stored(note_id)) else ""

    def turn_to(self, row: Row, note_id: str) -> tuple[str, dict[str, str]]:
        """The text and the metadata of a span's note, to which the register then adds matches."""
        if self._versions and self._stored(note_id) and not self.id_for(row, note_id):
            raise row.error(
                f"the span is in another version of the note {quote(note_id)}, by {listing(self._versions)}. "
                + advice("Export that version too, and use <versions=all>.")
            )
        if not (note := self._stored(note_id := self.id_for(row, note_id) or note_id)):
            raise row.error(
                f"the table of notes has no note {quote(note_id)}. Export the notes of all matches."
            )
        text, metadata = note
        has_patient = not row.cells.keys().isdisjoint(PATIENT_FIELDS)
        ours = has_patient and patient_in(peek_metadata(row, self._source, PATIENT_FIELDS))
        if ours and patient_in(metadata) not in ("", ours):
            raise row.error(
                f"the note {quote(note_id)} is another patient's in the table of notes. "
                "Check that both tables come from one export."
            )
        if note_id != self._turned_to:
            self._register.document(row, note_id, text, metadata)
            self._turned_to = note_id
        return text, metadata


def has_notes_apart(first: Row, source: Source) -> bool:
    """Whether a table that starts with this row, not yet renamed, has offsets into the notes of another."""
    renamed = source.options.renamed()
    has = {name for name in ("text", "start", "end", *NOTE_IDS) if renamed.get(name, name) in first.cells}
    if source.findings.notes_are_spare and "text" in has and has.isdisjoint(NOTE_IDS):
        return False
    if not {"start", "end"} <= has or source.notes:
        return {"start", "end"} <= has
    if "text" not in has or has.isdisjoint(NOTE_IDS):
        return not has.isdisjoint(NOTE_IDS)
    text, start, end = (first.cells[renamed.get(name, name)] for name in ("text", "start", "end"))
    is_the_span = (whole_number(end) or 0) - (whole_number(start) or 0) in (len(text), len(text) - 1)
    return is_the_span and "text" not in renamed and notes_beside(source.path) is not None


def joined_records(rows: Iterable[Row], source: Source) -> Iterator[Document | Match]:
    """Every note, and then the matches in their table's order, each with its note's metadata."""
    register, findings, renamed = Register(source), source.findings, source.options.renamed()
    notes = NoteTable(source, register)
    rows = without_nulls(rows, source, spans=("text", "match"))
    first = next(rows)
    own = (
        [renamed["document_id"]]
        if "document_id" in renamed
        else [name for name in NOTE_IDS if name in first.cells]
    )
    ids = dict.fromkeys((*own, *NOTE_IDS, "id"))
    nulls, line = spellings(source.options), line_column(first.cells, source)
    proved = (first.cells.get("match") or first.cells.get("text", "")) not in ("", *nulls)
    yield from notes.read([renamed["text"]] if "text" in renamed else TEXTS, ids, proved, list(first.cells))
    # A column that both tables have joins them, whatever other ids they hold.
    key = notes.id_column if notes.id_column in own and notes.id_column in first.cells else _id_column(first)

    def in_line(note_id: str, row: Row) -> str:
        return _of_line(note_id, row.cells.get(line, "")) if notes.has_lines else note_id

    def text_of(row: Row) -> str:
        return notes.text_of(notes.id_for(row, in_line(whole_id(row.cells.get(key, "").strip()), row)))

    rows = (_with_match(row, text_of(row), nulls) for row in chain([first], rows))
    counting, rows = settle_counting(plain_rows(rows, source, "match", asks=False), text_of, source)
    ruler = Ruler("", source.options.offsets)
    for row in rows:
        with findings.bad_rows:
            text, metadata = notes.turn_to(row, in_line(take_note_id(row, key), row))
            if is_chosen(row, source):
                ruler = ruler if ruler.text == text else Ruler(text, ruler.unit)
                yield register.match(row, take_span(row, ruler, findings, counting=counting), metadata)


def take_note_id(row: Row, column: str) -> str:
    if not (note_id := row.take_id(column)):
        raise row.error(f"{column} is blank. Fill it in, or remove the row.")
    return whole_id(note_id)


def _of_line(note_id: str, line: str) -> str:
    return f"{note_id}/{whole_id(line.strip())}"


def _id_column(row: Row) -> str:
    if column := next(filter(row.cells.__contains__, NOTE_IDS), None):
        return column
    raise row.refusal(
        f"no column names the span's note: there are {listing(row.cells)}. "
        + advice("Name it with <columns=document_id=NAME>."),
        code=Code.MISSING_COLUMN,
    )


def _with_match(row: Row, note: str, nulls: Collection[str]) -> Row:
    """Where the notes lie apart, a column called text has the span's own, as medspaCy and spaCy write it."""
    if (text := row.cells.pop("text", note)) != note:
        row.cells["other_text" if "match" in row.cells else "match"] = text
    drop_null_match(row, note, nulls)
    return row
