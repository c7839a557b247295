"""What a rule missed, from random passages. Everything but `RecallAudit` is a function without state.

The stages: `prepare` once for a dataset; `guess_misses` from the marks so far; `draw_rounds` from a `CountFrame` with
those guesses; `checked_marks` for an answer; and `estimate_recall` from the ledgers alone.
"""

from pattern_examiner.recall.audit import RecallAudit
from pattern_examiner.recall.change import RecallChange, estimate_recall_change
from pattern_examiner.recall.corpus import check_corpus
from pattern_examiner.recall.figures import RecallEstimate, estimate_recall
from pattern_examiner.recall.groups import GroupRecall, estimate_recall_groups
from pattern_examiner.recall.kinds import MissGroup, group_misses
from pattern_examiner.recall.marks import Marks, Passage, checked_marks, gold_marks
from pattern_examiner.recall.model import guess_misses
from pattern_examiner.recall.passages import Passages, cut_passages
from pattern_examiner.recall.preparation import Preparation, prepare

__all__ = [
    "GroupRecall",
    "Marks",
    "MissGroup",
    "Passage",
    "Passages",
    "Preparation",
    "RecallAudit",
    "RecallChange",
    "RecallEstimate",
    "check_corpus",
    "checked_marks",
    "cut_passages",
    "estimate_recall",
    "estimate_recall_change",
    "estimate_recall_groups",
    "gold_marks",
    "group_misses",
    "guess_misses",
    "prepare",
]
