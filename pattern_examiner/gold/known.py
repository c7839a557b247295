"""What gold annotations say of a rule's matches and misses, in the terms of its audits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.core.quoting import listing
from pattern_examiner.core.wording import advice
from pattern_examiner.gold.labels import choose_pickers
from pattern_examiner.gold.pairing import Note, Pair
from pattern_examiner.gold.scoring import overlapping
from pattern_examiner.recall.marks import Offsets


@dataclass(frozen=True)
class KnownNote:
    document: Document
    """As the rule's side has it."""
    ok: dict[str, bool]
    """By id, whether each match overlaps a mention."""
    misses: list[Offsets]
    """The mentions that overlap no match, in order. Those that overlap each other are one, as a reviewer would mark them."""


def of_one_label(pairs: Sequence[Pair], label: str | None, gold_label: str | None) -> list[Pair]:
    """With only the spans that `score` would take. An audit is of one kind of mention."""
    ours, theirs = choose_pickers(pairs, label, gold_label)
    spans = [(ours.spans(pair.found), theirs.spans(pair.gold)) for pair in pairs]
    if len(names := sorted({name for both in spans for side in both for name in side})) > 1:
        raise InputError(
            f"There are several labels: {listing(names)}. " + advice("Choose one with <label>."),
            code=Code.CHOICE_NEEDED,
        )
    return [
        Pair(
            Note(pair.found.document, next(iter(found.values()), [])),
            Note(pair.gold.document, next(iter(gold.values()), [])),
        )
        for pair, (found, gold) in zip(pairs, spans, strict=True)
    ]


def known_notes(pairs: Iterable[Pair]) -> list[KnownNote]:
    """One for each of the rule's notes, even if the gold has several copies of it."""
    notes, mentions = {}, defaultdict[str, list[Match]](list)
    for pair in pairs:
        notes[pair.found.document.id] = pair.found
        mentions[pair.found.document.id] += pair.gold.spans
    return [
        _known(note.document, _in_order(note.spans), _in_order(mentions[key])) for key, note in notes.items()
    ]


def _known(document: Document, matches: list[Match], mentions: list[Match]) -> KnownNote:
    misses: list[Offsets] = []
    for mention, is_found in zip(mentions, overlapping(mentions, matches), strict=True):
        if is_found or mention.start == mention.end:
            continue
        if misses and mention.start < misses[-1][1]:
            misses[-1] = misses[-1][0], max(misses[-1][1], mention.end)
        else:
            misses.append((mention.start, mention.end))
    ok = zip((match.id for match in matches), overlapping(matches, mentions), strict=True)
    return KnownNote(document, dict(ok), misses)


def _in_order(spans: Iterable[Match]) -> list[Match]:
    return sorted(spans, key=lambda span: (span.start, span.end))
