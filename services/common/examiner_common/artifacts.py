"""The artifact store: immutable folders, which move between services by reference."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import IO

import fsspec
from fsspec.implementations.local import LocalFileSystem

from examiner_common.buckets import Bucket
from examiner_common.disk_space import Reserve
from examiner_common.remote_files import RemoteFiles
from examiner_common.scratch import scratch_folder
from examiner_common.settings import Settings
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.private_files import close_to_others, private_file, private_folder
from pattern_examiner.v1.common_pb2 import Artifact, FilePart

FORMAT_VERSION = 1
_PART_BYTES = 2 * 2**20


class ArtifactStore:
    """A folder or an fsspec URL. Each artifact lies under its owner's prefix, such as `datasets/<id>/`."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        # Other processes write and delete too, so a remembered listing would be wrong.
        files, self._root = fsspec.core.url_to_fs(
            settings.artifacts_url or str(settings.folder("artifacts")), use_listings_cache=False
        )
        self._is_local = isinstance(files, LocalFileSystem)
        remote = Bucket if "s3" in files.protocol else RemoteFiles
        self._files = files if self._is_local else remote(files)
        self.reserve = Reserve(Path(self._url("reserve"))) if self._is_local else None

    def check_format(self) -> None:
        """Mark a new store with its format, and refuse one that a newer release wrote."""
        if not self.exists("format.json"):
            self._check_owner()
            self.write("format.json", json.dumps({"format_version": FORMAT_VERSION}).encode())
        elif json.loads(self.read("format.json"))["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"A newer PatternExaminer wrote the artifacts in {self._root}. Upgrade to read them."
            )

    def _check_owner(self) -> None:
        root = Path(self._root)
        if self._is_local and root.exists() and not os.access(root, os.W_OK | os.X_OK):
            raise InputError(
                f"This process cannot write to the artifact store {root}. Make its user the folder's owner, "
                f"or give it the group {root.stat().st_gid} if that may write. "
                "On Kubernetes, fsGroup does neither for most ReadWriteMany volumes."
            )

    def create(self, path: str, fill: Callable[[Path], object]) -> Artifact:
        """A new artifact, whose files `fill` writes into the folder that it is given."""
        if self._is_local:
            folder = Path(self._url(path))
            private_folder(folder.parent)
            folder.mkdir(mode=0o700)
            fill(folder)
            return Artifact(path=path, digest=_seal(folder))
        with scratch_folder(self._settings) as scratch:
            fill(scratch)
            for file in scratch.iterdir():
                self._files.put_file(str(file), self._url(f"{path}/{file.name}"))
            return Artifact(path=path, digest=_seal(scratch))

    def open(self, artifact: Artifact) -> Path:
        """A folder on this machine with the artifact's files. Do not write to it."""
        if self._is_local:
            return Path(self._url(artifact.path))
        copy = self._settings.folder("copies") / self._checked(artifact.path)
        if not copy.exists():
            private_folder(copy.parent)
            self._note_copy(artifact, copy)
            with scratch_folder(self._settings) as scratch:
                whole = private_folder(scratch / "whole")
                for url in self._files.ls(self._url(artifact.path), detail=False):
                    self._files.get_file(url, str(file := whole / url.rpartition("/")[2]))
                    close_to_others(file)
                with suppress(OSError):  # another process was quicker
                    whole.rename(copy)
        return copy

    def _note_copy(self, artifact: Artifact, folder: Path) -> None:
        """Say, before it is made, that a folder in the home is a copy that must go when the artifact does."""
        place = str(folder.relative_to(self._settings.home))
        note = (
            self._settings.folder("origins") / hashlib.sha256(f"{place} {artifact.path}".encode()).hexdigest()
        )
        if not note.exists():
            _write_whole(note, BytesIO(json.dumps([place, artifact.path]).encode()))

    def drop_orphaned_copies(self) -> None:
        for note in self._settings.folder("origins").glob("[!.]*"):
            with suppress(FileNotFoundError):  # processes may share a home
                place, path = json.loads(note.read_bytes())
                if (self._settings.home / place).exists() and not self.exists(path):
                    shutil.rmtree(self._settings.home / place)
                    note.unlink()

    def write(self, path: str, data: bytes) -> None:
        """Store one file for good. Nobody sees a part of it."""
        if self._is_local:
            _write_whole(Path(self._url(path)), BytesIO(data))
        else:
            self._files.pipe_file(self._url(path), data)

    def put(self, path: str, file: Path) -> None:
        """Like `write`, for a file that may not fit in memory."""
        if self._is_local:
            with file.open("rb") as source:
                _write_whole(Path(self._url(path)), source)
        else:
            self._files.put_file(str(file), self._url(path))

    def write_from(self, path: str, source: IO[bytes]) -> None:
        """Like `put`, from a stream."""
        if self._is_local:
            _write_whole(Path(self._url(path)), source)
            return
        with scratch_folder(self._settings) as scratch:
            _write_whole(scratch / "file", source)
            self.put(path, scratch / "file")

    @contextmanager
    def reader(self, path: str) -> Iterator[IO[bytes]]:
        """A file that may not fit in memory. It can be read to its end, even if it is deleted meanwhile."""
        if self._is_local:
            with open(self._url(path), "rb") as file:
                yield file
            return
        with scratch_folder(self._settings) as scratch:
            self._files.get_file(self._url(path), str(scratch / "file"))
            with (scratch / "file").open("rb") as file:
                yield file

    def files_below(self, path: str = "") -> list[str]:
        """The paths of all whole files under a prefix, or in the store."""
        root = self._root.rstrip("/")
        top = self._url(path) if path else root
        urls = _local_files(top) if self._is_local else self._files.files_below(top)
        paths = (url.removeprefix(f"{root}/") for url in urls)
        return sorted(one for one in paths if "/." not in f"/{one}")

    def read(self, path: str) -> bytes:
        return self._files.cat_file(self._url(path))

    def read_part(self, path: str, offset: int) -> FilePart:
        size = self._files.size(self._url(path))
        end = min(offset + _PART_BYTES, size)  # S3 refuses a range that lies past the end
        data = self._files.cat_file(self._url(path), start=offset, end=end) if offset < end else b""
        return FilePart(data=data, total_size=size)

    def files_in(self, path: str) -> list[str]:
        """The paths of the files that `write` put in a folder, in the order of their names."""
        names = (url.rpartition("/")[2] for url in self._files.ls(self._url(path), detail=False))
        return [f"{path}/{name}" for name in sorted(names) if not name.startswith(".")]

    def read_each(self, path: str) -> Iterator[bytes]:
        yield from map(self.read, self.files_in(path))

    def rewrite_each(self, path: str, change: Callable[[bytes], bytes | None]) -> None:
        """Replace those of a folder's files for which `change` gives new content. Only a deletion may."""
        for url in sorted(self._files.ls(self._url(path), detail=False)):
            name = url.rpartition("/")[2]
            if name.startswith("."):  # what a killed `write` left
                self._files.rm_file(url)
            elif (data := change(self._files.cat_file(url))) is not None:
                self.write(f"{path}/{name}", data)

    def exists(self, path: str) -> bool:
        return self._files.exists(self._url(path))

    def delete(self, path: str) -> bool:
        """Remove everything under a prefix, with a bucket's old versions. Says whether there was anything."""
        if not self._is_local:
            return self._files.remove(self._url(path))
        found = self.exists(path)
        with suppress(FileNotFoundError):
            self._files.rm(self._url(path), recursive=True)
        return found

    def forget_old_versions(self, path: str) -> None:
        """Remove what a bucket with versioning has kept of the files under a prefix that were overwritten."""
        if not self._is_local:
            self._files.forget_old_versions(self._url(path))

    def _url(self, path: str) -> str:
        return f"{self._root}/{self._checked(path)}"

    @staticmethod
    def _checked(path: str) -> str:
        if any(step in ("", ".", "..") for step in path.split("/")):
            raise InputError(f"{path!r} is not a path in the artifact store.")
        return path


def local_folder(url: str) -> Path | None:
    """Where a store is, unless it is on another machine."""
    protocol, _ = fsspec.core.split_protocol(url)
    return Path(fsspec.core.strip_protocol(url)) if protocol in (None, *LocalFileSystem.protocol) else None


def _local_files(top: str) -> Iterator[str]:
    def fail(error: OSError) -> None:
        if not (isinstance(error, FileNotFoundError) or str(error.filename).endswith("lost+found")):
            raise error

    for folder, folders, files in os.walk(top, onerror=fail):
        folders[:] = [one for one in folders if not one.startswith(".")]  # such as a filer's snapshots
        yield from (Path(folder, name).as_posix() for name in files)


def _write_whole(target: Path, source: IO[bytes]) -> None:
    private_folder(target.parent)
    with private_file(target) as file:
        shutil.copyfileobj(source, file)
        file.flush()
        os.fsync(file.fileno())


def _seal(folder: Path) -> str:
    """Close a folder's files to others, flush them to the disk, and hash their names and content."""
    with ThreadPoolExecutor(4) as threads:  # one file is hashed while another waits for the disk
        return hashlib.sha256(b"".join(threads.map(_seal_file, sorted(folder.iterdir())))).hexdigest()


def _seal_file(path: Path) -> bytes:
    close_to_others(path)
    with path.open("rb+") as file:
        digest = hashlib.file_digest(file, "sha256").digest()
        os.fsync(file.fileno())
    return path.name.encode() + b"\0" + digest
