"""A store on another machine, made to fail as a disk does."""

import errno
from collections.abc import Callable
from typing import Any

from fsspec import AbstractFileSystem


class RemoteFiles:
    """An fsspec file system that raises `OSError` whenever it fails. Its driver has exceptions of its own."""

    def __init__(self, files: AbstractFileSystem) -> None:
        self._files = files

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = getattr(self._files, name)

        def call(*arguments: Any, **options: Any) -> Any:
            try:
                return method(*arguments, **options)
            except (OSError, MemoryError):
                raise
            except Exception as error:
                raise ConnectionError(errno.EIO, type(error).__name__) from error

        return call

    def exists(self, url: str) -> bool:
        """Whether a file lies there or below. Some stores list a folder for a while after it was emptied."""
        return any(entry["type"] == "file" for entry in self.find(url, detail=True).values())

    def rm(self, url: str, recursive: bool) -> None:
        """S3 reports success for a batch of deletions even if it refused each."""
        self.__getattr__("rm")(url, recursive=recursive)
        if self.exists(url):
            raise PermissionError(errno.EACCES, "The store refused to delete")
