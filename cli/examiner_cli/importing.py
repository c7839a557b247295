"""Imports a large file from a second process. In one that also runs the gateway, reading and storing take turns."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeAlias

from examiner_cli.output import BAD_INPUT, FAILED, err, say
from examiner_cli.problems import as_a_command
from examiner_cli.session import Session, client_at
from pattern_examiner.client import Client
from pattern_examiner.transport import discovery
from pattern_examiner.v1.rules_pb2 import Dataset

LARGE_BYTES = 5 * 10**6

Store: TypeAlias = Callable[[Client], Dataset]


@contextmanager
def importer(path: Path | None, store: Store) -> Iterator[Callable[[Session], Dataset]]:
    """A function that runs `store`, which must be picklable. Enter this first, and both processes start at once."""
    if discovery.configured() or not (path and path.is_file() and path.stat().st_size >= LARGE_BYTES):
        yield lambda session: store(session.client)
        return
    spawning = multiprocessing.get_context("spawn")
    ours, theirs = spawning.Pipe()
    process = spawning.Process(target=_import, args=[store, theirs])
    process.start()
    theirs.close()

    def run(session: Session) -> Dataset:
        try:
            ours.send(session.location)
            return Dataset.FromString(ours.recv_bytes())
        except (EOFError, ConnectionError):
            process.join()
            if process.exitcode in (FAILED, BAD_INPUT):  # it has said why
                raise SystemExit(process.exitcode) from None
            say(f"Error: the process that reads {path} was stopped. Check that memory is not short.", err)
            raise SystemExit(FAILED) from None
        except KeyboardInterrupt:
            process.terminate()
            process.join()  # it discards its upload while the gateway is still there
            raise

    try:
        yield run
    finally:
        ours.close()
        process.join()


def _import(store: Store, parent: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches both, and the parent passes it on
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with as_a_command(), suppress(KeyboardInterrupt):
        try:
            location = parent.recv()
        except EOFError:  # the gateway did not start
            return
        with client_at(location) as client:
            parent.send_bytes(store(client).SerializeToString())
