"""What the jobs of a recall audit hand on: where the passages lie, and how many misses each may hold."""

import json
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from pattern_examiner.core.features import Indices
from pattern_examiner.core.private_files import save_array, write_private
from pattern_examiner.estimation import CountFrame
from pattern_examiner.estimation.arrays import Floats


def save_cuts(folder: Path, ids: Sequence[str], note: Indices, end: Indices) -> None:
    """`note` has each passage's place among the `ids`."""
    write_private(folder / "ids.json", json.dumps(ids))
    save_array(folder / "cuts.npy", np.array([note, end], "<i4"))


def load_ids(folder: Path) -> list[str]:
    return list(json.loads((folder / "ids.json").read_bytes()))


def load_cuts(folder: Path) -> Iterator[tuple[str, int, Indices]]:
    """For each note that is not blank: its id, the number of its first passage, and where each of its passages ends."""
    ids = load_ids(folder)
    note, end = np.load(folder / "cuts.npy", allow_pickle=False)
    bounds = pairwise(note.searchsorted(np.arange(len(ids) + 1)).tolist())
    return (
        (one, first, end[first:stop]) for one, (first, stop) in zip(ids, bounds, strict=True) if first < stop
    )


def save_guesses(folder: Path, expected: Floats, cost: Indices) -> None:
    save_array(folder / "guesses.npy", np.array([expected, cost], np.float32))


def load_frame(folder: Path, deleted: Sequence[int]) -> CountFrame:
    """The guesses are of the passages that can be read. The `deleted` ones keep their numbers."""
    expected, cost = np.load(folder / "guesses.npy", allow_pickle=False).astype(float)
    units = np.delete(np.arange(len(cost) + len(deleted)), list(deleted))
    return CountFrame(units, expected=expected, costs=cost)
