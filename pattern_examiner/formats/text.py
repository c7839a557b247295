"""Notes as plain text files."""

import os
from collections.abc import Iterator
from pathlib import Path

from pattern_examiner.errors import InputError
from pattern_examiner.formats import limits
from pattern_examiner.formats.format import Format
from pattern_examiner.formats.notes import note_records
from pattern_examiner.formats.patterns import Pattern
from pattern_examiner.formats.rows import Row
from pattern_examiner.formats.source import STAGE, Source, split_name, unreadable
from pattern_examiner.matches import Document, Match


class Text(Format):
    """One note a file: a text file, or a folder of .txt files with its sub-folders."""

    name = "text"
    extensions = (".txt", ".text")

    def records(self, source: Source, pattern: Pattern | None) -> Iterator[Document | Match]:
        if pattern is None:
            table = "" if source.path.is_dir() else " If the file is a table, pass --format csv."
            raise InputError(
                f"{source.path}: notes need a regex that finds the matches. "
                rf"Pass one, such as --pattern '\d+/\d+'.{table}"
            )
        return note_records(self._rows(source), "text", pattern)

    def _rows(self, source: Source) -> Iterator[Row]:
        if source.path.is_dir():
            root, files = source.path, sorted(self._walk(source.path, set()), key=lambda file: file.parts)
        else:
            root, files = source.path.parent, [source.path]
        if not files:
            raise InputError(
                f"{root}: the folder holds no .txt files. To read a table, name the file itself."
            )
        for done, file in enumerate(files):
            source.progress(done / len(files), STAGE)
            document_id, _ = split_name(file.relative_to(root).as_posix())
            text = Source(file, source.options).text(limits.MAX_NOTE + 1)
            yield Row(file, "", {"document_id": document_id, "text": text})

    def _walk(self, folder: Path, visited: set[str]) -> Iterator[Path]:
        """The notes under a folder. Links are followed, and a folder that two of them reach is read once."""
        if (real := os.path.realpath(folder)) in visited:
            return
        visited.add(real)
        try:
            # Hidden files are the system's: macOS leaves a binary ._x.txt beside each x.txt.
            entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
            for entry in entries:
                if entry.is_dir():
                    yield from self._walk(entry, visited)
                elif split_name(entry.name)[1] in self.extensions:
                    yield entry
        except OSError as error:
            raise unreadable(folder, error) from None
