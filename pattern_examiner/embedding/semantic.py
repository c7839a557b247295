"""The semantic view: means of word vectors in and around the match."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from scipy import sparse

from pattern_examiner.embedding.axes import row_blocks, unit_rows
from pattern_examiner.embedding.storage import Array, Stored
from pattern_examiner.embedding.surroundings import WIDTH, Surroundings
from pattern_examiner.embedding.terms import Counts, Vocabulary
from pattern_examiner.embedding.word_vectors import WordVectors
from pattern_examiner.features import Dense
from pattern_examiner.tokens import tokenize

BLOCK_WEIGHTS = np.array([1, 0.8, 0.8, 0.6, 0.8], dtype=np.float32)
"""The match, the left context, the right context, the wide mean, and the usual context."""
_LEFT, _RIGHT, _USUAL = 1, 2, 4
_DECAY = np.append(2, 0.7 ** np.arange(1, WIDTH))
_MAX_REPEATED = 50_000


class SemanticView(Stored):
    """Four means of word vectors, and the usual context of the matched text across the dataset.

    Each is centred and of fixed length. A mean without a known word is zero.
    """

    words: WordVectors
    centres: Array
    """Shape (4, d)."""
    repeated: Vocabulary
    """The matched texts that have several contexts. The usual context of any other is its own."""
    usual: Array
    """The sum of the left and right means of each repeated text. Shape (repeated texts, d)."""

    @classmethod
    def fit(cls, contexts: Surroundings, words: WordVectors) -> tuple[Self, Dense]:
        """The view, and what it makes of these contexts."""
        means = list(_means(contexts, words))
        centres = np.array(
            [weights.sum(axis=0) @ vectors / max(weights.sum(), 1) for weights, vectors in means]
        )
        blocks = _centred_blocks(means, centres)
        texts = _matched_texts(contexts)
        repeated = Vocabulary.fit(texts, np.ones(len(contexts), np.int32), 2, _MAX_REPEATED)
        usual = repeated.count(texts).T @ (blocks[:, _LEFT] + blocks[:, _RIGHT])
        view = cls(words=words, centres=centres, repeated=repeated, usual=usual)
        return view, view._complete(blocks, texts)

    def transform(self, contexts: Surroundings) -> Dense:
        """Rows of length 1 at most. Shape (u, 5d)."""
        blocks = _centred_blocks(list(_means(contexts, self.words)), self.centres)
        return self._complete(blocks, _matched_texts(contexts))

    def _complete(self, blocks: Dense, texts: Counts) -> Dense:
        """Fill in the usual contexts and weigh the blocks, in place."""
        which = self.repeated.count(texts)
        for rows in row_blocks(len(blocks)):
            own = blocks[rows, _LEFT] + blocks[rows, _RIGHT]
            is_repeated = which[rows].sum(axis=1)[:, None] > 0
            blocks[rows, _USUAL] = unit_rows(np.where(is_repeated, which[rows] @ self.usual, own))
        blocks *= unit_rows(BLOCK_WEIGHTS)[:, None]
        return blocks.reshape(len(blocks), -1)


def _matched_texts(contexts: Surroundings) -> Counts:
    return Counts.of_lists([f"={matched.lower()}"] for _, matched, _ in contexts.spans).take(contexts.span)


def _centred_blocks(means: list[tuple[sparse.csr_array, Dense]], centres: Dense) -> Dense:
    """The means at length 1, with room for the usual context. Shape (u, 5, d)."""
    blocks = np.zeros((means[0][0].shape[0], len(BLOCK_WEIGHTS), centres.shape[1]), dtype=np.float32)
    for block, (weights, vectors) in enumerate(means):
        centred = vectors - centres[block]
        for rows in row_blocks(len(blocks)):
            blocks[rows, block] = unit_rows(weights[rows] @ centred)
    return blocks


def _means(contexts: Surroundings, words: WordVectors) -> Iterator[tuple[sparse.csr_array, Dense]]:
    """Each mean as weights · vectors, where a row's weights sum to 1 over its known words."""
    from sklearn.preprocessing import normalize

    def known(counts: Counts, vectors: Dense) -> tuple[sparse.csr_array, Dense]:
        counts.table.data *= np.count_nonzero(vectors, axis=1)[counts.table.indices] > 0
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
