"""Logistic regression over a stream of tokens, whose features are looked up in tables and never written out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from pattern_examiner.core.features import Dense, Indices, Vectors
from pattern_examiner.misses.stream import REACH

INTERCEPT_SPREAD = 1.5
STEPS = 30
_BLOCK = 1 << 15
"""So many tokens are scored at once, which stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Term:
    """One part of a token's log-odds: Σ weight · score[column[token + step]]."""

    column: NDArray[Any]
    """Each token's row, such as its word. Shape (T,)."""
    steps: Mapping[int, float]
    """The weight of each step. None goes further than `REACH`."""
    score: Dense
    """Shape (rows,). A fit takes it as the prior mean."""
    spread: float = 0
    """The prior standard deviation of each row's own effect."""
    tables: Sequence[tuple[float, Vectors]] = ()
    """Features that rows share, each after the prior standard deviation of its weights. Shapes (rows, any)."""


@dataclass(frozen=True, eq=False)
class Regression:
    """Log-odds as a sum of terms."""

    terms: Sequence[Term]
    intercept: float = 0

    def at(self, tokens: Indices) -> Dense:
        """The log-odds of some tokens."""
        return sum(
            (w * t.score[t.column[tokens + step]] for t in self.terms for step, w in t.steps.items()),
            np.full(len(tokens), self.intercept),
        )

    def everywhere(self) -> Iterator[tuple[slice, Dense]]:
        """The log-odds of all tokens, block by block, but for the blanks at the stream's two ends."""
        stop = len(self.terms[0].column) - REACH
        columns = {id(term.column): term.column for term in self.terms}
        lookups = [
            (id(term.column), REACH + step, (weight * term.score).astype(np.float32, copy=False))
            for term in self.terms
            for step, weight in term.steps.items()
        ]
        for start in range(REACH, stop, _BLOCK):
            end = min(start + _BLOCK, stop)
            # `take` would convert a column anew for each lookup, and check its bounds slowly.
            rows = {key: one[start - REACH : end + REACH].astype(np.intp) for key, one in columns.items()}
            z = np.full(end - start, self.intercept, np.float32)
            for key, at, score in lookups:
                z += score.take(rows[key][at : at + len(z)], mode="wrap")
            yield slice(start, end), z

    def fit(self, places: Sequence[Indices], y: Dense, weight: Dense | float = 1) -> "Regression":
        """The posterior mode, given n examples. `places` holds, for each term, the tokens that its steps start from."""
        from scipy.optimize import minimize

        designs = [_Design(term, tokens) for term, tokens in zip(self.terms, places, strict=True)]
        picks = sparse.hstack([design.picks for design in designs], format="csr")
        sums = picks.T.tocsr()
        prior = self.intercept + picks @ np.concatenate([one.term.score[one.rows] for one in designs])
        weight_cuts = np.cumsum([design.width for design in designs])
        row_cuts = np.cumsum([len(design.rows) for design in designs])

        def loss(x: Dense) -> tuple[float, Dense]:
            effects = map(_Design.effects, designs, np.split(x.astype(np.float32), weight_cuts))
            z = prior + INTERCEPT_SPREAD * x[-1] + picks @ np.concatenate(list(effects))
            error = (weight * (expit(z) - y)).astype(np.float32)
            slopes = map(_Design.slope, designs, np.split(sums @ error, row_cuts))
            slope = np.concatenate([*slopes, [INTERCEPT_SPREAD * error.sum()]])
            return np.sum(weight * (np.logaddexp(0, z) - y * z)) + x @ x / 2, slope + x

        options = {"maxiter": STEPS, "maxcor": 5}
        x = minimize(loss, np.zeros(weight_cuts[-1] + 1), jac=True, method="L-BFGS-B", options=options).x
        terms = map(_Design.fitted, designs, np.split(x.astype(np.float32), weight_cuts))
        return Regression(list(terms), self.intercept + INTERCEPT_SPREAD * float(x[-1]))


class _Design:
    """A term, cut down to the rows and features that the examples use, so that a fit does not grow with the corpus."""

    def __init__(self, term: Term, tokens: Indices) -> None:
        self.term, n, k = term, len(tokens), len(term.steps)
        around = tokens[:, None] + np.fromiter(term.steps, np.int64)
        self.rows, picked = np.unique(term.column[around], return_inverse=True)
        values = np.tile(np.array(list(term.steps.values()), np.float32), n)
        self.picks = sparse.csr_array((values, picked.ravel(), k * np.arange(n + 1)), (n, len(self.rows)))
        tables = [spread * table[self.rows] for spread, table in term.tables]
        self._used = [np.flatnonzero(abs(table).sum(axis=0)) for table in tables]
        self._tables = [table[:, used] for table, used in zip(tables, self._used, strict=True)]
        self._transposed = [table.T for table in self._tables]
        ends = np.cumsum([len(self.rows), *map(len, self._used)]).tolist()
        self._shared, self.width = list(map(slice, ends, ends[1:])), ends[-1]

    def effects(self, x: Dense) -> Dense:
        shared = (table @ x[some] for table, some in zip(self._tables, self._shared, strict=True))
        return sum(shared, self.term.spread * x[: len(self.rows)])

    def slope(self, error: Dense) -> Dense:
        return np.concatenate([self.term.spread * error, *(table @ error for table in self._transposed)])

    def fitted(self, x: Dense) -> Term:
        score = self.term.score.astype(np.float32)
        score[self.rows] += self.term.spread * x[: len(self.rows)]
        for (spread, table), used, some in zip(self.term.tables, self._used, self._shared, strict=True):
            weights = np.zeros(table.shape[1], np.float32)
            weights[used] = spread * x[some]
            score += table @ weights
        return replace(self.term, score=score)
