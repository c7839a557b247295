"""The semantic view: means of word vectors in and around the match."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from scipy import sparse

from pattern_examiner.embedding.axes import unit_rows
from pattern_examiner.embedding.storage import Array, Stored
from pattern_examiner.embedding.surroundings import WIDTH, Surroundings
from pattern_examiner.embedding.terms import Counts
from pattern_examiner.embedding.word_vectors import WordVectors
from pattern_examiner.features import Dense
from pattern_examiner.tokens import tokenize

BLOCK_WEIGHTS = np.array([1, 0.7, 0.7, 0.7], dtype=np.float32)
"""The match, the left context, the right context, and the wide mean."""
_DECAY = 0.7 ** np.arange(WIDTH)
_ROWS_AT_ONCE = 8192


class SemanticView(Stored):
    """Four means of word vectors, each centred and of fixed length. One without a known word is zero."""

    words: WordVectors
    centres: Array
    """Shape (4, d)."""

    @classmethod
    def fit(cls, contexts: Surroundings, words: WordVectors) -> tuple[Self, Dense]:
        """The view, and what it makes of these contexts."""
        means = list(_means(contexts, words))
        centres = [weights.sum(axis=0) @ vectors / max(weights.sum(), 1) for weights, vectors in means]
        view = cls(words=words, centres=np.array(centres, dtype=np.float32))
        return view, view._join(means)

    def transform(self, contexts: Surroundings) -> Dense:
        """Rows of length 1 at most. Shape (u, 4d)."""
        return self._join(list(_means(contexts, self.words)))

    def _join(self, means: list[tuple[sparse.csr_array, Dense]]) -> Dense:
        count = means[0][0].shape[0]
        joined = np.empty((count, *self.centres.shape), dtype=np.float32)
        lengths = BLOCK_WEIGHTS / np.linalg.norm(BLOCK_WEIGHTS)
        for block, (weights, vectors) in enumerate(means):
            centred = vectors - self.centres[block]
            for start in range(0, count, _ROWS_AT_ONCE):
                rows = slice(start, start + _ROWS_AT_ONCE)
                joined[rows, block] = lengths[block] * unit_rows(weights[rows] @ centred)
        return joined.reshape(count, -1)


def _means(contexts: Surroundings, words: WordVectors) -> Iterator[tuple[sparse.csr_array, Dense]]:
    """Each block as weights · vectors, where a row's weights sum to 1 over its known words."""
    from sklearn.preprocessing import normalize

    def known(counts: Counts, vectors: Dense) -> tuple[sparse.csr_array, Dense]:
        counts.table.data *= vectors.any(axis=1)[counts.table.indices]
        return normalize(counts.table, norm="l1", copy=False), vectors

    def look_up(tokens: list[str]) -> Dense:
        return words.gather(words.find(map(words.normalise, tokens)))

    matched = Counts.of_lists(tokenize(text) or [""] for _, text, _ in contexts.spans).take(contexts.span)
    yield known(matched, look_up(list(matched.terms)))
    tokens, left, right = contexts.windows.tokens, contexts.windows.left, contexts.windows.right
    vectors = look_up(tokens)
    yield known(Counts.of_window(tokens, left, _DECAY), vectors)
    yield known(Counts.of_window(tokens, right, _DECAY), vectors)
    yield known(Counts.of_window(tokens, np.hstack([left, right])), vectors)
