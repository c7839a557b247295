"""Results in a notebook. All text is escaped, and only the first rows are shown."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from markupsafe import Markup, escape

from pattern_examiner.core.matches import Match
from pattern_examiner.frames import is_audit, is_recall_audit, rows_of, to_frame

_ROWS, _REACH, _LONGEST = 20, 60, 200
# The classes keep a notebook's MathJax from reading the $ in a note as the start of a formula.
BOX = Markup('<div class="tex2jax_ignore mathjax_ignore">{}</div>')
_CELL = Markup('<td style="text-align: {}; white-space: pre-wrap">{}</td>')
_BAR = Markup(
    '<div style="width: 20em; height: 0.7em; background: #8884">'
    '<div style="margin-left: {:.1%}; width: {:.1%}; min-width: 2px; height: 100%; background: #2a7ab0"></div></div>'
)


class Displayed:
    """Gives a result its display in a notebook, and `to_frame`."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return str(_html(self))

    def to_frame(self, library: Literal["pandas", "polars"] = "pandas", **columns: Iterable[object]) -> Any:
        """See `pattern_examiner.to_frame`."""
        return to_frame(self, library, **columns)


class _Shown:
    def __init__(self, result: object) -> None:
        self._html = str(_html(result))

    def _repr_html_(self) -> str:
        return self._html


def show(result: object) -> object:
    """Any result or list of results, such as fixes or some of the matches, as a notebook displays it."""
    return _Shown(result)


def _html(result: Any) -> Markup:
    if is_audit(result):
        labelled = f"{len(result.labels):,} of {len(result.features):,} matches have a label."
        reason = result.why_no_estimate()
        shown = [_paragraph(reason)] if reason else _estimate(result.estimate(), result.goal.bar)
        parts = [*shown, _paragraph(labelled)]
    elif type(result).__name__ == "Estimate":
        parts = _estimate(result, None)
    elif is_recall_audit(result):
        parts = _recall(result.estimate(), result.goal.bar)
    elif type(result).__name__ == "RecallEstimate":
        parts = _recall(result, None)
    elif isinstance(result, Match):
        parts = _matches([result])
    elif isinstance(result, Sequence) and result and isinstance(result[0], Match):
        parts = _matches(result)
    elif isinstance(result, Sequence):
        rows = rows_of(result[:_ROWS])
        names = list(dict.fromkeys(name for row in rows for name in row))
        parts = [_table(names, ([_cell(row.get(name)) for name in names] for row in rows), len(result))]
    else:
        rows = rows_of(result)
        parts = [_table((), ([_cell(name), _cell(value)] for row in rows for name, value in row.items()), 0)]
    return BOX.format(Markup().join(parts))


def _estimate(estimate: Any, bar: float | None) -> list[Markup]:
    if not (estimate.draws or estimate.done):
        return [_paragraph("No estimate yet: no drawn match has an answer.")]
    low, high = _outwards(estimate, 3)
    said = f"{estimate.precision:.3f}, with an interval from {low:.3f} to {high:.3f}, from {estimate.draws:,} draws."
    said += _verdict(estimate, bar)
    return [_paragraph(said), *([_BAR.format(low, high - low)] if 0 <= low <= high <= 1 else [])]


def _recall(estimate: Any, bar: float | None) -> list[Markup]:
    if math.isnan(estimate.missed.value + estimate.found.value):
        return [_paragraph("No estimate yet: a drawn passage and a drawn match must each have an answer.")]
    figures = (("recall", estimate.recall, 3), ("F1", estimate.f1, 3), ("missed", estimate.missed, 0))
    rows = (
        [
            _cell(name),
            *(_cell(f"{one:,.{digits}f}", "right") for one in (figure.value, *_outwards(figure, digits))),
        ]
        for name, figure, digits in figures
    )
    said = f"Passages read: {estimate.read:,}. Misses marked in them: {estimate.marked:,}."
    return [_table(("", "estimate", "low", "high"), rows, 0), _paragraph(said + _verdict(estimate, bar))]


def figure_line(name: str, value: float, interval: Any) -> str:
    """A share and its interval in a few words."""
    if math.isnan(value):
        return f"{name}: no estimate yet"
    low, high = _outwards(interval, 3)
    return f"{name}: {value:.3f} ({low:.3f} to {high:.3f})"


def _outwards(interval: Any, digits: int) -> tuple[float, float]:
    """The ends are rounded outwards, so that the interval never looks narrower than it is."""
    scale = 10**digits
    return math.floor(round(scale * interval.low, 6)) / scale, math.ceil(
        round(scale * interval.high, 6)
    ) / scale


def _verdict(estimate: Any, bar: float | None) -> str:
    if bar is None and estimate.verdict == "undecided":
        return ""
    return f" The verdict{'' if bar is None else f' against {bar:g}'}: {estimate.verdict}."


def _matches(matches: Sequence[Match]) -> list[Markup]:
    documents = len({match.document_id for match in matches})
    warnings = matches.findings.warnings if hasattr(matches, "findings") else ()
    rows = (
        [
            _cell(match.id),
            _cell(_one_line(match.text[max(0, match.start - _REACH) : match.start]), "right"),
            _CELL.format("center", Markup("<mark>{}</mark>").format(_one_line(match.matched[:_LONGEST]))),
            _cell(_one_line(match.text[match.end : match.end + _REACH])),
            _cell(", ".join(f"{name}: {value}" for name, value in match.extracted.items())),
        ]
        for match in matches[:_ROWS]
    )
    return [
        _paragraph(f"Matches: {len(matches):,}. Documents that hold them: {documents:,}."),
        *(_paragraph(f"Warning: {warning}") for warning in warnings),
        _table(("id", "", "match", "", "extracted"), rows, len(matches)),
    ]


def _one_line(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\n", " ↵ ")


def _paragraph(text: str) -> Markup:
    return Markup("<p>{}</p>").format(text)


def _cell(value: object, side: str = "left") -> Markup:
    text = "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
    return _CELL.format(side, escape(text if len(text) <= _LONGEST else text[:_LONGEST] + "…"))


def _table(titles: Iterable[str], rows: Iterable[Iterable[Markup]], total: int) -> Markup:
    head = [Markup("<th>{}</th>").format(title) for title in titles]
    body = Markup().join(Markup("<tr>{}</tr>").format(Markup().join(cells)) for cells in (head, *rows))
    more = _paragraph(f"The first {_ROWS} of {total:,}.") if total > _ROWS else ""
    return Markup("<table>{}</table>{}").format(body, more)
