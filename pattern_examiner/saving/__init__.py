"""Audits, studies and comparisons as folders of plain files, without pickle.

A class that is `Saved` describes itself as a dataclass. Its small fields go into one JSON file, which each save
replaces. Its large ones are `Part`s, which are written once, each in the format that it has elsewhere.
"""

from pattern_examiner.saving.notes import Notes, NotesPart
from pattern_examiner.saving.parts import ArrayPart, FeaturesPart, Part
from pattern_examiner.saving.saved import Saved

__all__ = ["ArrayPart", "FeaturesPart", "Notes", "NotesPart", "Part", "Saved"]
