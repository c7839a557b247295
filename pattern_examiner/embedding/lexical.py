"""The lexical view: which characters and words stand where, as sparse tf-idf."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import regex
from scipy import sparse

from pattern_examiner.embedding.axes import unit_rows
from pattern_examiner.embedding.storage import Stored
from pattern_examiner.embedding.surroundings import Surroundings
from pattern_examiner.embedding.terms import Counts, Vocabulary
from pattern_examiner.features import Indices

_BLOCK_WEIGHTS = np.array([1.2, 0.8, 0.8, 0.6])
_MAX_TERMS = 50_000
_FEW_CONTEXTS = 50
_SIDE_WORDS = {"<": 8, ">": 5}
_LONG_RUN = regex.compile(r"(.)\1{4,}")


class LexicalView(Stored):
    """Four blocks: the match, its nearest tokens, words by side, and a wide bag."""

    blocks: list[Vocabulary]

    @classmethod
    def fit(cls, contexts: Surroundings) -> tuple[Self, sparse.csr_array]:
        """The view, and what it makes of these contexts."""
        # A term of a single context links it to no other, but in a tiny dataset there is little else.
        min_contexts = 1 if len(contexts) < _FEW_CONTEXTS else 2
        once = np.ones(len(contexts), dtype=np.int32)
        blocks, tables = [], []
        for counts in _count_blocks(contexts):
            blocks.append(Vocabulary.fit(counts, once, min_contexts, _MAX_TERMS))
            tables.append(blocks[-1].tfidf(counts))
        return cls(blocks=blocks), _join(tables)

    def transform(self, contexts: Surroundings) -> sparse.csr_array:
        """Rows of length 1 at most. Shape (u, terms)."""
        pairs = zip(self.blocks, _count_blocks(contexts), strict=True)
        return _join([block.tfidf(counts) for block, counts in pairs])


def shape(text: str) -> str:
    """Xx for letters and 0 for digits, in runs of four at most: "Tartu 120/80" gives "Xxxxx 000/00"."""
    kinds = ("0" if c.isdigit() else "X" if c.isupper() else "x" if c.isalpha() else c for c in text)
    return _LONG_RUN.sub(r"\1\1\1\1", "".join(kinds))


def _join(tables: list[sparse.csr_array]) -> sparse.csr_array:
    for table, length in zip(tables, unit_rows(_BLOCK_WEIGHTS), strict=True):
        table.data *= length
    return sparse.hstack(tables, format="csr")


def _count_blocks(contexts: Surroundings) -> Iterator[Counts]:
    words = [token.lower() for token in contexts.windows.tokens]
    sides = {"<": contexts.windows.left, ">": contexts.windows.right}
    yield Counts.of_lists(_match_terms(matched) for _, matched, _ in contexts.spans).take(contexts.span)
    touching = Counts.of_lists(
        (f"[{shape(before)}", f"]{shape(after)}") for before, _, after in contexts.spans
    )
    nearest = [_phrases(side, words, window[:, :n]) for side, window in sides.items() for n in (1, 2)]
    yield Counts.join([touching.take(contexts.span), *nearest])
    yield Counts.join(
        [
            Counts.of_window([side + word for word in words], window[:, : _SIDE_WORDS[side]])
            for side, window in sides.items()
        ]
    )
    yield Counts.of_window(words, np.hstack(list(sides.values())))


def _match_terms(matched: str) -> list[str]:
    padded = f" {matched.lower()} "
    grams = [padded[at : at + n] for n in (3, 4) for at in range(len(padded) - n + 1)]
    return [f"text={matched.lower()}", f"shape={shape(matched)}", *grams]


def _phrases(side: str, words: list[str], window: Indices) -> Counts:
    """Each row of `window` as one term. The edge of the text counts as a token."""
    codes = np.ravel_multi_index(tuple(window.T), (len(words),) * window.shape[1])
    _, first, phrase = np.unique(codes, return_index=True, return_inverse=True)
    terms = [side + " ".join([words[token] for token in tokens]) for tokens in window[first].tolist()]
    return Counts.of_window(["", *terms], phrase.astype(np.int32)[:, None] + 1)
