"""Examples of what a rule misses, and terms to add to it. Nothing here measures recall."""

from pattern_examiner.misses.patterns import add_terms
from pattern_examiner.misses.search import Miss, Misses, find_misses
from pattern_examiner.misses.terms import RelatedTerm

__all__ = ["Miss", "Misses", "RelatedTerm", "add_terms", "find_misses"]
