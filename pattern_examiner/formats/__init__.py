"""Reading matches as users hold them: tables, the files of annotation tools, objects, or notes and a regex."""

from pattern_examiner.core.errors import InputWarning
from pattern_examiner.formats.catalogue import FORMATS
from pattern_examiner.formats.corpus import read_corpus
from pattern_examiner.formats.io.findings import Findings
from pattern_examiner.formats.io.options import MatchOptions, NoteOptions, ReadOptions
from pattern_examiner.formats.io.rows import field_name
from pattern_examiner.formats.previewing import Preview, preview
from pattern_examiner.formats.reading import Matches, Reading, read_matches, read_records
from pattern_examiner.formats.records.answers import parse_answer
from pattern_examiner.formats.records.hints import read_hints

__all__ = [
    "FORMATS",
    "Findings",
    "InputWarning",
    "MatchOptions",
    "Matches",
    "NoteOptions",
    "Preview",
    "ReadOptions",
    "Reading",
    "field_name",
    "parse_answer",
    "preview",
    "read_corpus",
    "read_hints",
    "read_matches",
    "read_records",
]
