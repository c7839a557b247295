"""A rule to try the product on: a loose blood-pressure regex, and generated notes for it to run over."""

from pattern_examiner.demo.notes import demo_corpus, demo_matches, demo_mentions, demo_notes
from pattern_examiner.demo.rule import GUIDELINE, PATTERN, RULE

__all__ = ["GUIDELINE", "PATTERN", "RULE", "demo_corpus", "demo_matches", "demo_mentions", "demo_notes"]
