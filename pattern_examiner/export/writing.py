"""Writing an export, a row at a time."""

import codecs
import csv
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sized
from itertools import chain, islice
from typing import IO, BinaryIO

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.private_files import private_file
from pattern_examiner.export.rows import Columns, ExportRow, Layout, Value
from pattern_examiner.formats.io.escaping import csv_text, printable, xlsx_text

XLSX_ROWS, XLSX_COLUMNS = 1_048_575, 16_384
"""What a worksheet holds below its header."""
XLSX_TEXT = 32_767
"""UTF-16 units in a cell."""
PARQUET_GROUP = 20_000


def write_export(
    rows: Iterable[ExportRow],
    path: str | os.PathLike[str],
    file_format: str,
    *,
    extracted_fields: Iterable[str] = (),
    metadata_fields: Iterable[str] = (),
) -> None:
    """Write the rows, with a column for each named field. The file is owner-only, and appears once it is whole."""
    check_export(len(rows) if isinstance(rows, Sized) else 0, file_format)
    layout = Layout(extracted_fields, metadata_fields)
    try:
        with private_file(path) as file:
            _WRITERS[file_format](file, layout.columns, map(layout.values, rows))
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}). Choose another path.") from None


def join_exports(parts: Iterator[IO[bytes]], path: str | os.PathLike[str], file_format: str) -> None:
    """One export from one or more with the same columns, in any format but xlsx. Each is read before the next is taken."""
    with private_file(path) as file:
        if file_format == "parquet":
            _join_parquet(parts, file)
            return
        for number, part in enumerate(parts):
            if number and file_format == "csv":
                _skip_header(part)
            shutil.copyfileobj(part, file)


def _skip_header(table: IO[bytes]) -> None:
    """A field's name may hold a line break, which then stands in quotes."""
    quotes = 0
    while (quotes := quotes + table.readline().count(b'"')) % 2:
        pass


def _join_parquet(parts: Iterator[IO[bytes]], file: BinaryIO) -> None:
    from pyarrow.parquet import ParquetFile, ParquetWriter

    tables = map(ParquetFile, parts)
    first = next(tables)
    with ParquetWriter(file, first.schema_arrow) as writer:
        for table in chain([first], tables):
            for group in range(table.num_row_groups):
                writer.write_table(table.read_row_group(group))


def check_export(count: int, file_format: str) -> None:
    """Refuse an unknown format, or more rows than it holds, before any work is done."""
    if file_format not in EXPORT_FORMATS:
        raise InputError(f"There is no format {file_format!r}. Choose from: {', '.join(EXPORT_FORMATS)}.")
    if file_format == "xlsx" and count > XLSX_ROWS:
        raise InputError(
            f"An xlsx sheet holds at most {XLSX_ROWS:,} matches, and there are more. "
            "Export to csv, jsonl or parquet."
        )


def _csv(file: BinaryIO, columns: Columns, rows: Iterator[list[Value]]) -> None:
    def cell(value: Value) -> Value:
        return csv_text(printable(value)) if isinstance(value, str) else value

    text = codecs.getwriter("utf-8-sig")(file)  # Excel needs the BOM to see UTF-8
    csv.writer(text).writerows(map(cell, row) for row in chain([columns], rows))


def _jsonl(file: BinaryIO, columns: Columns, rows: Iterator[list[Value]]) -> None:
    for row in rows:
        file.write(json.dumps(dict(zip(columns, row, strict=True)), ensure_ascii=False).encode() + b"\n")


def _xlsx(file: BinaryIO, columns: Columns, rows: Iterator[list[Value]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import Cell, WriteOnlyCell

    if len(columns) > XLSX_COLUMNS:
        raise InputError(
            f"An xlsx sheet holds at most {XLSX_COLUMNS:,} columns, and there are {len(columns):,}. "
            "Export to csv, jsonl or parquet."
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Matches")
    sheet.freeze_panes = "A2"

    def cell(value: Value) -> Cell | Value:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        text = WriteOnlyCell(sheet, _fitted(xlsx_text(printable(value))))
        text.data_type = "s"  # openpyxl takes =A1 for a formula, and #N/A for an error
        return text

    try:
        for count, row in enumerate(chain([columns], rows)):
            check_export(count, "xlsx")
            sheet.append(list(map(cell, row)))
    except BaseException:
        # openpyxl keeps the rows in a temporary file until the program ends, and they quote notes.
        sheet.close()
        sheet._writer.cleanup()
        raise
    book.save(file)


def _fitted(text: str) -> str:
    """Text that a cell can hold."""
    units = text.encode("utf-16-le")
    if len(units) <= 2 * XLSX_TEXT:
        return text
    return units[: 2 * (XLSX_TEXT - 1)].decode("utf-16-le", errors="ignore") + "…"


def _parquet(file: BinaryIO, columns: Columns, rows: Iterator[list[Value]]) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    types: dict[type, pa.DataType] = {str: pa.string(), int: pa.int64(), float: pa.float64()}
    schema = pa.schema({name: types[kind] for name, kind in columns.items()})
    with ParquetWriter(file, schema) as writer:
        while group := list(islice(rows, PARQUET_GROUP)):
            writer.write_table(pa.table(list(zip(*group, strict=True)), schema=schema))


_WRITERS = {"csv": _csv, "xlsx": _xlsx, "jsonl": _jsonl, "parquet": _parquet}
EXPORT_FORMATS = tuple(_WRITERS)
