"""One rule's regex, run over stored notes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import cast

from examiner_common.artifacts import ArtifactStore
from examiner_common.records import is_blank, read_note_file
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.matches import Document
from pattern_examiner.patterns.compiling import compile_pattern
from pattern_examiner.patterns.engines import Engine, translate
from pattern_examiner.patterns.engines.other_readings import in_ascii_if_unknown, other_readings
from pattern_examiner.patterns.searching import search
from pattern_examiner.transport.chunks import record_chunks
from pattern_examiner.v1.jobs_pb2 import ScanShardTask
from pattern_examiner.v1.uploads_pb2 import Records


class Search:
    """Raises `InputError` for a bad regex."""

    def __init__(self, task: ScanShardTask) -> None:
        self._rule, read_as = task.rule, cast(Engine | None, task.read_as or None)
        with naming_the_rule(task.rule):
            source = translate(task.pattern, read_as)
        self._pattern = compile_pattern(source, f"The pattern of {task.rule!r}")
        self._in_ascii = in_ascii_if_unknown(self._pattern, cast(Engine | None, task.engine or None))
        self._others = other_readings(self._pattern, read_as)

    def run(self, notes: Iterable[Document]) -> tuple[list[Records], int | None]:
        """The matches, and how many an engine that knows only ASCII would find. Storing adds their notes' metadata."""
        matches, ascii_count = [], 0
        with naming_the_rule(self._rule):
            for note in notes:
                own = search(note, self._pattern, {})
                narrow = None if note.text.isascii() else self._in_ascii
                ascii_count += len(search(note, narrow, {}) if narrow else own)
                for other in self._others:
                    other.check(note, own)
                matches += own
        return list(record_chunks(matches, with_documents=False)), ascii_count if self._in_ascii else None


def notes_in(store: ArtifactStore, path: str) -> list[Document]:
    """Those of one of a corpus's files, without the blanks of deleted ones."""
    return [Document(one.id, one.text) for one in read_note_file(store, path) if not is_blank(one.id)]


@contextmanager
def naming_the_rule(rule: str) -> Iterator[None]:
    """A scan has several, so its errors say whose regex they are about."""
    try:
        yield
    except InputError as error:
        if not rule:
            raise
        raise InputError(
            f"The rule {rule!r}: " + error.wording, code=error.code, option=error.option
        ) from None
