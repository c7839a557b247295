"""Text without matches, to train word vectors on."""

import os
from collections.abc import Iterator
from pathlib import Path

from pattern_examiner.errors import InputError
from pattern_examiner.formats.options import ReadOptions
from pattern_examiner.formats.patterns import compile_pattern
from pattern_examiner.formats.reading import choose_format
from pattern_examiner.formats.rows import Row
from pattern_examiner.formats.source import Source
from pattern_examiner.formats.text import Text
from pattern_examiner.matches import Document
from pattern_examiner.progress import Progress, silent

_MATCHES_NOTHING = r"\A(?!)"


def read_corpus(
    path: str | os.PathLike[str], *, progress: Progress = silent, **options: object
) -> Iterator[Document]:
    """The notes of a folder or a table, or each line of one text file, which may so be of any size.

    `options` are the fields of `ReadOptions`. Raises `InputError` for bad input, and when there is no text.
    """
    source = Source(Path(path), ReadOptions.parse(options), progress)
    empty = True
    for document in _documents(source):
        if document.text.strip():
            empty = False
            yield document
    if empty:
        raise InputError(f"{source.path}: the corpus holds no text. Check the path.")


def _documents(source: Source) -> Iterator[Document]:
    chosen = choose_format(source)
    if isinstance(chosen, Text) and not source.path.is_dir():
        for number, line in enumerate(source.lines(), 1):
            row = Row(source.path, f"line {number}", {"text": line.rstrip("\r\n")})
            yield Document(f"line-{number}", row.take_text("text"))
    else:
        records = chosen.records(source, compile_pattern(_MATCHES_NOTHING))
        yield from (record for record in records if isinstance(record, Document))
