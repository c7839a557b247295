"""A guess at how many misses each passage holds. It steers the draws, and cannot bias an estimate."""

import numpy as np
from scipy.special import expit, softmax

from pattern_examiner.core.features import Dense, Indices
from pattern_examiner.estimation.arrays import Floats
from pattern_examiner.misses.stream import BLANK, FORMS, MARK, REACH, WORD
from pattern_examiner.recall.evidence import LEVELS
from pattern_examiner.recall.marks import Marks
from pattern_examiner.recall.preparation import Preparation
from pattern_examiner.recall.regression import Regression, Term

TOKEN_WEIGHTS = (0.5, 0.35, 0.2)
WORD_WEIGHTS = (0.35, 0.4, 0.3, -0.4, 3.5)
"""Prior weights of the evidence, in its order. They are rounded from one regression over seven tasks."""
PUNCTUATION, UNSPACED, CAPITALS = -0.8, -0.8, 0.5
"""The same for a token's form."""
WEIGHT_SPREAD = 0.3
"""How far the marks are expected to move a weight, for a score with a standard deviation of 1."""
MISSES_PER_MATCH, MISSES_PER_PASSAGE = 0.3, 0.002
"""Before any mark, the model expects the larger of these. A rule that finds next to nothing may still miss much."""
MOST_READ = 5000
"""The fit takes the latest so many passages, so that many gold notes do not slow a round."""

_NEVER = -30.0
_SAMPLE = 50_000
_FEWEST = 1e-6


def guess_misses(preparation: Preparation, marks: Marks) -> Floats:
    """f: the sum, over each passage's unmatched tokens, of the chance that a miss starts there. Shape (P,)."""
    regression = _prior(preparation)
    tokens, y = _examples(preparation, marks)
    if len(tokens):
        regression = regression.fit([tokens] * len(regression.terms), y)
    first, guesses = preparation.first_token[:-1], np.full(len(preparation.passages), _FEWEST)
    for block, z in regression.everywhere():
        chance = 1 / (1 + np.exp(-np.maximum(z, _NEVER)))  # faster than expit in 32 bits
        after, stop = first.searchsorted([block.start + 1, block.stop])
        units = slice(max(after - 1, 0), stop)  # the first may have begun in the block before
        guesses[units] += np.add.reduceat(chance, np.maximum(first[units] - block.start, 0))
    return guesses


def _prior(prepared: Preparation) -> Regression:
    word, vectors, size = prepared.word, prepared.vectors, len(prepared.vectors)
    stride = 1 + len(word) // _SAMPLE
    some = np.arange(REACH, len(word) - REACH, stride)
    some = some[_can_start(prepared, some)]
    forms = np.column_stack(np.unravel_index(np.arange(FORMS**3), (FORMS,) * 3))
    kind, spaced = np.divmod(forms[:, 1], 2)
    look = PUNCTUATION * (kind == MARK) + UNSPACED * (1 - spaced) + CAPITALS * (kind > WORD + 1)
    own = prepared.word_scores @ np.array(WORD_WEIGHTS, np.float32)
    own[[BLANK, -1]] = 2 * _NEVER
    scores = np.column_stack([LEVELS[prepared.token_scores[:, some]].T, prepared.word_scores[word[some]]])
    z = scores @ (TOKEN_WEIGHTS + WORD_WEIGHTS) + look[prepared.look[some]]
    centre, scale = _standard(scores, z)

    def neighbour(step: int, spread: float, *tables: tuple[float, Dense]) -> Term:
        return Term(word, {step: 1}, np.zeros(size, np.float32), spread, tables)

    count = len(TOKEN_WEIGHTS)
    word_scores = (prepared.word_scores - centre[count:]) * scale[count:]
    terms = [
        Term(word, {0: 1}, own, 1, [(1, word_scores), (2, vectors), (1.5, prepared.spelling)]),
        neighbour(-1, 0.7, (1, vectors)),
        neighbour(1, 0.7, (1, vectors)),
        neighbour(2, 0.5),
        Term(
            prepared.look,
            {0: 1},
            look,
            0,
            [(0.7, np.eye(FORMS, dtype=np.float32)[forms].reshape(FORMS**3, -1))],
        ),
        *(
            Term(column, {0: 1}, weight * LEVELS, 0, [(factor, LEVELS[:, None] - middle)])
            for column, weight, middle, factor in zip(
                prepared.token_scores, TOKEN_WEIGHTS, centre, scale, strict=False
            )
        ),
    ]
    expected = max(MISSES_PER_MATCH * prepared.found, MISSES_PER_PASSAGE * len(prepared.passages))
    return Regression(terms, _intercept(z, expected / stride))


def _standard(scores: Dense, z: Dense) -> tuple[Dense, Dense]:
    """Scores are centred where misses are expected, so that a change of weight leaves their number alone."""
    if not len(z):
        return np.zeros(scores.shape[1], np.float32), np.zeros(scores.shape[1], np.float32)
    deviation = np.maximum(scores.std(axis=0), 0.1)
    return (softmax(z) @ scores).astype(np.float32), (WEIGHT_SPREAD / deviation).astype(np.float32)


def _intercept(z: Dense, total: float) -> float:
    """About the b with Σ expit(z + b) = total."""
    b = -z.max(initial=0)
    for _ in range(5 if len(z) else 0):
        b += np.log(min(total, len(z) / 4) / expit(z + b).sum())
    return float(b)


def _examples(prepared: Preparation, marks: Marks) -> tuple[Indices, Dense]:
    """The unmatched tokens that were read, and whether a miss starts in each."""
    read, starts = [np.zeros(0, np.int64)], []
    for unit, spans in list(marks.items())[-MOST_READ:]:
        tokens = np.arange(*prepared.first_token[unit : unit + 2])
        read.append(tokens := tokens[prepared.word[tokens] != BLANK])
        if spans and len(tokens):
            places = np.searchsorted(prepared.token_start[tokens], [start for start, _ in spans], "right")
            starts += tokens[(places - 1).clip(0)].tolist()
    tokens = np.concatenate(read)
    tokens = tokens[_can_start(prepared, tokens)]
    return tokens, np.isin(tokens, starts).astype(np.float32)


def _can_start(prepared: Preparation, tokens: Indices) -> Indices:
    return (prepared.word[tokens] != BLANK) & (prepared.word[tokens] != len(prepared.vectors) - 1)
