"""A study's arrays as artifacts. None holds a text or an id."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from pattern_examiner.core.features import Dense
from pattern_examiner.core.private_files import save_array
from pattern_examiner.embedding.storage import Array, Stored, read_document, write_document
from pattern_examiner.recall import Passages

_FEWEST = 1e-9


class StoredLayout(Stored):
    """The notes that could be read when a study began. The library numbers their units from 0, without gaps."""

    passages: Passages
    notes: list[Array]
    """For each rule, the note of each match."""
    match_units: list[Array]
    """For each rule, each match's index in its dataset."""
    passage_units: Array
    """Each passage's number in the corpus."""
    patients: Array
    """Of each note."""

    def save(self, folder: Path) -> None:
        write_document(self, folder / "layout.json")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.model_validate(read_document(folder / "layout.json"), context=folder / "layout.json")


def save_expected(folder: Path, place: int, expected: Dense, gaps: Sequence[int]) -> None:
    """One rule's guesses at its misses, which leave out the passages at the `gaps`. Logarithms fit in 16 bits."""
    whole = np.insert(expected, np.array(gaps, int) - np.arange(len(gaps)), 0)
    save_array(folder / f"{place}.npy", np.log(whole.clip(_FEWEST)).astype(np.float16))


def load_ranks(folder: Path, place: int) -> Dense | None:
    """The logarithms, which order the passages as the guesses do, and are read as needed. None without a model."""
    path = folder / f"{place}.npy"
    return np.load(path, mmap_mode="r", allow_pickle=False) if path.exists() else None
