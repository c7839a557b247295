"""Rules to try the product on: a loose blood-pressure regex and three more, and generated notes for them."""

from pattern_examiner.demo.notes import demo_corpus, demo_matches, demo_mentions, demo_notes, demo_patients
from pattern_examiner.demo.pipeline import OTHER_RULES
from pattern_examiner.demo.rule import GUIDELINE, PATTERN, RULE

__all__ = [
    "GUIDELINE",
    "OTHER_RULES",
    "PATTERN",
    "RULE",
    "demo_corpus",
    "demo_matches",
    "demo_mentions",
    "demo_notes",
    "demo_patients",
]
