"""Reading matches as users hold them: tables, the files of annotation tools, objects, or notes and a regex."""

from pattern_examiner.formats.answers import parse_answer
from pattern_examiner.formats.catalogue import FORMATS
from pattern_examiner.formats.corpus import read_corpus
from pattern_examiner.formats.findings import Findings
from pattern_examiner.formats.options import MatchOptions, NoteOptions, ReadOptions
from pattern_examiner.formats.patterns import find_matches
from pattern_examiner.formats.previewing import Preview, preview
from pattern_examiner.formats.reading import InputWarning, Matches, Reading, read_matches, read_records
from pattern_examiner.formats.rows import field_name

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
    "find_matches",
    "parse_answer",
    "preview",
    "read_corpus",
    "read_matches",
    "read_records",
]
