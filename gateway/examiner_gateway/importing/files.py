"""Reads uploaded files, for callers such as the page that cannot read them themselves."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from examiner_common.records import write_files
from examiner_gateway.importing.batches import add_records
from examiner_gateway.importing.commit import files_path
from examiner_gateway.parts import Parts
from pattern_examiner.errors import InputError
from pattern_examiner.formats import read_corpus, read_records
from pattern_examiner.matches import Document, Match
from pattern_examiner.v1 import uploads_pb2 as pb

MAX_FILE_BYTES = {
    pb.UPLOAD_KIND_DATASET: 200 * 10**6,
    pb.UPLOAD_KIND_CORPUS: 200 * 10**6,
    pb.UPLOAD_KIND_WORD_VECTORS: 10 * 10**9,
}


def check_file_name(name: str) -> None:
    if not name.strip(". ") or len(name.encode()) > 255 or set(name) & set("/\\:\0"):
        raise InputError(f"{name[:100]!r} is not a file's name. Give one without folders.")


def check_file(chunk: pb.FileChunk, settings: pb.Upload, total: int) -> None:
    check_file_name(chunk.file_name)
    if total > MAX_FILE_BYTES[settings.kind]:
        raise InputError(
            f"The files hold more than {MAX_FILE_BYTES[settings.kind] // 10**6:,} MB. "
            "Compress them, or import them with the command line or the Python client."
        )


def read_files(parts: Parts, upload_id: str, settings: pb.Upload) -> None:
    """Add the files' documents and matches to their upload."""
    with tempfile.TemporaryDirectory(dir=parts.settings.folder("scratch")) as scratch:
        files = write_files(parts.artifacts, files_path(upload_id), Path(scratch))
        try:
            add_records(parts, settings.name, _records(files, settings))
        except InputError as error:
            raise InputError(str(error).replace(scratch + os.sep, "").replace(scratch, "The files")) from None


def _records(files: list[Path], settings: pb.Upload) -> Iterator[Document | Match]:
    if len(files) > 1 and (
        others := [f.name for f in files if not f.name.lower().endswith((".txt", ".txt.gz"))]
    ):
        raise InputError(
            f"{others[0]}: several files must all be notes, ending in .txt. Import a table alone."
        )
    path = files[0] if len(files) == 1 else files[0].parent
    options: dict[str, Any] = {"encoding": settings.encoding} if settings.encoding else {}
    if settings.kind == pb.UPLOAD_KIND_CORPUS:
        return read_corpus(path, **options)
    return read_records(path, settings.pattern or None, **options)
