"""Two versions of a rule. Everything but `Comparison` is a pure function of ledgers and labels."""

from pattern_examiner.comparison.alignment import Alignment, align, match_key
from pattern_examiner.comparison.allocation import draw_part, next_part
from pattern_examiner.comparison.change import Change, estimate_change
from pattern_examiner.comparison.parts import PARTS, Part
from pattern_examiner.comparison.versions import Comparison

__all__ = [
    "PARTS",
    "Alignment",
    "Change",
    "Comparison",
    "Part",
    "align",
    "draw_part",
    "estimate_change",
    "match_key",
    "next_part",
]
