"""Figures as they stand in a sentence."""

from pattern_examiner.report.figures import Interval
from pattern_examiner.report.styles import STYLES


def share_with_ends(share: Interval) -> str:
    return with_ends(share, "percent", "percent")


def with_ends(figure: Interval, style: str, end_style: str, unit: str = "") -> str:
    value = STYLES[style](figure.value) + unit
    if figure.low == figure.high:
        return value
    return f"{value} (95% CI {STYLES[f'{end_style}-down'](figure.low)} to {STYLES[f'{end_style}-up'](figure.high)})"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith(('ch', 'ss')) else 's'}"
