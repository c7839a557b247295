"""Notes that bring their own spans, as annotation tools and NLP libraries hold them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.core.wording import advice
from pattern_examiner.formats.io.choices import ALL
from pattern_examiner.formats.io.findings import Findings
from pattern_examiner.formats.io.options import PATIENT
from pattern_examiner.formats.io.rows import Row
from pattern_examiner.formats.io.source import Source
from pattern_examiner.formats.records.metadata import name_patient, take_metadata
from pattern_examiner.formats.records.no_value import null_blanker
from pattern_examiner.formats.records.notes import note_records
from pattern_examiner.formats.records.offsets import take_span
from pattern_examiner.formats.records.plain import plain_rows
from pattern_examiner.formats.records.spans import Register
from pattern_examiner.formats.records.units import Ruler
from pattern_examiner.patterns.compiling import Pattern


@dataclass(slots=True)
class Mark:
    """One span of a note. It is checked only if its layer and label are chosen."""

    place: str
    values: Mapping[str, object] = field(repr=False)
    """As in a span table's row, without the text."""
    labels: Sequence[str] = ()
    layer: str = ""
    collapsed: bool = False
    """Whether the tool may have changed the whitespace of the match string."""
    gaps: Sequence[tuple[int, int]] = ()
    """The stretches that a discontinuous span leaves out."""
    extracted: Mapping[str, str] = field(default_factory=dict, repr=False)
    path: Path | None = None
    """Its file, if that is not the note's."""
    fault: str = ""
    """Why it cannot be read, which matters only if it is chosen."""


@dataclass(slots=True)
class Annotated:
    """A note's row, which holds its text and metadata, and its spans."""

    row: Row
    marks: Sequence[Mark]
    unit: str = ""
    """What the offsets count, where the format leaves no choice."""


def annotated_records(
    notes: Iterable[Annotated], source: Source, pattern: Pattern | None
) -> Iterator[Document | Match]:
    """Every note, and the spans of the chosen layer and label. A regex searches the notes and ignores their spans."""
    if source.options.renamed().keys() - {"text", PATIENT}:
        raise InputError(
            f"this is {source.findings.format} and no table, so "
            + advice("<columns> can only name patient_id."),
            code=Code.BAD_OPTION,
            file=source.path,
        )
    notes = _without_nulls(notes, source)
    if pattern is not None:
        rows = (name_patient(note.row, source) for note in notes)
        yield from note_records(plain_rows(rows, source), source, pattern)
        return
    if source.options.count_from or source.options.end_is not in (None, "after"):
        raise InputError(
            f"this is {source.findings.format}, which has its own way to count. "
            + advice("Leave out <count_from> and <end_is>."),
            code=Code.BAD_OPTION,
            file=source.path,
        )
    register, findings = Register(source), source.findings
    for note in notes:
        with findings.bad_rows:
            ruler = Ruler(note.row.take_text("text"), note.unit or source.options.offsets)
            document_id = note.row.take_id("document_id") or note.row.take_id("id")
            inherited = take_metadata(name_patient(note.row, source), source)
            document, new = register.document(note.row, document_id, ruler.text, inherited)
            if new:
                yield document
            for mark in note.marks:
                if findings.layer.takes([mark.layer]) and findings.label.takes(mark.labels):
                    for label in _labels_of(mark, findings):
                        with findings.bad_rows:
                            row = Row.of(
                                mark.path or note.row.path, mark.place, {**mark.values, "label": label}
                            )
                            if mark.fault:
                                raise row.error(mark.fault)
                            span = take_span(row, ruler, findings, collapsed=mark.collapsed, gaps=mark.gaps)
                            yield register.match(row, span, inherited, mark.extracted)


def _labels_of(mark: Mark, findings: Findings) -> Sequence[str]:
    """Where labels name the rules, a span with two is a match of each."""
    if findings.rule_field == "label" and findings.label.wanted == ALL and mark.labels:
        return mark.labels
    return [", ".join(mark.labels)]


def _without_nulls(notes: Iterable[Annotated], source: Source) -> Iterator[Annotated]:
    """A task's fields mostly come from a table, with its NULLs. The text stays, since spans point into it."""
    blanked = null_blanker(source, spans=("text",))
    for note in notes:
        if note.row.place or note.row.cells.keys() != {"document_id", "text"}:  # a file may be called NA
            blanked(note.row)
        yield note
