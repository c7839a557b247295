"""The heavy work of a study, which gives plain arrays. It steers the draws, and cannot bias an estimate.

A small corpus gets the model of a recall audit for each rule. In a large one that model learns on a pool of notes,
and is then boiled down to a rate for each word, which scores every passage through one index that all rules share.
"""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import regex
from scipy import sparse

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.features import Dense, Indices
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.core.progress import Progress, silent
from pattern_examiner.embedding import WordTraining, WordVectors
from pattern_examiner.embedding.storage import Array, Stored, Table
from pattern_examiner.recall import Marks, Passages, Preparation, guess_misses, prepare
from pattern_examiner.recall.model import MISSES_PER_MATCH
from pattern_examiner.study.layout import notes_of

POOL = 2_000_000
"""In characters: the most that a rule's model learns on."""
TRAINING_POOL = 8_000_000
"""The same for the word vectors."""
MADE_UP_USES = 2.0
"""A word's rate starts as that of the words with its ending, as if seen so many times."""
MARK_WEIGHT = 20.0
"""A passage that was read counts as so many guessed ones."""
_STEPS = 15
_ENDING = 3
_FEWEST = 1e-6
_WORD, _NUMBER = regex.compile(r"\p{L}[\p{L}\p{M}]*|\d+"), regex.compile(r"\d+")


class WordIndex(Stored):
    """The V words of a large corpus. It holds no text."""

    counts: Table
    """Shape (P, V)."""
    ending: Array
    """A number for each word's last letters. Shape (V,)."""
    matched: dict[str, Table]
    """By rule, the part of `counts` that lies in its matches. A row for each of `matched_passages`."""
    matched_passages: dict[str, Array]


class WordRates(Stored):
    """A rule's model in a large corpus: the misses that each word stands for in the pool, and its uses there."""

    misses: Array
    uses: Array
    total: float
    """A first guess at the number missed."""


def train_words(
    documents: Sequence[Document], seed: int = 0, progress: Progress = silent
) -> WordVectors | None:
    """One set for all the rules, from a random pool of the notes. None if they have too few words."""
    pool = _pool(documents, np.random.default_rng(seed).permutation(len(documents)), TRAINING_POOL)
    try:
        return WordTraining().train([documents[note].text for note in pool], seed, progress)
    except InputError:
        return None


def index_words(
    documents: Sequence[Document], passages: Passages, rules: Mapping[str, Sequence[Match]], pool: int = POOL
) -> WordIndex | None:
    """None for a corpus that is small enough to need none."""
    if sum(len(document.text) for document in documents) <= pool:
        return None
    words = _Words()
    places = zip(passages.note.tolist(), passages.start.tolist(), passages.end.tolist(), strict=True)
    every = words.rows(documents[note].text[start:end] for note, start, end in places)
    matched = {name: words.rows(match.matched for match in matches) for name, matches in rules.items()}
    starts, endings = passages.note.astype(np.int64) << 32 | passages.start, dict[str, int]()

    def homes(matches: Sequence[Match]) -> Indices:
        own = notes_of(documents, matches).astype(np.int64) << 32 | np.array([m.start for m in matches], int)
        return (np.searchsorted(starts, own, "right") - 1).clip(0)

    return WordIndex(
        counts=words.table(*every),
        ending=np.array([endings.setdefault(word[-_ENDING:], len(endings)) for word in words.numbers], int),
        matched={name: words.table(*rows) for name, rows in matched.items()},
        matched_passages={name: homes(matches) for name, matches in rules.items()},
    )


def learn_rule(
    documents: Sequence[Document],
    passages: Passages,
    name: str,
    matches: Sequence[Match],
    index: WordIndex | None,
    words: WordVectors | None,
    ok: Dense | None = None,
    seed: int = 0,
    pool: int = POOL,
) -> Preparation | WordRates | None:
    """What a rule's matches say of where its misses are. `ok` is as for `prepare`. None without word vectors."""
    if words is None:
        return None
    if index is None:
        return prepare(documents, matches, ok, words, seed, whole=True)
    random, notes = np.random.default_rng(seed), notes_of(documents, matches)
    # Half the pool is notes with a match, so that a rare rule has some to learn from.
    halves = (random.permutation(np.unique(notes)), random.permutation(np.unique(passages.note)))
    chosen = sorted({note for half in halves for note in _pool(documents, half, pool // 2)})
    inside, ok = np.flatnonzero(np.isin(notes, chosen)), np.ones(len(notes)) if ok is None else ok
    some = [documents[note] for note in chosen], [matches[number] for number in inside.tolist()]
    guessed = guess_misses(prepare(*some, ok[inside], words, seed, whole=True), {})
    table = _unmatched(index, name, np.flatnonzero(np.isin(passages.note, chosen)))
    none = np.zeros(len(index.ending))
    misses, uses = _share_out(index, table, guessed, none, none)
    total = MISSES_PER_MATCH * max(float(ok.sum()), 1)
    return WordRates(misses=misses.astype(np.float32), uses=uses.astype(np.float32), total=total)


def expect_misses(
    name: str, model: Preparation | WordRates | None, marks: Marks, index: WordIndex | None = None
) -> Dense | None:
    """`Rule.expected`. Without any marks, it is also `Rule.order`."""
    if model is None:
        return None
    if isinstance(model, Preparation):
        return guess_misses(model, marks).astype(np.float32)
    assert index is not None

    def scores(misses: Dense, uses: Dense) -> Dense:
        rates = _rates(index, misses, uses).astype(np.float32)
        matched = np.bincount(
            index.matched_passages[name], index.matched[name] @ rates, index.counts.shape[0]
        )
        return (index.counts @ rates - matched).clip(0)

    first, read = scores(model.misses, model.uses), np.array(sorted(marks), int)
    y = np.array([len(marks[unit]) for unit in read.tolist()], float)
    scale = model.total / max(first.sum(), _FEWEST)
    scale *= (y.sum() + 2) / (scale * first[read].sum() + 2)
    if len(read):
        table = _unmatched(index, name, read) * MARK_WEIGHT
        first, scale = scores(*_share_out(index, table, MARK_WEIGHT * y, scale * model.misses, model.uses)), 1
    return (scale * first + _FEWEST).astype(np.float32)


def _pool(documents: Sequence[Document], order: Indices, most: int) -> list[int]:
    """The first notes of `order` that fill the pool, in the order of the corpus."""
    sizes = np.cumsum([len(documents[note].text) for note in order])
    return sorted(order[: np.searchsorted(sizes, most) + 1].tolist())


def _unmatched(index: WordIndex, name: str, units: Indices) -> Any:
    """The words of some passages, in rising order, less those of the rule's matches."""
    homes = index.matched_passages[name]
    some = np.flatnonzero(np.isin(homes, units))
    rows = sparse.csr_array(
        (np.ones(len(some)), (units.searchsorted(homes[some]), some)), (len(units), len(homes))
    )
    return (index.counts[units] - rows @ index.matched[name]).maximum(0)


def _share_out(index: WordIndex, table: Any, y: Dense, misses: Dense, uses: Dense) -> tuple[Dense, Dense]:
    """Adds some passages' misses and uses to each word's. EM for a Poisson count that is a sum over the words."""
    rates = _rates(index, misses, uses)
    uses, added = uses + table.sum(axis=0), misses
    for _ in range(_STEPS):
        added = misses + rates * (table.T @ (y / (table @ rates).clip(1e-12)))
        rates = _rates(index, added, uses)
    return added, uses


def _rates(index: WordIndex, misses: Dense, uses: Dense) -> Dense:
    usual = (misses.sum() + _FEWEST) / (uses.sum() + 1)
    own, used = (np.bincount(index.ending, column) for column in (misses, uses))
    alike = ((own + MADE_UP_USES * usual) / (used + MADE_UP_USES))[index.ending]
    return (misses + MADE_UP_USES * alike) / (uses + MADE_UP_USES)


class _Words(dict[str, tuple[int, ...]]):
    """The numbers of the words in each run of text without a space. All numbers in the text are one word."""

    def __init__(self) -> None:
        self.numbers = {"0": 0}

    def __missing__(self, run: str) -> tuple[int, ...]:
        words = _WORD.findall(_NUMBER.sub("0", run.lower()))
        self[run] = tuple(self.numbers.setdefault(word, len(self.numbers)) for word in words)
        return self[run]

    def rows(self, texts: Iterable[str]) -> tuple[Indices, Indices]:
        words, ends = array("i"), array("i", [0])
        for text in texts:
            words.extend(chain.from_iterable(map(self.__getitem__, text.split())))
            ends.append(len(words))
        return np.asarray(words), np.asarray(ends)

    def table(self, words: Indices, ends: Indices) -> sparse.csr_array:
        return sparse.csr_array(
            (np.ones(len(words), np.float32), words, ends), (len(ends) - 1, len(self.numbers))
        )
