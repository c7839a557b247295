"""What `verify_report` relies on in a page: its marked figures and its embedded JSON.

Neither depends on the template, which may therefore change without failing old reports.
"""

import html
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from pattern_examiner.report.digests import page_digest
from pattern_examiner.report.styles import STYLES

_MARK = re.compile(r'<span data-figure="([\w.]+)" data-style="([\w-]+)">([^<]*)</span>')
_DATA = re.compile(r'<script type="application/json" id="report" data-page="(\w*)">([^<]*)</script>')


class Mark(NamedTuple):
    """A figure as the page shows it."""

    path: str
    """Its place in the JSON, such as `figures.clusters.3.precision.low`."""
    style: str
    shown: str


class Embedded(NamedTuple):
    """A page taken apart."""

    json: str
    digest: str
    """The digest that the page states for itself."""
    visible: str


def look_up(report: Mapping[str, Any], path: str) -> Any:
    """The value at a path of keys and list places."""
    value: Any = report
    for step in path.split("."):
        value = value[int(step) if isinstance(value, list) else step]
    return value


def mark(report: Mapping[str, Any], path: str, style: str = "text") -> Markup:
    """The element that shows one value of the report."""
    shown = STYLES[style](look_up(report, path))
    return Markup('<span data-figure="{}" data-style="{}">{}</span>').format(path, style, shown)


def find_marks(page: str) -> Iterator[Mark]:
    """The marked figures, in the page's order."""
    return (Mark(path, style, html.unescape(shown)) for path, style, shown in _MARK.findall(page))


def embed(page: str, report: Mapping[str, Any]) -> str:
    """The page with the report at its end, as data that a browser neither shows nor runs."""
    page = re.sub(r"\r\n?", "\n", page)  # a user's CR would not survive a change of line ends
    body, end, rest = page.rpartition("</body>")
    data = htmlsafe_json_dumps(report, separators=(",", ":"))
    element = f'<script type="application/json" id="report" data-page="{page_digest(page)}">{data}</script>'
    return body + element + end + rest


def extract(page: str) -> Embedded | None:
    """The reverse of `embed`. None if the page holds no report."""
    found = _DATA.search(page)
    return found and Embedded(found[2], found[1], page[: found.start()] + page[found.end() :])
