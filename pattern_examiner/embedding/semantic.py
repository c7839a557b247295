"""The semantic views: means of word vectors in and around the match, and the company that its text keeps."""

from collections.abc import Iterator
from math import hypot
from typing import Self

import numpy as np
from scipy import sparse

from pattern_examiner.core.features import Dense
from pattern_examiner.core.tokens import tokenize
from pattern_examiner.embedding.axes import Axes, row_blocks, unit_rows
from pattern_examiner.embedding.seeds import sample_rows
from pattern_examiner.embedding.storage import Array, Stored
from pattern_examiner.embedding.surroundings import WIDTH, Surroundings
from pattern_examiner.embedding.terms import Counts, Vocabulary
from pattern_examiner.embedding.word_vectors import WordVectors

_WEIGHTS = {"meaning": 1, "left": 0.8, "right": 0.8, "topic": 1, "usual_context": 0.8, "usual_places": 0.9}
_PLACE_DIMENSIONS = 40
_DECAY = np.append(2, 0.7 ** np.arange(1, WIDTH))
_MAX_REPEATED = 50_000
_SAMPLE = 10_000


class UsualPlaces(Stored):
    """What stands around each repeated text. The fields are those of `SemanticViews` that need no word vectors."""

    repeated: Vocabulary
    usual_places: Array
    place_axes: Axes

    @classmethod
    def fit(cls, contexts: Surroundings, places: sparse.csr_array, seed: int) -> Self:
        """`places` is the lexical view of that name."""
        texts = _matched_texts(contexts)
        repeated = Vocabulary.fit(texts, np.ones(len(contexts), np.int32), 2, _MAX_REPEATED)
        of_texts = _damped(texts.table.T.tocsr() @ places)
        sample = of_texts[sample_rows(of_texts.shape[0], _SAMPLE, seed)]
        centre = texts.table.sum(axis=0) @ of_texts / len(contexts)
        axes = Axes.about(centre, Axes.singular(sample, _PLACE_DIMENSIONS, seed).directions.T)
        usual = axes.project(_damped(repeated.count(texts).T.tocsr() @ places))
        return cls(repeated=repeated, usual_places=usual, place_axes=axes)


class SemanticViews(Stored):
    """Four means of word vectors, and two accounts of where else in the dataset the matched text stands.

    Each is centred and of fixed length. A mean without a known word is zero.
    """

    words: WordVectors
    centres: Array
    """Shape (4, d)."""
    repeated: Vocabulary
    """The matched texts that have several contexts. For any other, what is usual is its own context."""
    usual_context: Array
    """The sum of the left and right means of each repeated text. Shape (repeated texts, d)."""
    usual_places: Array
    """Shape (repeated texts, place dimensions)."""
    place_axes: Axes

    @classmethod
    def fit(
        cls, contexts: Surroundings, places: sparse.csr_array, words: WordVectors, usual: UsualPlaces
    ) -> tuple[Self, dict[str, Dense]]:
        """The views, and what they make of these contexts. `places` is the lexical view of that name."""
        means = list(_means(contexts, words))
        centres = np.array(
            [weights.sum(axis=0) @ vectors / max(weights.sum(), 1) for weights, vectors in means]
        )
        views = _centred(means, centres)
        texts = _matched_texts(contexts)
        members = usual.repeated.count(texts).T.tocsr()
        usual_context = members @ views["left"] + members @ views["right"]
        fitted = cls(words=words, centres=centres, usual_context=usual_context, **dict(usual))
        return fitted, fitted._complete(views, texts, places)

    def transform(self, contexts: Surroundings, places: sparse.csr_array) -> dict[str, Dense]:
        """Rows that are together at most 1 long. Shapes (u, any)."""
        views = _centred(list(_means(contexts, self.words)), self.centres)
        return self._complete(views, _matched_texts(contexts), places)

    def repeats(self, contexts: Surroundings) -> sparse.csr_array:
        """A 1 at each context's matched text, if that is a repeated one. Shape (u, repeated texts)."""
        return self.repeated.count(_matched_texts(contexts))

    def _complete(self, views: dict[str, Dense], texts: Counts, places: sparse.csr_array) -> dict[str, Dense]:
        """Add what is usual and weigh the views, in place."""
        which = self.repeated.count(texts)
        usual = {"usual_context": self.usual_context, "usual_places": self.usual_places}
        for name, table in usual.items():
            views[name] = np.empty((len(views["left"]), table.shape[1]), dtype=np.float32)
        for rows in row_blocks(len(views["left"])):
            own = views["left"][rows] + views["right"][rows], self.place_axes.project(_damped(places[rows]))
            for (name, table), alone in zip(usual.items(), own, strict=True):
                views[name][rows] = usual_or_own(which[rows], table, alone)
        for name, weight in _WEIGHTS.items():
            views[name] *= weight / hypot(*_WEIGHTS.values())
        return views


def semantic_width(dimensions: int) -> int:
    """The numbers in all the semantic views of one context, given those in a word vector."""
    return (len(_WEIGHTS) - 1) * dimensions + _PLACE_DIMENSIONS


def usual_or_own(repeats: sparse.csr_array, usual: Dense, own: Dense) -> Dense:
    """Rows of length 1. Shapes: (u, repeated texts), (repeated texts, d), (u, d) -> (u, d)."""
    return unit_rows(np.where(repeats.sum(axis=1)[:, None] > 0, repeats @ usual, own))


def _matched_texts(contexts: Surroundings) -> Counts:
    return Counts.of_lists([f"={matched.lower()}"] for _, matched, _ in contexts.spans).take(contexts.span)


def _damped(sums: sparse.csr_array) -> sparse.csr_array:
    """Square roots, in rows of length 1, so that one stock phrase does not stand for all of a text's uses."""
    from sklearn.preprocessing import normalize

    return normalize(sums.sqrt(), copy=False)


def _centred(means: list[tuple[sparse.csr_array, Dense]], centres: Dense) -> dict[str, Dense]:
    """The first four views, at length 1. Shapes (u, d)."""
    views = {}
    for name, (weights, vectors), centre in zip(_WEIGHTS, means, centres, strict=False):
        view = views[name] = weights @ (vectors - centre).astype(np.float32)
        for rows in row_blocks(len(view)):
            view[rows] = unit_rows(view[rows])
    return views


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
