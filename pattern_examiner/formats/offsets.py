"""A row's offsets, checked against its text and its match string."""

import re
import unicodedata
from collections.abc import Iterator

from pattern_examiner.formats.rows import Row, listing, quote

# Spreadsheets and pandas write 12 as 12.0 or 12,00. With three zeros it could as well be twelve thousand.
_WHOLE_NUMBER = re.compile(r"([+-]?\d{1,15})(?:[.,](?:0{1,2}|0{4,}))?")


def take_span(row: Row, text: str) -> tuple[int, int]:
    """The row's start and end, which lie in `text` and hold the row's match string if it has one."""
    if missing := [name for name in ("start", "end") if name not in row.cells]:
        raise row.error(
            f"there is no field {missing[0]!r}. Beside the text it has {listing(row.cells)}. "
            "A span table needs start and end. If these are notes to search, pass --pattern."
        )
    if not text:
        raise row.error(
            "the text is blank. Repeat the note in each of its rows, and remove totals and remarks."
        )
    start, end = _take_offset(row, "start"), _take_offset(row, "end")
    expected = row.cells.pop("match", "")
    inside = 0 <= start < end <= len(text)
    if inside and (not expected or text[start:end] == expected):
        return start, end
    if inside:
        fault = f"holds {quote(text[start:end])} but the match column says {quote(expected)}"
    elif start == end:
        fault = "is empty"
    elif start > end:
        fault = "ends before it starts"
    else:
        fault = f"lies outside its text, which has {len(text):,} characters"
    raise row.error(f"the span {start}–{end} {fault}. {_likely_cause(text, start, end, expected)}")


def _take_offset(row: Row, name: str) -> int:
    cell = row.cells.pop(name).strip()
    if number := _WHOLE_NUMBER.fullmatch(cell):
        return int(number[1])
    if not cell:
        raise row.error(f"{name} is blank. Fill it in, or remove the row if it is not a match.")
    raise row.error(f"{name} is {quote(cell)}. Write it as a whole number with digits only, such as 1200.")


def _likely_cause(text: str, start: int, end: int, expected: str) -> str:
    if expected and start >= 0:
        for cut, cause in _other_readings(text, start, end):
            if cut == expected:
                return cause
        if _loosely(text[start:end]) == _loosely(expected):
            return (
                "They differ only in spaces, letter case or Unicode form. "
                "Copy the span as it is into the match column, or remove that column."
            )
        if expected not in text:
            return (
                "The note does not hold that string at all. Check that the columns belong together, "
                "and that no spreadsheet turned the string into a date or a number."
            )
        nearest = min(
            (hit.start() for hit in re.finditer(re.escape(expected), text)), key=lambda at: abs(at - start)
        )
        return (
            f"The string is at {nearest}–{nearest + len(expected)}. The note may have been trimmed or "
            "edited after the rule ran: export the very text that the offsets refer to."
        )
    return "Offsets count the characters of the row's text from 0, and the end is the first one left out."


def _other_readings(text: str, start: int, end: int) -> Iterator[tuple[str, str]]:
    """What the offsets would cut if they were counted in another way, and how to mend that."""
    yield text[start : end + 1], "The end seems to be the last character's place. Add 1 to every end."
    if start > 0:
        yield text[start - 1 : end - 1], "The offsets seem to count from 1. Subtract 1 from start and end."
        yield text[start - 1 : end], "The offsets seem to count from 1, as in R. Subtract 1 from every start."
    yield text[start : start + end], "The end seems to be a length. Add the start to it."
    yield (
        text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le", "replace"),
        "The offsets seem to count UTF-16 units, as Java and JavaScript do. Convert them to characters.",
    )
    yield (
        text.encode()[start:end].decode(errors="replace"),
        "The offsets seem to count UTF-8 bytes. Convert them to characters.",
    )
    yield (
        text.replace("\r\n", "\n")[start:end],
        "The offsets seem to count a CRLF line break as one character. Save the notes with LF alone.",
    )
    yield (
        text.replace("\n", "\r\n")[start:end],
        "The offsets seem to count CRLF line breaks, and the note has lost its CRs. Export it with them.",
    )
    yield text.lstrip()[start:end], "The offsets seem to skip the note's leading spaces. Remove those."
    for form in ("NFC", "NFD"):
        yield (
            unicodedata.normalize(form, text)[start:end],
            f"The offsets seem to refer to the note in Unicode form {form}. Export it in that form.",
        )
    yield (
        text.encode("cp1252", "replace").decode(errors="replace")[start:end],
        "The note seems to be UTF-8 that was read in a Windows encoding. Check --encoding.",
    )


def _loosely(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())
