"""An export is made once, and then fetched in parts."""

from collections.abc import Callable
from pathlib import Path

from examiner_common.scratch import scratch_folder
from examiner_gateway.access.callers import caller, request_key
from examiner_gateway.context import Context
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.resources import hashed_id, not_ready
from pattern_examiner.core.errors import InputError
from pattern_examiner.v1.common_pb2 import FilePart


def exports_of(dataset: Dataset) -> str:
    """Where its exports wait to be fetched."""
    return f"{dataset.name}/exports/{dataset.fingerprint[:20]}"


def callers_exports(dataset: Dataset) -> str:
    """Each caller has one at a time. It is in the shared store, since its next part may be asked of another gateway."""
    return f"{exports_of(dataset)}/{hashed_id(caller().holder)}"


def export_part(
    context: Context,
    dataset: Dataset,
    kind: str,
    request_id: str,
    offset: int,
    make: Callable[[Path], object],
) -> FilePart:
    if offset < 0 or (offset and not request_id):
        raise InputError("offset must be at least 0, and all parts of an export need the same request_id.")
    artifacts, folder = context.artifacts, callers_exports(dataset)
    path = f"{folder}/{request_key(kind, request_id)}"
    if not artifacts.exists(path):
        if offset:
            raise not_ready("A later export took this one's place. Start it again.")
        with scratch_folder(context.settings) as scratch:
            make(file := scratch / "export")
            artifacts.delete(folder)
            artifacts.put(path, file)
    return artifacts.read_part(path, offset)
