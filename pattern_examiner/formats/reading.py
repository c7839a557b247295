"""From a path to its documents and matches."""

import os
import stat
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pattern_examiner.errors import InputError
from pattern_examiner.formats.delimited import Csv, Tsv
from pattern_examiner.formats.format import Format
from pattern_examiner.formats.jsonl import JsonLines
from pattern_examiner.formats.options import ReadOptions
from pattern_examiner.formats.patterns import compile_pattern
from pattern_examiner.formats.source import STAGE, Source, split_name, unreadable
from pattern_examiner.formats.text import Text
from pattern_examiner.matches import Document, Match
from pattern_examiner.progress import Progress, silent
from pattern_examiner.registry import Registry

FORMATS: Registry[Format] = Registry("format", [JsonLines, Csv, Tsv, Text])


def read_matches(
    path: str | os.PathLike[str],
    pattern: str | None = None,
    *,
    progress: Progress = silent,
    **options: object,
) -> list[Match]:
    """The matches of a span table, or those of the regex `pattern` in notes, in file order.

    `options` are the fields of `ReadOptions`, such as `encoding="cp1252"`. The matches of one document
    share one string. Raises `InputError` for bad input, and when there is no match.
    """
    texts: dict[str, str] = {}
    matches = []
    for record in read_records(path, pattern, progress=progress, **options):
        if isinstance(record, Document):
            texts[record.id] = record.text
        else:
            text = texts[record.document_id]
            matches.append(record if record.text is text else replace(record, text=text))
    return matches


def read_records(
    path: str | os.PathLike[str],
    pattern: str | None = None,
    *,
    progress: Progress = silent,
    **options: object,
) -> Iterator[Document | Match]:
    """What `read_matches` reads, as a stream that also holds each document once, before its first match.

    A missing file, a bad option and a bad regex raise `InputError` at once. A fault in the content raises
    it when the stream gets there, so keep nothing until the stream has ended.
    """
    source = Source(Path(path), ReadOptions.parse(options), progress)
    records = choose_format(source).records(source, None if pattern is None else compile_pattern(pattern))
    return _at_least_one_match(records, source, pattern)


def choose_format(source: Source) -> Format:
    """The format that the options name, or else the one that the path shows."""
    try:
        is_folder = stat.S_ISDIR(source.path.stat().st_mode)
    except FileNotFoundError:
        raise InputError(f"{source.path}: there is no such file or folder. Check the path.") from None
    except OSError as error:
        raise unreadable(source.path, error) from None
    if source.options.format is not None:
        return FORMATS.create(source.options.format.lower())
    if is_folder:
        return Text()
    _, extension = split_name(source.path.name)
    for entry in FORMATS:
        if extension in entry.extensions:
            return entry()
    raise InputError(
        f"{source.path}: the name's extension is not that of a known format. Save a workbook as CSV UTF-8, "
        f"or pass --format with one of: {', '.join(entry.name for entry in FORMATS)}."
    )


def _at_least_one_match(
    records: Iterator[Document | Match], source: Source, pattern: str | None
) -> Iterator[Document | Match]:
    documents = total = 0
    for record in records:
        documents += isinstance(record, Document)
        total += 1
        yield record
    if documents == 0:
        raise InputError(f"{source.path}: there are no matches, as the file has no rows. Export it again.")
    if total == documents:
        raise InputError(
            f"{source.path}: --pattern '{pattern}' finds no matches in {documents:,} "
            f"note{'s' * (documents > 1)}. Put the regex in single quotes, so that the shell keeps its "
            "backslashes, and start it with (?i) to ignore letter case."
        )
    source.progress(1.0, STAGE)
