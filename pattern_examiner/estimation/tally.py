"""Checks a ledger against the labels, and turns the draws that count into arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from math import isfinite
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pattern_examiner.errors import InputError
from pattern_examiner.estimation.ledger import Labels, Round

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Tally:
    """The n draws that count: in the order drawn, up to the first that waits for a label."""

    answers: Floats
    """y of every match: 1, 0, or NaN without a label. Shape (N,)."""
    known: list[Ints]
    """K of each round that counts."""
    number: Ints
    """Each draw's round. Shape (n,), as are the rest."""
    index: Ints
    probability: Floats
    chance: Floats
    floor: Floats
    """Σ_K y / N: the least precision that its round's known labels allow."""
    ceiling: Floats
    """(Σ_K y + |U|) / N: the greatest."""
    expected: Floats
    """(Σ_K y + Σ_U f) / N: the precision that the model expected."""
    value: Floats
    """Z: the draw's own unbiased estimate of the precision."""
    least: Floats
    """Zmin: the least Z that its round could have given."""
    most: Floats
    """Zmax."""

    def __len__(self) -> int:
        return len(self.index)

    @property
    def weight(self) -> Floats:
        """w, before it is scaled to sum to 1. Later rounds have a better model, so they weigh more."""
        return self.number.astype(float) ** 0.25


def tally(size: int, rounds: Sequence[Round], labels: Labels, *, unsure_as_ok: bool = False) -> Tally:
    """Count the draws of an audit of `size` matches."""
    answers = answer_array(size, labels, unsure_as_ok=unsure_as_ok)
    knowns = [_checked_known(size, place, one) for place, one in enumerate(rounds, 1)]
    rows: list[tuple[float, ...]] = []
    for one, known in zip(rounds, knowns, strict=True):
        known_ok = answers[known].sum()
        if np.isnan(known_ok):
            break
        answered = list(takewhile(lambda draw: draw.index in labels, one.draws))
        common = (one.number, len(known), known_ok, one.predicted_ok, one.max_ok_ratio, one.max_nok_ratio)
        rows += [(draw.index, draw.probability, draw.chance, *common) for draw in answered]
        if len(answered) < len(one.draws):
            break
    drawn, f, q, number, seen, ok, predicted, ok_ratio, nok_ratio = np.reshape(rows, (-1, 9)).T
    index, expected = drawn.astype(np.int64), ok + predicted
    return Tally(
        answers=answers,
        known=knowns[: int(number.max(initial=0))],
        number=number.astype(np.int64),
        index=index,
        probability=f,
        chance=q,
        floor=ok / size,
        ceiling=(ok + size - seen) / size,
        expected=expected / size,
        value=(expected + (answers[index] - f) / q) / size,
        least=(expected - ok_ratio) / size,
        most=(expected + nok_ratio) / size,
    )


def answer_array(size: int, labels: Labels, *, unsure_as_ok: bool = False) -> Floats:
    """y of every match: 1 for OK, 0 for NOK, NaN without a label. Shape (size,)."""
    if size < 1:
        raise InputError(f"An audit needs at least one match; got {size}.")
    for index in (min(labels, default=0), max(labels, default=0)):
        check_index(size, index)
    answers = np.full(size, np.nan)
    answers[list(labels)] = [unsure_as_ok if answer is None else answer for answer in labels.values()]
    return answers


def allowed_share(answers: Floats) -> tuple[float, float]:
    """The least and the greatest share of ones that the matches with no answer leave possible."""
    return int((answers == 1).sum()) / len(answers), int((answers != 0).sum()) / len(answers)


def check_index(size: int, index: int, place: str = "A label") -> None:
    """Refuse an index that names no match."""
    if not 0 <= index < size:
        raise InputError(f"{place} names match {index}, but the matches are numbered 0 to {size - 1}.")


def _checked_known(size: int, place: int, one: Round) -> Ints:
    """K as an array, once the round is found to be one that `draw_round` could have made."""
    where, mend = f"Round {place} of the ledger", "Pass the rounds as they were drawn, all and in order."
    if one.number != place:
        raise InputError(f"{where} has the number {one.number}. {mend}")
    known = np.array(one.known, dtype=np.int64)
    drawn = [draw.index for draw in one.draws]
    if not drawn:
        raise InputError(f"{where} has no draws. {mend}")
    for index in (known.min(initial=0), known.max(initial=0), min(drawn), max(drawn)):
        check_index(size, index, where)
    is_known = np.zeros(size, dtype=bool)
    is_known[known] = True
    if np.count_nonzero(is_known) < len(known) or is_known[drawn].any():
        raise InputError(f"{where} lists a known match twice, or draws one that was known. {mend}")
    slack = 1 + 1e-9  # sums and ratios were rounded
    if not (
        0 <= one.predicted_ok <= (size - len(known)) * slack
        and isfinite(one.max_ok_ratio + one.max_nok_ratio)
        and all(
            0 < draw.chance <= slack
            and 0 <= draw.probability <= min(1, one.max_ok_ratio * draw.chance * slack)
            and 1 - draw.probability <= one.max_nok_ratio * draw.chance * slack
            for draw in one.draws
        )
    ):
        raise InputError(f"{where} holds a probability or a chance that is out of range. {mend}")
    return known
