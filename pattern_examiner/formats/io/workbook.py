"""The cells of an xlsx workbook, whether it holds matches or answers."""

import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from itertools import repeat
from typing import Any, BinaryIO

from pattern_examiner.core import limits
from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.installs import require
from pattern_examiner.core.quoting import quote
from pattern_examiner.formats.io.cells import as_text
from pattern_examiner.formats.io.source import Source, unreadable

_TO_BE_CALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"')
# Each starts with plain letters, which makes the search of a large sheet quick.
_FORMULA = re.compile(rb"f>(?<=[/:]f>)")
_FORMULA_WITHOUT_VALUE = re.compile(_FORMULA.pattern + rb"\s*(<[\w:]*v\s*/>|<[\w:]*v></[\w:]*v>)?\s*</")
_PIECE, _OVERLAP = 2**20, 200
# Only what XML cannot hold is escaped. openpyxl has undone the escape of a note's own `_x0041_` already.
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF]|D[89A-F][0-9A-F]{2})_", re.IGNORECASE)


@dataclass(frozen=True)
class Formula:
    """A cell whose formula no spreadsheet has calculated. Mostly it is a text that starts with =."""

    text: str


class Sheet:
    """One sheet. openpyxl gives a cell's saved value or its formula, but not both, so there may be two views of it."""

    def __init__(self, source: Source, saved: Any, written: Any) -> None:
        self._path, self._saved, self._written = source.path, saved, written
        for view in filter(None, (saved, written)):
            view.reset_dimensions()  # a wrongly declared size would hide rows
            self.title: str = view.title
            self.visible: bool = view.sheet_state == "visible"
        self.place = f"sheet {quote(self.title)}"

    def rows(self, first: int = 1, width: int | None = None) -> Iterator[tuple[int, Sequence[object]]]:
        """Each row's number and values. Hidden rows are read too."""
        for number, values in enumerate(self._values(min_row=first, max_col=width), first):
            if number > limits.MAX_SHEET_ROWS:
                raise InputError(
                    f"there are more than {limits.MAX_SHEET_ROWS:,} rows. Split them.",
                    code=Code.OVER_LIMIT,
                    file=self._path,
                    place=self.place,
                )
            yield number, values

    def _values(self, **area: int | None) -> Iterator[Sequence[object]]:
        if self._written is None:
            return self._saved.iter_rows(**area, values_only=True)
        saved = self._saved.iter_rows(**area) if self._saved else repeat(repeat(None))
        return (
            list(map(_value, *both)) for both in zip(self._written.iter_rows(**area), saved, strict=False)
        )


@contextmanager
def open_sheets(source: Source, most_bytes: int = limits.MAX_WORKBOOK) -> Iterator[list[Sheet]]:
    """Whatever goes wrong while they are read becomes an `InputError`. The limit is on the unpacked size."""
    require("openpyxl", "Reading an xlsx workbook")
    try:
        file = source.path.open("rb")
    except OSError as error:
        raise unreadable(source.path, error) from None
    try:
        with file, ExitStack() as books:
            views = [
                books.enter_context(closing(_load(file, saved))).worksheets if needed else repeat(None)
                for saved, needed in zip((True, False), _views_needed(source, file, most_bytes), strict=True)
            ]
            yield [Sheet(source, *both) for both in zip(*views, strict=False)]
    except InputError:
        raise
    except Exception:  # openpyxl lets through whatever its zip, XML and number parsers raise
        raise InputError(
            "this is not an xlsx workbook, or it is damaged or has a password. Open it in a spreadsheet "
            "program, and save it as .xlsx with no password.",
            code=Code.UNREADABLE_FILE,
            file=source.path,
        ) from None


def cell_text(value: object) -> str:
    """As a clean CSV file would have it."""
    if not isinstance(value, str):
        return cell_text(value.text) if isinstance(value, Formula) else as_text(value)
    if "_x" not in value:
        return value
    units = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), value)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _views_needed(source: Source, file: BinaryIO, most_bytes: int) -> tuple[bool, bool]:
    """Whether to read the saved values, and whether the formulas. Most workbooks need only one pass."""
    with zipfile.ZipFile(file) as archive:
        # zipfile unpacks no more of a part than its declared size.
        unpacked = sum(part.file_size for part in archive.infolist())
        source.check_unpacked(unpacked)
        if unpacked > most_bytes:
            raise InputError(
                f"the workbook unpacks to more than the limit of {most_bytes:,} bytes. Save the sheet as "
                "CSV UTF-8.",
                code=Code.OVER_LIMIT,
                file=source.path,
            )
        if _holds(archive, "xl/workbook", _TO_BE_CALCULATED):
            # A program such as pandas wrote it, and saved a blank or 0 as the value of each formula.
            has_formulas = _holds(archive, "xl/worksheets/", _FORMULA)
            return not has_formulas, has_formulas
        return True, _holds(archive, "xl/worksheets/", _FORMULA_WITHOUT_VALUE)


def _holds(archive: zipfile.ZipFile, parts: str, sought: re.Pattern[bytes]) -> bool:
    for name in archive.namelist():
        if name.startswith(parts):
            with archive.open(name) as part:
                tail = b""
                while piece := part.read(_PIECE):
                    if sought.search(tail + piece):
                        return True
                    tail = piece[-_OVERLAP:]
    return False


def _load(file: BinaryIO, saved: bool) -> Any:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
        return load_workbook(file, read_only=True, data_only=saved, keep_links=False)


def _value(written: Any, saved: Any) -> object:
    if written.data_type != "f":
        return written.value
    # A formula whose saved value is empty text has the type "str".
    if saved is not None and (saved.value is not None or saved.data_type == "str"):
        return saved.value
    return Formula(str(getattr(written.value, "text", written.value)))  # an array's formula is an object
