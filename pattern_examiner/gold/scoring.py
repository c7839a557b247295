"""Precision, recall and F1 of a rule's matches against gold mentions.

With the gold mention "aspirin 5 mg", the match "aspirin" is right by overlap and wrong by exact span.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from itertools import accumulate
from typing import Literal

import numpy as np

from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.matches import Match
from pattern_examiner.core.wording import advice
from pattern_examiner.estimation.arrays import Floats
from pattern_examiner.estimation.intervals import Interval
from pattern_examiner.gold.labels import choose_pickers
from pattern_examiner.gold.pairing import OtherNotes, Records, Side, pair_notes
from pattern_examiner.gold.resampling import resampled_totals, share_interval

_COLUMNS = _MATCHES, _MENTIONS, _RIGHT, _FOUND, _EXACT = range(5)
"""What is counted for each unit and label. Right matches and found mentions are those by overlap."""


@dataclass(frozen=True)
class Figures:
    """A figure's value is NaN where there is nothing to divide by."""

    precision: Interval
    recall: Interval
    f1: Interval


@dataclass(frozen=True)
class Mistake:
    kind: Literal["false", "missed", "boundary"]
    """A match that overlaps no mention; a mention that overlaps no match; a match that overlaps one inexactly."""
    label: str
    span: Match


@dataclass(frozen=True)
class Scores:
    overlap: Figures
    exact: Figures
    matches: int
    mentions: int
    notes: int
    units: int
    """How many were resampled: patients, and the notes that name none."""
    labels: Mapping[str, "Scores"] = field(default_factory=dict)
    """Each label alone. The whole adds up their counts."""
    mistakes: Sequence[Mistake] = field(default=(), repr=False)


def score(
    records: Records | Side,
    gold: Records | Side,
    *,
    label: str | None = None,
    gold_label: str | None = None,
    other_notes: OtherNotes | None = None,
    seed: int = 0,
) -> Scores:
    """Score a rule's matches on the gold's notes. Give both as `read_records` does, with `label="*"`.

    `label` picks one label on both sides, or with "*" ignores labels; `gold_label` is the gold's own name for it.
    By default each label is scored alone. `other_notes` says whether the input's notes that the gold lacks are
    "unread", and left out, or "empty" of mentions. Raises `InputError` where the two sides do not fit.
    """
    if other_notes not in (None, "unread", "empty"):
        raise InputError(advice("<other_notes> takes unread or empty."), code=Code.BAD_OPTION)
    found, annotated = (one if isinstance(one, Side) else Side(one) for one in (records, gold))
    pairs = pair_notes(found, annotated, other_notes)
    ours, theirs = choose_pickers(pairs, label, gold_label)
    keys = [(pair.patient_id, 0 if pair.patient_id else number) for number, pair in enumerate(pairs)]
    units = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    counts: defaultdict[str, Floats] = defaultdict(lambda: np.zeros((len(units), len(_COLUMNS))))
    mistakes: list[Mistake] = []
    for pair, key in zip(pairs, keys, strict=True):
        matches, mentions = ours.spans(pair.found), theirs.spans(pair.gold)
        for name in sorted({*matches, *mentions}):
            own, true = matches.get(name, []), mentions.get(name, [])
            wrong = list(_mistakes(own, true, name))
            false, missed, boundary = (
                sum(one.kind == kind for one in wrong) for kind in ("false", "missed", "boundary")
            )
            right = len(own) - false
            counts[name][units[key]] += len(own), len(true), right, len(true) - missed, right - boundary
            mistakes += wrong
    if not counts:
        raise InputError("Neither the input nor the gold has a span in these notes.", code=Code.NO_MATCHES)
    labels = {name: _scores(counts[name], len(pairs), seed) for name in sorted(counts)}
    whole, *more = labels.values()
    if more:
        whole = _scores(np.sum(list(counts.values()), axis=0), len(pairs), seed)
    return replace(whole, labels=labels, mistakes=mistakes)


def _mistakes(matches: Sequence[Match], mentions: Sequence[Match], label: str) -> Iterator[Mistake]:
    exact = {(mention.start, mention.end) for mention in mentions}
    for match, is_right in zip(matches, overlapping(matches, mentions), strict=True):
        if (match.start, match.end) not in exact:
            yield Mistake("boundary" if is_right else "false", label, match)
    for mention, is_found in zip(mentions, overlapping(mentions, matches), strict=True):
        if not is_found:
            yield Mistake("missed", label, mention)


def overlapping(spans: Sequence[Match], others: Sequence[Match]) -> list[bool]:
    """Whether each span shares a character with one of the others, which are in the order of their starts."""
    starts, reach = [other.start for other in others], [0, *accumulate((other.end for other in others), max)]
    return [reach[bisect_left(starts, span.end)] > span.start for span in spans]


def _scores(counts: Floats, notes: int, seed: int) -> Scores:
    totals = resampled_totals(counts, seed)
    matches, mentions = (int(counts[:, column].sum()) for column in (_MATCHES, _MENTIONS))
    overlap, exact = _figures(counts, totals, _RIGHT, _FOUND), _figures(counts, totals, _EXACT, _EXACT)
    return Scores(overlap, exact, matches, mentions, notes, len(counts))


def _figures(counts: Floats, totals: Floats, right: int, found: int) -> Figures:
    def precision(sums: Floats) -> Floats:
        return sums[..., right] / sums[..., _MATCHES]

    def recall(sums: Floats) -> Floats:
        return sums[..., found] / sums[..., _MENTIONS]

    def jaccard(sums: Floats) -> Floats:
        """F1 is no share of cases, but 2J / (1 + J) of this one: the hits among the hits and all errors."""
        p, r = precision(sums), recall(sums)
        return np.where(sums[..., right] > 0, p * r / (p + r - p * r), 0)

    cases = counts[:, _MATCHES] + counts[:, _MENTIONS] - counts[:, found]
    f1 = Interval(*(2 * j / (1 + j) for j in astuple(share_interval(jaccard, counts, totals, cases))))
    return Figures(
        share_interval(precision, counts, totals, counts[:, _MATCHES]),
        share_interval(recall, counts, totals, counts[:, _MENTIONS]),
        f1,
    )
