"""Whether a process takes calls, and the order in which its servers stop."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

DRAIN_SECONDS = 20
"""How long a server that has closed its port waits for the calls in hand."""


class Lifecycle:
    """Starting, then ready, then draining: it says "not ready" but still serves. Then its servers close together."""

    def __init__(self) -> None:
        self.ready = False
        self.draining = False
        self.on_drain: list[Callable[[], object]] = []
        self.on_close: list[Callable[[], object]] = []
        """Each has a server take no more calls, and returns at once."""

    @contextmanager
    def serving(self, drain_delay: float = 0) -> Iterator[None]:
        """Ready until the block ends. Enter it after every server."""
        self.ready = True
        try:
            yield
        finally:
            self.ready, self.draining = False, True
            for tell in self.on_drain:
                tell()
            time.sleep(drain_delay)
            for close in self.on_close:
                close()
