"""Filters, which drop a rule's wrong matches when the rule itself cannot be changed."""

from pattern_examiner.filtering.curve import Point, trade_off
from pattern_examiner.filtering.filter import FILTER_FILE, Filter, load_filter
from pattern_examiner.filtering.freezing import fit_encoder, freeze_decisions, freeze_model

__all__ = [
    "FILTER_FILE",
    "Filter",
    "Point",
    "fit_encoder",
    "freeze_decisions",
    "freeze_model",
    "load_filter",
    "trade_off",
]
