"""The usual spellings of a date in metadata, as one: ISO 8601."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime
from functools import lru_cache

from pattern_examiner.formats.rows import Row, quote

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? )?"
_TIME = (
    r"(?:[T ,]{1,3}(?P<hour>\d\d?)(?P<minutes>:\d\d(?::\d\d(?:[.,]\d{1,9})?)?) ?(?P<half>[AP]M)? ?"
    r"(?P<zone>Z|UTC|[+-]\d\d(?::?\d\d)?)?)?"
)
_SPELLINGS = [
    re.compile(_WEEKDAY + day + _TIME, re.IGNORECASE | re.ASCII)
    for day in (
        r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<first>\d\d?)([-/])(?P<second>\d\d?)\2(?P<year>\d{4})",
        r"(?P<day>\d\d?)(?:st|nd|rd|th)?[-. ]{0,2}(?P<month>[a-z]{3,9})[-., ]{0,2}(?P<year>\d{4})",
        r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
    )
]
_POINTS = re.compile(r"\A(\d\d?)\. ?(\d\d?)\. ?")
_LENGTHS = range(8, 60)


class Dates:
    """Rewrites one input's dates. `scout` reads its metadata ahead, for a date that shows which number is the day."""

    def __init__(self, order: str | None = "as-written", scout: Callable[[], Iterable[str]] = tuple) -> None:
        self._told, self._order, self._scout = order, order, scout

    def in_iso(self, row: Row, name: str, value: str) -> str | None:
        """None for what is not a date."""
        if self._order == "as-written":
            return value
        # Points mean that the day comes first, unless the user says otherwise.
        spelled = _POINTS.sub(r"\1/\2/", value) if self._told == "month-first" else value
        if not (readings := _readings(spelled) if len(value) in _LENGTHS else None):
            return None
        if len(set(readings.values())) == 1 and len(readings) == 2:
            return readings["day-first"]
        self._order = (
            self._order or _order_of(value) or next(filter(None, map(_order_of, self._scout())), None)
        )
        if self._order is None:
            raise row.refusal(
                f"the date {quote(value)} in {quote(name)} may have the day or the month first, and no other date "
                "shows which. Pass --dates day-first, --dates month-first or --dates as-written."
            )
        if self._order not in readings:
            raise row.refusal(
                f"the date {quote(value)} in {quote(name)} is not {self._order}, as the dates were taken to be. "
                "Write them all in one way, or pass --dates as-written."
            )
        return readings[self._order]


def _order_of(value: str) -> str | None:
    readings = _readings(value) if len(value) in _LENGTHS else {}
    return next(iter(readings)) if len(readings) == 1 else None


@lru_cache(maxsize=4096)
def _readings(value: str) -> dict[str, str]:
    """What the value says under each order in which it is a date."""
    value = " ".join(value.split())  # Java and macOS put a narrow space before PM
    found = next(filter(None, (spelling.fullmatch(value) for spelling in _SPELLINGS)), None)
    if found is None:
        return {}
    parts = found.groupdict()
    day, month = parts.get("day"), parts.get("month")
    readings = {
        "day-first": _iso(parts, day or parts["first"], month or parts["second"]),
        "month-first": _iso(parts, day or parts["second"], month or parts["first"]),
    }
    return {order: reading for order, reading in readings.items() if reading}


def _iso(parts: dict[str, str], day: str, month: str) -> str | None:
    """An instant with a zone is given in UTC, and midnight without one as the bare date."""
    named = (number for number, name in enumerate(_MONTHS, 1) if name.startswith(month.lower()))
    try:
        calendar_day = date(int(parts["year"]), int(month) if month.isdigit() else next(named, 0), int(day))
        hour = int(parts["hour"] or 0)
        if parts["half"]:
            hour = hour % 12 + 12 * (parts["half"].upper() == "PM")
        zone = (parts["zone"] or "").upper().replace("UTC", "Z")
        moment = datetime.fromisoformat(f"{calendar_day}T{hour:02}{parts['minutes'] or ':00'}{zone}")
        if zone:
            return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")
    except (ValueError, OverflowError):
        return None
    return moment.isoformat().removesuffix("T00:00:00")
