"""What one reading of a passage says of another: a second reviewer's, or that for another version of the rule."""

from collections.abc import Iterable
from dataclasses import dataclass

from pattern_examiner.recall.marks import Passage
from pattern_examiner.reviews import Spans, shared_marks

LONGEST_OVERRUN = 100
"""In characters: how far past its passage a mention is taken to reach."""


@dataclass(frozen=True)
class Oversights:
    """What two reviewers marked in the same passages, without seeing each other's marks."""

    count: int
    """How many passages had two looks."""
    both: int
    first_only: int
    second_only: int
    """The first answer counts, so these flatter the recall until someone settles them."""


def oversights(pairs: Iterable[tuple[Spans, Spans]]) -> Oversights:
    """Compare the first and second answer for each passage that had a second look."""
    counts = [(shared_marks(first, second), len(first), len(second)) for first, second in pairs]
    both, first, second = (sum(one[column] for one in counts) for column in range(3))
    return Oversights(len(counts), both, first - both, second - both)


def carried_marks(read: Passage, marks: Spans, other: Passage) -> Spans | None:
    """The misses of another version in the same passage. None if it has lost a match there, which may hide one more."""
    near = (span for span in read.matches if read.start < span[1] and span[0] < read.end + LONGEST_OVERRUN)
    if not all(any(a <= start and end <= b for a, b in other.matches) for start, end in near):
        return None
    return tuple(mark for mark in marks if not shared_marks((mark,), other.matches))
