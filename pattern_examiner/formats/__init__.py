"""Reading matches as users hold them: span tables, or notes and a regex."""

from pattern_examiner.formats.answers import parse_answer
from pattern_examiner.formats.corpus import read_corpus
from pattern_examiner.formats.options import ReadOptions
from pattern_examiner.formats.patterns import find_matches
from pattern_examiner.formats.reading import FORMATS, read_matches, read_records
from pattern_examiner.formats.rows import field_name

__all__ = [
    "FORMATS",
    "ReadOptions",
    "field_name",
    "find_matches",
    "parse_answer",
    "read_corpus",
    "read_matches",
    "read_records",
]
