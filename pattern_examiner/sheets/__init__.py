"""Labelling in a spreadsheet: a batch goes out, and answers come back."""

from pattern_examiner.sheets.reading import AnswerRow, Answers, read_answers
from pattern_examiner.sheets.writing import SheetRow, write_sheet

__all__ = ["AnswerRow", "Answers", "SheetRow", "read_answers", "write_sheet"]
