"""How a command reads its input, and what it then says of it."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from examiner_cli.output import err, say
from pattern_examiner.core import limits
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.matches import Document
from pattern_examiner.core.progress import Progress, silent
from pattern_examiner.formats import Findings, NoteOptions, Reading, ReadOptions, read_corpus, read_records
from pattern_examiner.formats.io.source import Source

if TYPE_CHECKING:
    from pattern_examiner.client import Query


class CorpusOptions(NoteOptions):
    database: str | None = None
    """The SQLAlchemy URL at which to run a .sql file. The password comes from SOURCE_DATABASE_PASSWORD."""

    def tables(self, *paths: Path | None) -> "list[Path | Query | None]":
        """Each path, or the query that it holds."""
        queries = [path for path in paths if path and path.suffix.lower() == ".sql"]
        if not self.database:
            if queries:
                raise InputError(
                    "a query needs the database's URL. Give it with --database.", file=queries[0]
                )
            return list(paths)
        if not queries:
            raise InputError("--database goes with a query. Save that in a file whose name ends in .sql.")
        from pattern_examiner.client import Query  # the client loads gRPC

        texts = {
            path: Source(path, ReadOptions(encoding=self.encoding)).text(limits.MAX_LINE) for path in queries
        }
        return [Query(self.database, texts[path]) if path and path in texts else path for path in paths]

    def read_notes(self, path: Path, progress: Progress) -> Iterator[Document]:
        [given] = self.tables(path)
        return read_corpus(given, by_line=False, progress=progress, **self.model_dump(exclude={"database"}))


class InputOptions(CorpusOptions, ReadOptions):
    def read(self, path: Path, pattern: str | None, progress: Progress = silent) -> Reading:
        given, notes = self.tables(path, self.notes)
        options = self.model_dump(exclude={"database", "notes"})
        return read_records(given, pattern, progress=progress, notes=notes, **options)


def show_warnings(findings: Findings) -> None:
    for warning in findings.warnings:
        say(f"Warning: {warning.worded()}", err)
    if findings.skipped_rows:
        say(f"The skipped rows are listed in {findings.options.skip_bad_rows}.", err)
