import numpy as np
import pytest

from pattern_examiner.comparison import estimate_change
from pattern_examiner.estimation import CountFrame, Frame, Ledger, Sample
from pattern_examiner.recall import Passage, estimate_recall, estimate_recall_change
from pattern_examiner.recall.readings import Oversights, carried_marks, oversights


def sampled(answers, rounds, seed, frame=Frame):
    sample = Sample(frame(np.arange(len(answers))), seed)
    for _ in range(rounds):
        sample.labels |= {unit: answers[unit] for unit in sample.draw()}
    return sample.ledger


def counted(answers):
    return Ledger(len(answers), labels=dict(enumerate(answers)))


def test_counts_give_the_exact_change_from_either_version():
    parts = {
        "kept": counted([True] * 6 + [False] * 2),
        "added": counted([True] * 3),
        "removed": counted([True, False]),
    }
    change, sizes = estimate_change(parts), {name: part.size for name, part in parts.items()}
    old = estimate_recall(counted([2, 0, 3]), counted([True] * 7 + [False] * 3))
    new = estimate_recall(counted([2, 1, 0]), counted([True] * 9 + [False] * 2))

    for found in (
        estimate_recall_change(change, sizes, old),
        estimate_recall_change(change, sizes, new, of_new=True),
    ):
        assert list(vars(found.recall.change).values()) == pytest.approx([2 / 12] * 3)
        assert (found.f1.old.value, found.f1.new.value) == pytest.approx((14 / 22, 18 / 23))
    assert estimate_recall_change(change, sizes, estimate_recall(Ledger(3), counted([True]))) is None


def test_the_intervals_cover_and_that_of_the_change_is_the_narrower():
    answers = {"kept": (800, 640), "added": (150, 120), "removed": (100, 20)}
    answers = {name: [index < ok for index in range(size)] for name, (size, ok) in answers.items()}
    sizes, misses = {name: len(own) for name, own in answers.items()}, [1] * 300 + [0] * 1200
    covered, widths = [], []
    for seed in range(120):
        audited = estimate_recall(
            sampled(misses, 12, seed, CountFrame),
            sampled(answers["kept"] + answers["removed"], 8, 1000 + seed),
        )
        parts = {name: sampled(own, 3, 2000 + len(own) + 7 * seed) for name, own in answers.items()}
        found = estimate_recall_change(estimate_change(parts), sizes, audited)
        truths = (
            (found.recall.change, 100 / 960),
            (found.recall.new, 760 / 960),
            (found.f1.change, 1520 / 1910 - 1320 / 1860),
        )
        covered.append([one.low <= truth <= one.high for one, truth in truths])
        widths.append([one.high - one.low for one in (found.recall.change, found.recall.old)])
    assert np.mean(covered, axis=0).min() >= 0.92
    assert np.divide(*np.mean(widths, axis=0)) < 0.6


def test_second_looks_pair_the_marks_that_overlap():
    assert oversights([(((0, 5), (10, 15)), ((3, 8), (20, 22), (30, 31))), ((), ())]) == Oversights(
        2, 1, 1, 2
    )


def test_marks_carry_unless_a_match_was_lost():
    def passage(*matches):
        return Passage("n", 0, 30, "x" * 400, matches)

    assert carried_marks(passage((0, 4), (300, 304)), ((10, 14), (20, 24)), passage((0, 5), (11, 13))) == (
        (20, 24),
    )
    assert carried_marks(passage((0, 4)), (), passage((0, 3))) is None
    assert carried_marks(passage((32, 36)), (), passage()) is None
