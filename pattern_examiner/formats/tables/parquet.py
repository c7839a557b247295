"""Parquet files."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.installs import require
from pattern_examiner.formats.io.rows import Row
from pattern_examiner.formats.io.source import STAGE, Source
from pattern_examiner.formats.tables.header import Columns, column_names, explain_missing
from pattern_examiner.formats.tables.table import Table

_BATCH = 64
"""Few rows, since each may repeat a long note that the file stores once."""
_PANDAS_INDEX = "__index_level_0__"


class Parquet(Table):
    """A Parquet table."""

    name = "parquet"
    extensions = (".parquet", ".pq")

    def rows(self, source: Source, *layouts: Columns) -> Iterator[Row]:
        require("pyarrow", "Reading Parquet")
        import pyarrow as pa
        from pyarrow.parquet import ParquetFile

        try:
            # An open file, since Arrow would take some paths for URLs.
            with source.path.open("rb") as raw, ParquetFile(raw, buffer_size=2**20, pre_buffer=False) as file:
                groups = map(file.metadata.row_group, range(file.num_row_groups))
                source.check_unpacked(sum(group.total_byte_size for group in groups))
                names = [name for name in file.schema_arrow.names if name != _PANDAS_INDEX]
                batches = file.iter_batches(_BATCH, columns=names, use_threads=False)
                yield from typed_rows(source, names, batch_rows(batches), file.metadata.num_rows, layouts)
        except InputError:
            raise
        except (pa.ArrowException, OSError, ValueError, OverflowError):
            raise InputError(
                "this is not a Parquet file, or it is damaged or cannot be read. Export it again.",
                code=Code.UNREADABLE_FILE,
                file=source.path,
            ) from None


def batch_rows(batches: Iterable[Any]) -> Iterator[Sequence[object]]:
    for batch in batches:
        yield from zip(*map(_values, batch.columns), strict=True)


def _values(column: Any) -> Iterable[object]:
    # Arrow's "float" has 32 bits, which `to_pylist` would widen with digits that nobody wrote.
    if str(column.type) == "float":
        return [one and float(one) for one in column.cast("string").to_pylist()]
    return column.to_pylist()


def typed_rows(
    source: Source,
    titles: Iterable[object],
    rows: Iterable[Sequence[object]],
    count: int,
    layouts: Sequence[Columns],
) -> Iterator[Row]:
    """The rows of a table whose cells have types and whose header is no row of it. They are numbered from 1."""
    names = column_names(list(map(str, titles)), source.path)
    if not any(map(set(names).issuperset, layouts)):
        raise InputError(
            explain_missing(names, layouts[0], in_text=False), code=Code.MISSING_COLUMN, file=source.path
        )
    for number, values in enumerate(rows, 1):
        if number % 1000 == 0:
            source.progress(min(number / max(count, 1), 1.0), STAGE)
        with source.findings.bad_rows:
            row = Row.of(source.path, f"row {number}", dict(zip(names, values, strict=False)), layouts[0][0])
            if any(map(str.strip, row.cells.values())):
                yield row
