"""The files of a pretrained model, from a folder or the Hugging Face hub."""

import hashlib
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from pattern_examiner.core.errors import InputError
from pattern_examiner.embedding.storage import Stored

# Weights in any other format are pickles, and a model's own code is never run. So neither is fetched.
_FILES = [
    "config.json",
    "model*.safetensors",
    "model.safetensors.index.json",
    "tokenizer*",
    "vocab.*",
    "merges.txt",
    "*.model",
    "*_tokens*.json",
]


class Pretrained(Stored):
    """Where a model came from, and proof of its content. The weights are too large to copy into an encoder."""

    source: str
    """A folder, or a name on the hub."""
    revision: str | None
    """The hub's commit. None for a folder."""
    digest: str

    @classmethod
    def find(cls, source: str) -> Self:
        """The model as it is now. It is downloaded if it is neither a folder nor in the hub's cache."""
        folder = _locate(source, None)
        return cls(
            source=source, revision=None if folder == Path(source) else folder.name, digest=_digest(folder)
        )

    def folder(self) -> Path:
        """The very files that `find` saw."""
        folder = _locate(self.source, self.revision)
        if _digest(folder) != self.digest:
            raise InputError(
                f"The files of the model {self.source!r} have changed since this encoder was made, so its "
                "vectors would not compare with the earlier ones. Put the old files back, or embed anew."
            )
        return folder


def folder_at_hand(source: str) -> Path | None:
    """The model's folder, if it can be run here with nothing installed or fetched."""
    if not all(map(find_spec, ("torch", "transformers"))):
        return None
    try:
        folder = _locate(os.path.expanduser(source), None, fetch=False)
    except InputError:
        return None
    return folder if any(folder.glob("model*.safetensors")) else None


def _locate(source: str, revision: str | None, fetch: bool = True) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read when the library is imported
    if revision is None and Path(source).is_dir():
        return Path(source)
    from huggingface_hub import errors, snapshot_download

    try:
        try:
            found = snapshot_download(source, revision=revision, allow_patterns=_FILES, local_files_only=True)
        except errors.LocalEntryNotFoundError:
            if not fetch:
                raise
            found = snapshot_download(source, revision=revision, allow_patterns=_FILES)
    except errors.HFValidationError:
        raise InputError(
            f"There is no folder {source!r} on the machine that embeds, and it is not a name on the "
            "Hugging Face hub either, which looks like owner/model."
        ) from None
    except OSError as error:
        raise InputError(
            f"The model {source!r} is not a folder, and could not be fetched from the Hugging Face hub "
            f"({type(error).__name__}). Check its name. Without a network, copy the model here and name its folder."
        ) from None
    return Path(found)


def _digest(folder: Path) -> str:
    files = sorted({path for pattern in _FILES for path in folder.glob(pattern)})
    if not any(path.suffix == ".safetensors" for path in files):
        raise InputError(
            f"{folder}: there is no model.safetensors here. Other formats of weights are pickles, which can "
            "run code, so they are refused. Choose a model that comes as safetensors."
        )
    whole = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()
