"""After a deletion, every process drops its own copies of what is gone, in memory and on its disk.

The news travels as one file in the artifact store, which reaches any number of replicas, and a stopped one later.
"""

import threading
import time
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, suppress
from typing import ParamSpec, TypeVar
from uuid import uuid4

import cachetools

from examiner_common.artifacts import ArtifactStore
from examiner_common.chores import repeating
from examiner_common.scratch import clear_abandoned_scratch
from examiner_common.settings import Settings
from pattern_examiner.v1.common_pb2 import Artifact

P = ParamSpec("P")
R = TypeVar("R")

_LOOK_SECONDS = 2
_NEWS = "last-deletion"
_UNPROMPTED_SECONDS = 600
"""Copies of evicted matrices go this often, since nobody announces those."""

_clearers: list[Callable[[], object]] = []


def on_deletion(clear: Callable[[], object]) -> None:
    _clearers.append(clear)


def kept_in_memory(count: int) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Like `lru_cache`, for results that hold note text. An `Artifact` may be an argument."""

    def key(*arguments: Hashable | Artifact) -> Hashable:
        return tuple((one.path, one.digest) if isinstance(one, Artifact) else one for one in arguments)

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        kept = cachetools.cached(cachetools.LRUCache(count), key, threading.Lock())(function)
        on_deletion(kept.cache_clear)
        return kept

    return decorate


def announce_deletion(store: ArtifactStore) -> None:
    store.write(_NEWS, uuid4().hex.encode())


def forgetting_deleted(settings: Settings) -> AbstractContextManager[None]:
    """Every process that serves or works runs inside this."""
    return repeating("forgetting", _Forgetter(settings), _LOOK_SECONDS)


class _Forgetter:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._store = settings, ArtifactStore(settings)
        self._heard: bytes | None = None
        self._checked = 0.0

    def __call__(self) -> None:
        clear_abandoned_scratch(self._settings)
        news = b""
        with suppress(FileNotFoundError):
            news = self._store.read(_NEWS)
        if news != self._heard:
            for clear in _clearers:
                clear()
        if news != self._heard or time.monotonic() > self._checked + _UNPROMPTED_SECONDS:
            self._store.drop_orphaned_copies()
            self._heard, self._checked = news, time.monotonic()
