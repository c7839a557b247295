"""What `embed` returns: the numbers that clustering and the audit's model work on."""

import json
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.private_files import save_array, write_private

Indices: TypeAlias = NDArray[np.integer[Any]]
Dense: TypeAlias = NDArray[np.floating[Any]]
Vectors: TypeAlias = Dense | sparse.csr_array

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Bags:
    """The words of each context, for distances that compare word with word."""

    words: Indices
    """Rows of `vectors`, padded with -1. Shape (u, longest)."""
    vectors: Dense
    """Shape (vocabulary, d)."""


@dataclass(frozen=True, eq=False)
class Features:
    """Features of n matches. Identical contexts are kept once, so the arrays have u <= n rows."""

    rows: Indices
    """Each match's row. Every row is used. Shape (n,)."""
    vectors: Vectors
    """What is clustered and mapped. Shape (u, d)."""
    views: Mapping[str, Vectors]
    """What the audit's model learns from, by name. Rows are at most about 1 long. Shapes (u, any)."""
    usable: NDArray[np.bool_]
    """False for a context with nothing to go by. Shape (u,)."""
    distance: str = "angular"
    """The distance that suits `vectors`."""
    bags: Bags | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def counts(self) -> Indices:
        """How many matches share each row. Shape (u,)."""
        return np.bincount(self.rows, minlength=len(self.usable))

    @classmethod
    def from_vectors(cls, vectors: Dense, distance: str = "angular") -> Self:
        """Features from vectors that were made elsewhere, one per match. Shape (n, d)."""
        vectors = np.asarray(vectors, dtype=np.float32)
        if vectors.ndim != 2 or vectors.size == 0 or not np.isfinite(vectors).all():
            raise InputError("Vectors must be a table of finite numbers, with at least one row and column.")
        distinct, rows = np.unique(vectors, axis=0, return_inverse=True)
        longest = float(np.linalg.norm(distinct, axis=1).max()) or 1.0
        usable = np.ones(len(distinct), dtype=bool)
        return cls(rows.ravel(), distinct, {"vectors": distinct / longest}, usable, distance)

    @classmethod
    def blank(cls, size: int) -> Self:
        """Features that tell no matches apart, for a model that has only hints to go by."""
        nothing = np.zeros((1, 1), np.float32)
        return cls(np.zeros(size, np.int64), nothing, {"vectors": nothing}, np.zeros(1, dtype=bool))

    def take(self, indices: Indices) -> "Features":
        """The features of some matches, in the given order."""
        kept, rows = np.unique(self.rows[indices], return_inverse=True)
        views = {name: view[kept] for name, view in self.views.items()}
        bags = self.bags and Bags(self.bags.words[kept], self.bags.vectors)
        return Features(rows, self.vectors[kept], views, self.usable[kept], self.distance, bags)

    def save(self, folder: Path) -> None:
        """Write plain `.npy` files and `features.json` into an existing folder."""
        tables = {"vectors": self.vectors} | {f"view.{name}": view for name, view in self.views.items()}
        arrays: dict[str, NDArray[Any]] = {"rows": self.rows, "usable": self.usable}
        if self.bags:
            arrays |= {"bags.words": self.bags.words, "bags.vectors": self.bags.vectors}
        shapes = {}
        for name, table in tables.items():
            if isinstance(table, np.ndarray):
                arrays[name] = table
            else:
                arrays |= {f"{name}.{piece}": getattr(table, piece) for piece in _SPARSE_PIECES}
                shapes[name] = table.shape
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(save_array, (folder / f"{name}.npy" for name in arrays), arrays.values()))
        about = {
            "format_version": FORMAT_VERSION,
            "distance": self.distance,
            "views": list(self.views),
            "sparse": shapes,
            "bags": self.bags is not None,
        }
        write_private(folder / "features.json", json.dumps(about))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Open what `save` wrote. The arrays are memory-mapped and read-only."""
        about = json.loads((folder / "features.json").read_text(encoding="utf-8"))
        if about["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder}: a newer PatternExaminer wrote these features. Upgrade to read them.")

        def array(name: str) -> NDArray[Any]:
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r", allow_pickle=False))

        def table(name: str) -> Vectors:
            if name not in about["sparse"]:
                return array(name)
            pieces = tuple(array(f"{name}.{piece}") for piece in _SPARSE_PIECES)
            return sparse.csr_array(pieces, shape=tuple(about["sparse"][name]))

        views = {name: table(f"view.{name}") for name in about["views"]}
        bags = Bags(array("bags.words"), array("bags.vectors")) if about["bags"] else None
        return cls(array("rows"), table("vectors"), views, array("usable"), about["distance"], bags)


_SPARSE_PIECES = ("data", "indices", "indptr")
