"""Where a question is shown: in a cell's output, or else in the terminal."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import regex
from markupsafe import Markup, escape

from pattern_examiner.display import BOX
from pattern_examiner.notebook.excerpts import Piece

_LINE = Markup('<div style="margin: 0.3em 0">{}</div>')
_NOTE = Markup(
    '<div dir="auto" style="white-space: pre-wrap; overflow-wrap: anywhere; max-width: 60em; line-height: 1.9; '
    'margin: 0.5em 0; padding: 0.5em; border: 1px solid #8886">{}</div>'
)
_CONTROL = regex.compile(r"[\p{Cc}--[\n\t]]", regex.V1)


@dataclass(frozen=True, repr=False)
class View:
    """Lines, with a stretch of a note among them."""

    above: Sequence[str]
    note: Sequence[Piece] = ()
    below: Sequence[str] = ()

    def html(self) -> str:
        above, below = (
            Markup().join(map(_LINE.format, filter(None, some))) for some in (self.above, self.below)
        )
        note = _NOTE.format(Markup().join(_html(*run) for run in self._runs())) if self.note else ""
        return str(BOX.format(above + note + below))

    def text(self) -> str:
        """A note's control characters would be commands to a terminal."""
        note = "".join(_text(*run) for run in self._runs())
        if any(piece.number for piece in self.note):
            note += "\n(The passage is between >>> and <<<.)"
        lines = filter(None, [*self.above, note and f"\n{note}\n", *self.below])
        return _CONTROL.sub("�", "\n".join(lines).replace("\r\n", "\n").replace("\r", "\n"))

    def _runs(self) -> list[tuple[list[Piece], bool]]:
        """Each run of context or of what is asked about, and whether it is a passage."""
        numbered = any(piece.number for piece in self.note)
        runs = groupby(self.note, lambda piece: piece.is_context)
        return [(list(run), numbered and not is_context) for is_context, run in runs]


def show(view: View) -> None:
    """In a notebook it takes the place of all the cell's output, so the file keeps only the last view."""
    if shell := _kernel_shell():
        shell.display_pub.clear_output(wait=True)
        shell.display_pub.publish({"text/html": _sendable(view.html()), "text/plain": _sendable(view.text())})
    else:
        print("\n" + _sendable(view.text(), sys.stdout.encoding or "utf-8"), flush=True)


def erase() -> None:
    """Take the note out of the cell at once, whatever happens next."""
    if shell := _kernel_shell():
        shell.display_pub.clear_output(wait=False)


def _kernel_shell() -> Any:
    """IPython is not imported here: in a kernel it has been, and elsewhere it may be missing."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


def _sendable(text: str, encoding: str = "utf-8") -> str:
    return text.encode(encoding, "replace").decode(encoding)


def _html(pieces: list[Piece], is_passage: bool) -> Markup:
    shown = Markup()
    for keys, run in groupby(pieces, lambda piece: piece.matched_by):
        words = Markup().join(
            escape(one.text)
            + (Markup('<sub style="color: #2a7ab0">{}</sub>').format(one.number) if one.number else "")
            for one in run
        )
        rules = Markup("<sup>{}</sup>").format(",".join(keys)) if any(keys) else ""
        shown += Markup("<mark>{}{}</mark>").format(words, rules) if keys else words
    style = "opacity: 0.6" if pieces[0].is_context else "background: #2a7ab022" if is_passage else ""
    return Markup('<span style="{}">{}</span>').format(style, shown)


def _text(pieces: list[Piece], is_passage: bool) -> str:
    shown = ""
    for keys, run in groupby(pieces, lambda piece: piece.matched_by):
        words = "".join(one.text + (f"{{{one.number}}}" if one.number else "") for one in run)
        shown += f"[[{words}]]{','.join(keys)}" if keys else words
    return f">>>{shown}<<<" if is_passage else shown
