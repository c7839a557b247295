"""How much the readers accept. Sizes count characters."""

MAX_NOTE = 8_000_000
MAX_ID = 1_000

MAX_FIELDS = 1_000_000
"""The names and values of one match's metadata and extracted fields, together."""

MAX_LINE = 100_000_000
"""JSON may spell one character of a note with twelve."""

MAX_TITLE_LINES = 50
"""Lines above a table's header."""

MAX_UNROLLED = 300_000
"""A regex's length once its repeats are written out, as compiling it does."""

REGEX_SECONDS = 5.0
REGEX_SECONDS_PER_CHARACTER = 1e-5
"""A regex may spend `REGEX_SECONDS` on one note, and this much more for each of its characters."""
