"""The text of a note that is stored as RTF, HTML or the narrative of a CDA document."""

import html.entities
import re
from html.parser import HTMLParser

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.installs import require
from pattern_examiner.formats.io.cells import paired

_RTF_START = "{\\rtf"
_RTF_SIGN = re.compile(r"\{\\rtf|\\pard?(?:[ \r\n}]|\\(?:par|plain|tab|[bif]\d*\b|fs\d))")
_FONT, _CHARSET = re.compile(r"\\f\d+"), re.compile(r"\\fcharset\d+")
_LINK = re.compile(r"\\fldinst(?=\{)", re.IGNORECASE)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)

_BLOCKS = "blockquote body dd div dl dt h1 h2 h3 h4 h5 h6 hr html li ol p pre table tr ul".split()  # noqa: SIM905
_INLINE = "a b em font i span strong sub sup td th u".split()  # noqa: SIM905
_BLOCKS += ("caption", "item", "list", "paragraph", "section")  # CDA's narrative
_INLINE += ("content", "footnote", "linkhtml")
_HIDDEN = ("script", "style", "title", "xml")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
# An opening <b> or <a> alone proves nothing: "a<b>c". Nor does a placeholder such as <NAME>.
_HTML_SIGN = re.compile(
    rf"<(?:/(?:{'|'.join(_BLOCKS + _INLINE)})>|(?:br|hr|p|li) ?/?>|(?:html|body|div|paragraph)>"
    rf"|(?:{'|'.join(_BLOCKS + _INLINE)}|br) [\w:-]+=[\"']|!doctype html)",
    re.IGNORECASE,
)
_OTHER_TAGS = "abbr big br center cite code col colgroup del head img ins label link mark meta s text "
_KNOWN = "|".join(
    [*_BLOCKS, *_INLINE, *_HIDDEN, *(_OTHER_TAGS + "small strike tbody tfoot thead tt").split()]
)
_BETWEEN_TAGS = re.compile(
    rf"""(<!--.*?(?:-->|\Z) | <[!?][A-Za-z\[][^<>]*+>)   # a comment or a declaration
    | <(?!/?(?:{_KNOWN}|\w+:\w+)(?:\s+nowrap|\s+noshade)?\s*/?> | [a-z][\w:]*+\s[^<>=]*+=[^<>]*+> | /[a-z]+>)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_HAS_LAYOUT = re.compile(rf"<(?:{'|'.join(_BLOCKS)}|br)\b", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n\f]+")


def has_rtf(text: str) -> bool:
    return "\\" in text and bool(_RTF_SIGN.search(text))


def markup_in(text: str) -> str:
    """The markup's name for a message, or "" for plain text."""
    if has_rtf(text):
        return "RTF"
    if "<" in text and (found := _HTML_SIGN.search(text)):
        return f"HTML, with tags such as {found[0]}"
    if "&" in text:
        for found in _ENTITY.finditer(text):
            if found[0][1] == "#" or found[0][1:] in html.entities.html5:
                return f"written with HTML's escapes, such as the entity {found[0]}"
    return ""


def text_of(note: str) -> str:
    """A plain note stays as it is. Raises `InputError` for RTF that cannot be read."""
    if has_rtf(note):
        return _of_rtf(note if _RTF_START in note else f"{_RTF_START}1 {note}}}")
    if not _HTML_SIGN.search(note):
        note = _ENTITY.sub(_character, note)
        if not _HTML_SIGN.search(note):  # it is there now if the HTML was stored inside XML
            return note
    parser = _Text(collapses=bool(_HAS_LAYOUT.search(note)))
    # A browser would take "a<b and so on" for a tag, and drop the words up to the next >.
    parser.feed(_BETWEEN_TAGS.sub(lambda found: "" if found[1] else "&lt;", note))
    parser.close()
    return "".join(parser.pieces).strip(" \t\n")


def _character(entity: re.Match[str]) -> str:
    return (
        html.unescape(entity[0]) if entity[0][1] == "#" else html.entities.html5.get(entity[0][1:], entity[0])
    )


def _of_rtf(note: str) -> str:
    """The library reads one document, and a note with an addendum may be several with plain text between them."""
    require("striprtf", "Reading RTF")
    from striprtf.striprtf import rtf_to_text

    pieces: list[str] = []
    done = 0
    while (start := note.find(_RTF_START, done)) >= 0:
        depth, end = 0, len(note)
        for brace in _BRACE.finditer(note, start):
            depth += (brace[0] == "{") - (brace[0] == "}")
            if not depth:
                end = brace.end()
                break
        try:
            pieces += note[done:start], rtf_to_text(_simplified(note[start:end]))  # type: ignore[no-untyped-call]
        except (ValueError, LookupError, TypeError, OverflowError):
            raise InputError("the note's RTF is damaged. Export the note again, or as plain text.") from None
        done = end
    kept = [piece for piece in (*pieces, note[done:]) if piece.strip(" \r\n\0")]
    return paired("\n".join(kept))


def _simplified(document: str) -> str:
    """The library's searches for fonts and links take minutes on a damaged note. It would also add a link's address."""
    from striprtf.striprtf import font_table_group

    if table := font_table_group(document):  # type: ignore[no-untyped-call]
        fonts = ((_FONT.search(entry), _CHARSET.search(entry)) for entry in table.split(";"))
        kept = "".join(f"{{{font[0]}{charset[0]} x;}}" for font, charset in fonts if font and charset)
        document = document.replace(table, f"{{\\fonttbl{kept}}}", 1)
    return _LINK.sub(r"\g<0> ", document)


class _Text(HTMLParser):
    """A block is a line, and a tab stands between a table's cells."""

    def __init__(self, collapses: bool) -> None:
        """Unless it `collapses` spaces as a browser does, the note is plain text with a few tags."""
        super().__init__()
        self.pieces: list[str] = []
        self._collapses, self._hidden_by, self._in_pre = collapses, "", False
        self._in_section = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._in_section |= tag == "section"
        if tag == "title" and self._in_section:
            tag = "h1"  # in CDA it is the section's heading
        if tag in _HIDDEN:
            self._hidden_by = self._hidden_by or tag
        elif tag == "br":
            self._end_with("\n")
        elif tag in ("td", "th") and not self._is_after("\n"):
            self._end_with("\t")
        elif tag in _BLOCKS and not self._is_after("\n\t" if tag in ("p", "div", "paragraph") else "\n"):
            self._end_with("\n")
        self._in_pre |= tag == "pre"

    def handle_endtag(self, tag: str) -> None:
        if tag == self._hidden_by:
            self._hidden_by = ""
        elif (tag in _BLOCKS or tag == "title") and not self._is_after("\n"):
            self._end_with("\n")
        self._in_pre &= tag != "pre"

    def handle_data(self, data: str) -> None:
        if self._collapses and not self._in_pre:
            data = _SPACES.sub(" ", data)
            data = data.lstrip(" ") if self._is_after(" \t\n") else data
        if data and not self._hidden_by:
            self.pieces.append(data)

    def _is_after(self, characters: str) -> bool:
        return not self.pieces or self.pieces[-1][-1] in characters

    def _end_with(self, gap: str) -> None:
        if self.pieces and (last := self.pieces.pop().rstrip(" ")):
            self.pieces.append(last)
        self.pieces.append(gap)
