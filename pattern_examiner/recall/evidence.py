"""What the rule's own matches say of where a mention starts, before any passage is read.

Four regressions tell OK matches from other tokens, each by one kind of evidence. They are fitted apart: together, the
spelling would explain every match by itself, and nothing would be learnt about contexts.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from pattern_examiner.core.features import Dense, Indices, Vectors
from pattern_examiner.misses.lexicon import Lexicon
from pattern_examiner.misses.stream import BLANK, FORMS, NO_MATCH, REACH, WORD, Stream
from pattern_examiner.recall.regression import Regression, Term

MOST_MATCHED, MOST_UNMATCHED = 6000, 12_000
"""About how many tokens the regressions learn from."""
DAMPING = 0.7
"""A word that occurs k times weighs k^0.3, so that they learn the kind and not its commonest member."""
UNSEEN_CONTEXTS = 0.5
"""Ordinary contexts added to each word's mean, since one good context may be luck."""
LEVELS = (np.arange(256, dtype=np.float32) - 128) / 8
"""A token's score is stored in one byte, as its place among these."""


class Evidence:
    """Scores of tokens and of words. All the tokens in matches count as one more word, the last."""

    def __init__(self, stream: Stream, lexicon: Lexicon, ok: Dense, seed: int) -> None:
        self._stream, self._lexicon, self._ok = stream, lexicon, ok
        self._size = len(stream.vocabulary) + 1
        self.word = np.where(stream.match == NO_MATCH, stream.word, self._size - 1)
        self.vectors = np.pad(lexicon.vectors, ((0, 1), (0, 0)))
        self.spelling = sparse.vstack([lexicon.spelling, lexicon.spelling[[BLANK]]], format="csr")
        self._counts = np.append(lexicon.counts, 0)

        random = np.random.default_rng(seed)
        some, weight = _examples(stream.word[stream.match_first], MOST_MATCHED, random)
        # An even spread of tokens to choose from keeps the memory flat on a large corpus.
        pool = np.arange(0, len(self.word), 1 + len(self.word) // 1_000_000)
        pool = pool[(stream.match[pool] == NO_MATCH) & (stream.kind[pool] != BLANK)]
        others, other_weight = _examples(stream.word[pool], MOST_UNMATCHED, random)
        self._first, self._last = (
            np.r_[edge[some], pool[others]].clip(REACH, len(self.word) - REACH - 1)
            for edge in (stream.match_first, stream.match_last)
        )
        self._y, self._weight = np.r_[ok[some], np.zeros(len(others))], np.r_[weight, other_weight]

    def of_tokens(self) -> Indices:
        """Places among `LEVELS`, for the context, the run of words, and the matched words ahead. Shape (3, T)."""
        scores = np.zeros((3, len(self.word)), np.uint8)
        for row, regression in enumerate((self._context(), self._run())):
            for block, z in regression.everywhere():
                scores[row, block] = _level(z)
        ahead = _level(self._matched_share())[self.word]
        scores[2, :-3] = np.maximum(np.maximum(ahead[1:-2], ahead[2:-1]), ahead[3:])
        return scores

    def of_words(self, context: Indices) -> Dense:
        """Each word's usual context, spelling, vector, log count, and use as an abbreviation. Shape (V + 1, 5)."""
        sums, counts = (np.bincount(self.word, values, self._size) for values in (LEVELS[context], None))
        ordinary = sums[1:-1].sum() / max(counts[1:-1].sum(), 1)
        usual = (sums + UNSEEN_CONTEXTS * ordinary) / (counts + UNSEEN_CONTEXTS)
        frequency = sparse.eye_array(32, dtype=np.float32, format="csr")[
            np.log2(self._counts + 1).astype(int)
        ]
        spelling, meaning = (
            self._fit([self._words(self._stream.word, {0: 1}, 0, *tables), *forms]).terms[0].score
            for tables, forms in (
                ([(2, self.spelling), (1, frequency)], [self._form(0)]),
                ([(1, self.vectors)], []),
            )
        )
        columns = [usual, spelling, meaning, np.log(self._counts.clip(1)), self._abbreviates()]
        return np.column_stack(columns).astype(np.float32)

    def _context(self) -> Regression:
        """The words before a match and after it. Other matches count as one word, since they stand in lists."""

        def beside(side: int) -> list[Term]:
            bag = {side * step: 0.7 * 0.8**step for step in range(1, REACH + 1)}
            return [
                self._words(self.word, {side: 1}, 1, (0.5, self.vectors)),
                self._words(self.word, {2 * side: 0.7}, 1),
                self._words(self.word, bag, 1, (0.5, self.vectors)),
                self._form(side),
            ]

        return self._fit(beside(-1), beside(+1))

    def _run(self) -> Regression:
        """The words around a match's first token, its own among them, as in "58 year old" for "47-year-old"."""
        bags = [{side * step: w * 0.8**step for step in range(1, 6)} for side, w in ((-1, 0.7), (1, 1))]
        words = [self._words(self._stream.word, steps, 1) for steps in ({-1: 1.0}, {1: 1.0}, {2: 1.0}, *bags)]
        return self._fit([*words, *map(self._form, (-1, 0, 1, 2))])

    def _matched_share(self) -> Dense:
        """The log of the share of each word's uses that lie in OK matches."""
        inside = np.flatnonzero(self._stream.match != NO_MATCH)
        ok = np.bincount(self._stream.word[inside], self._ok[self._stream.match[inside]], self._size)
        share = np.log((ok + 0.02) / (self._counts + 2))
        share[[BLANK, -1]] = share.min()
        return share

    def _abbreviates(self) -> Dense:
        """In what share of the notes that hold a word it stands alone in brackets after a match."""
        stream, after = self._stream, self._stream.match_last.clip(max=len(self.word) - 4)
        opens, closes = (np.array([word == mark for word in stream.vocabulary]) for mark in "()")
        defines = (
            opens[stream.word[after + 1]] & (stream.kind[after + 2] == WORD) & closes[stream.word[after + 3]]
        )
        defined = np.bincount(self.word[after[defines] + 2], minlength=self._size)
        defined[-1] = 0
        uses = np.flatnonzero((defined > 0)[self.word])
        notes = np.searchsorted(stream.document_starts, stream.start[uses], "right")
        holding = np.bincount(np.unique(notes * self._size + self.word[uses]) % self._size, None, self._size)
        return np.minimum(defined / holding.clip(1), 1)

    def _words(
        self, word: Indices, steps: dict[int, float], spread: float, *tables: tuple[float, Vectors]
    ) -> Term:
        return Term(word, steps, np.zeros(self._size, np.float32), spread, tables)

    def _form(self, step: int) -> Term:
        return Term(self._stream.form, {step: 1}, np.zeros(FORMS, np.float32), 1)

    def _fit(self, from_first: Sequence[Term], from_last: Sequence[Term] = ()) -> Regression:
        ok, others = self._weight @ self._y + 1, self._weight @ (1 - self._y) + 1
        places = [self._first] * len(from_first) + [self._last] * len(from_last)
        return Regression([*from_first, *from_last], np.log(ok / others)).fit(places, self._y, self._weight)


def _examples(words: Indices, most: int, random: np.random.Generator) -> tuple[Indices, Dense]:
    """Places among `words` to learn from, and their weights."""
    weight = np.bincount(words)[words] ** -DAMPING
    chance = np.minimum(1, weight * most / max(weight.sum(), 1))
    some = np.flatnonzero(random.random(len(words)) < chance)
    return some, np.minimum(weight[some] / chance[some], 2)


def _level(scores: Dense) -> Indices:
    return np.rint((scores - LEVELS[0]) / (LEVELS[1] - LEVELS[0])).clip(0, len(LEVELS) - 1).astype(np.uint8)
