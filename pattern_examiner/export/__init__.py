"""Matches with their cluster, label and score, as a file for other tools."""

from pattern_examiner.export.rows import ExportRow
from pattern_examiner.export.writing import EXPORT_FORMATS, check_export, write_export

__all__ = ["EXPORT_FORMATS", "ExportRow", "check_export", "write_export"]
