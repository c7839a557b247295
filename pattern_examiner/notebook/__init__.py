"""Labelling in a notebook or a terminal, with nothing but the cell's output and `input`."""

from pattern_examiner.notebook.questions import MatchQuestion, PassageQuestion, Question
from pattern_examiner.notebook.session import review

__all__ = ["MatchQuestion", "PassageQuestion", "Question", "review"]
