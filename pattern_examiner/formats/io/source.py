"""A file as text: unpacked, decoded, and with its newlines as they are."""

import gzip
import io
import os
import re
import stat
import zlib
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from pattern_examiner.core import limits
from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.progress import Progress, silent
from pattern_examiner.core.wording import advice
from pattern_examiner.formats.io.dates import Dates
from pattern_examiner.formats.io.findings import Findings
from pattern_examiner.formats.io.options import ReadOptions
from pattern_examiner.formats.io.rows import Row
from pattern_examiner.patterns.compiling import Pattern

STAGE = "Reading"
_LINES_PER_REPORT = 1000
_BUFFER = 2**16
# UTF-16 without a byte-order mark is valid UTF-8, with a NUL beside each letter.
_SPACED_BY_NULS = re.compile(r"(?:\0[^\0]){3}")


def split_name(name: str) -> tuple[str, str]:
    """A file's name without its extension, and that in lower case: "a.CSV.gz" -> ("a", ".csv")."""
    stem, extension = os.path.splitext(name[:-3] if name.lower().endswith(".gz") else name)
    return stem, extension.lower()


def path_for(given: object) -> Path:
    """Messages name an object by its type, where they would name a file."""
    return Path(given if isinstance(given, str | os.PathLike) else f"The {type(given).__name__}")


def can_be_read_again(given: object) -> bool:
    """A pipe and a generator can be read only once."""
    if isinstance(given, str | os.PathLike):
        return Path(given).is_file() or Path(given).is_dir()
    return not isinstance(given, Iterator)


@dataclass(frozen=True)
class Source:
    """What a format reads. Every way in which opening or decoding fails becomes an `InputError`."""

    path: Path
    options: ReadOptions
    progress: Progress = silent
    findings: Findings = field(default_factory=Findings)
    dates: Dates = field(default_factory=Dates)
    notes: "Callable[[Source, Sequence[tuple[str, ...]]], Iterator[Row]] | None" = None
    """Reads the second table, which has the notes and the columns of one of the layouts. None if none was given."""
    pattern: Pattern | None = None
    """The user's regex, by which a reader tells whether two readings of a note differ where it matters."""

    def beside(self, path: Path) -> "Source":
        """Another file of the same input."""
        return Source(path, self.options, silent, self.findings, self.dates, self.notes, self.pattern)

    def lines(self) -> Generator[str, None, None]:
        """Each line, with its line break."""
        with self._open() as (file, raw):
            size = os.fstat(raw.fileno()).st_size  # 0 for a pipe
            number = 0
            try:
                while line := file.readline(limits.MAX_LINE + 1):
                    number += 1
                    if len(line) > limits.MAX_LINE:
                        raise InputError(
                            f"the line is longer than the limit of {limits.MAX_LINE:,} characters. Put "
                            "each row on a line of its own.",
                            code=Code.OVER_LIMIT,
                            file=self.path,
                            place=f"line {number}",
                        )
                    if number == 1:
                        self._refuse_nuls(line)
                    if size and number % _LINES_PER_REPORT == 0:
                        self.progress(min(raw.tell() / size, 1.0), STAGE)
                    yield line
            except UnicodeError as error:
                raise self._undecodable(error, number) from None

    def pieces(self, length: int) -> Generator[str, None, None]:
        """The text, `length` characters at a time."""
        with self._open() as (file, raw):
            size, lines = os.fstat(raw.fileno()).st_size, 0
            try:
                for count, piece in enumerate(iter(lambda: file.read(length), "")):
                    if not count:
                        self._refuse_nuls(piece)
                    elif size:
                        self.progress(min(raw.tell() / size, 1.0), STAGE)
                    lines += piece.count("\n")
                    yield piece
            except UnicodeError as error:
                raise self._undecodable(error, lines) from None

    def check_unpacked(self, unpacked: int) -> None:
        if unpacked > limits.most_unpacked(self.path.stat().st_size):
            raise InputError(
                f"the file unpacks to more than the limit of {limits.MAX_PACKING} times its size. If it "
                "is sound, save it as a plain CSV or JSON Lines file.",
                code=Code.OVER_LIMIT,
                file=self.path,
            )

    def text(self, limit: int) -> str:
        """The first `limit` characters."""
        with self._open() as (file, raw):
            # Asked for millions of characters, Python first makes room for them.
            is_short = file.buffer is raw and 0 < os.fstat(raw.fileno()).st_size <= limit
            try:
                text = file.read(None if is_short else limit)
            except UnicodeError as error:
                raise self._undecodable(error, 0) from None
        self._refuse_nuls(text)
        return text

    @contextmanager
    def _open(self) -> Iterator[tuple[io.TextIOWrapper, BinaryIO]]:
        try:
            with open(self.path, "rb", buffering=_BUFFER) as raw:
                unpacked = self._unpacked(raw) if str(self.path)[-3:].lower() == ".gz" else raw
                with io.TextIOWrapper(unpacked, self.options.encoding, newline="") as file:
                    yield file, raw
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(
                f"the gzip file is damaged or cut short ({error}). Copy it again, or take .gz off its "
                "name if it is not packed.",
                code=Code.UNREADABLE_FILE,
                file=self.path,
            ) from None
        except OSError as error:
            raise unreadable(self.path, error) from None

    def _unpacked(self, raw: BinaryIO) -> gzip.GzipFile:
        """Unpacking is much quicker than reading rows, so the size is checked in a pass of its own."""
        file = gzip.GzipFile(fileobj=raw)
        if raw.seekable():
            while file.read(2**20):
                self.check_unpacked(file.tell())
            file.rewind()
        return file

    def _refuse_nuls(self, text: str) -> None:
        if _SPACED_BY_NULS.search(text, 0, 200):
            raise InputError(
                "every other character is a NUL, as when UTF-16 is read as another encoding. "
                + advice("Use <encoding=utf-16-le> or <encoding=utf-16-be>."),
                code=Code.WRONG_ENCODING,
                file=self.path,
                place="line 1",
            )

    def _undecodable(self, error: UnicodeError, lines_read: int) -> InputError:
        encoding = self.options.encoding.removesuffix("-sig")
        if not isinstance(error, UnicodeDecodeError):
            return InputError(
                f"this is not {encoding} text ({error}). " + advice("Name its encoding with <encoding>."),
                code=Code.WRONG_ENCODING,
                file=self.path,
            )
        chunk = error.object
        if chunk.startswith((b"\xff\xfe", b"\xfe\xff")) and error.start == 0:
            mend: str = advice("It starts as UTF-16 does: use <encoding=utf-16>.")
        elif chunk.startswith(b"\x1f\x8b"):
            mend = "It starts as a gzip file does: add .gz to its name."
        elif chunk.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            mend = "It starts as a workbook or a zip file does: unpack it, or save it as .xlsx or CSV UTF-8."
        elif chunk.startswith(b"PAR1"):
            mend = advice("It starts as a Parquet file does: use <format=parquet>.")
        else:
            mend = advice(
                "Save it as UTF-8, or name its encoding, such as <encoding=cp1252> (Western Windows) "
                "or <encoding=cp1257> (Baltic)."
            )
        line = lines_read + chunk.count(b"\n", 0, error.start) + 1
        byte = chunk[error.start : error.start + 1].hex().upper()
        return InputError(
            f"the byte 0x{byte} is not valid in {encoding}. " + mend,
            code=Code.WRONG_ENCODING,
            file=self.path,
            place=f"line {line}",
        )


def is_folder(path: Path) -> bool:
    """Raises `InputError` if there is nothing at `path`."""
    try:
        return stat.S_ISDIR(path.stat().st_mode)
    except FileNotFoundError:
        raise InputError(
            "there is no such file or folder. Check the path.", code=Code.UNREADABLE_FILE, file=path
        ) from None
    except OSError as error:
        raise unreadable(path, error) from None


def unreadable(path: Path | str, error: OSError) -> InputError:
    """The error for a file or folder that the system will not open."""
    return InputError(
        f"cannot be read ({error.strerror}). Check the path and its permissions.",
        code=Code.UNREADABLE_FILE,
        file=path,
    )
