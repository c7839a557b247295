"""Which note of the rule's output is which note of the gold."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Literal, TypeAlias

from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.ids import text_id
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.core.quoting import quote
from pattern_examiner.core.wording import advice
from pattern_examiner.formats import Reading
from pattern_examiner.formats.tools.catalogue import TOOLS

Records: TypeAlias = Iterable[Document | Match]
OtherNotes: TypeAlias = Literal["unread", "empty"]


@dataclass
class Note:
    """A note with one side's spans."""

    document: Document
    spans: list[Match] = field(default_factory=list)


@dataclass(frozen=True)
class Pair:
    found: Note
    gold: Note

    @property
    def patient_id(self) -> str:
        return self.gold.document.patient_id or self.found.document.patient_id


class Side:
    """The rule's output or the gold, read to its end."""

    def __init__(self, records: Records) -> None:
        self.notes: dict[str, Note] = {}
        for record in records:
            if isinstance(record, Document):
                self.notes.setdefault(record.id, Note(record)).document = record
                continue
            if record.document_id not in self.notes:
                self.notes[record.document_id] = Note(Document(record.document_id, record.text))
            self.notes[record.document_id].spans.append(record)
        self.is_whole = not all(note.spans for note in self.notes.values()) or (
            isinstance(records, Reading)
            and (records.is_searched or any(tool.name == records.findings.format for tool in TOOLS))
        )
        """Whether it would hold a note without a span. A tool's file does, and a table of spans has no row for one."""


def pair_notes(found: Side, gold: Side, other_notes: OtherNotes | None) -> list[Pair]:
    """The notes to score. Two are the same if their ids are or, failing that, their texts."""
    annotated, output = gold.notes, found.notes
    if not annotated:
        raise InputError("The gold holds no note.", option="gold")
    spare = defaultdict(list)
    for key, note in reversed(output.items()):
        if key not in annotated:
            spare[loosely(note.document.text)].append(note)

    def by_text(note: Note) -> Note | None:
        """Copies of one text are paired one to one while they last."""
        alike = spare.get(loosely(note.document.text), [])
        return alike.pop() if len(alike) > 1 else next(iter(alike), None)

    partners = {key: output.get(key) or by_text(note) for key, note in annotated.items()}
    _check_partners(annotated, partners, found.is_whole)
    pairs = [Pair(partners[key] or Note(note.document), note) for key, note in annotated.items()]
    paired = {pair.found.document.id for pair in pairs}
    others = [note for key, note in output.items() if key not in paired]
    if others and other_notes is None and not gold.is_whole:
        raise InputError(
            f"The gold has only notes with a mention, and the input has {len(others):,} more. "
            + advice(
                "If people read those and found nothing, use <other_notes=empty>. "
                "If nobody read them, use <other_notes=unread>."
            ),
            code=Code.CHOICE_NEEDED,
        )
    return pairs + [Pair(note, Note(note.document)) for note in others if other_notes == "empty"]


def _check_partners(annotated: dict[str, Note], partners: dict[str, Note | None], is_whole: bool) -> None:
    for key, partner in partners.items():
        if partner and (ours := partner.document.text) != (theirs := annotated[key].document.text):
            at = next(at for at, (a, b) in enumerate(zip_longest(ours, theirs)) if a != b)
            raise InputError(
                f"The gold's text of the note {quote(key)} differs from the input's, so their offsets cannot be "
                f"compared. At character {at:,} it has {quote(theirs[at : at + 20])}, and the input has "
                f"{quote(ours[at : at + 20])}. Run the rule on the very text that was annotated."
            )
    absent = [key for key, partner in partners.items() if not partner]
    if len(absent) == len(partners) or (absent and is_whole):
        raise InputError(
            f"The input lacks {len(absent):,} of the gold's {len(partners):,} notes, such as {quote(absent[0])}. "
            "Run the rule on those too, or leave them out of the gold."
        )


def loosely(text: str) -> str:
    """So that a note whose line breaks were changed is found, and then refused, and not taken for one without a match."""
    return text_id("".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split()))
