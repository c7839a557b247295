"""A language model reads the guideline and each match or passage. Its probabilities are a hint, and never a label."""

from pattern_examiner.judging.choosing import Judged
from pattern_examiner.judging.endpoint import Judge, JudgeError
from pattern_examiner.judging.units import judge_matches, judge_passages

__all__ = ["Judge", "JudgeError", "Judged", "judge_matches", "judge_passages"]
