"""Generated clinical-style notes, with the demo rule's matches in them and the readings that it should find."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from random import Random
from string import Template

from pattern_examiner.core.matches import Document, Match
from pattern_examiner.demo import phrases
from pattern_examiner.demo.pairs import PRESSURES, READING, UNMATCHED_FORMS
from pattern_examiner.demo.rule import PATTERN
from pattern_examiner.demo.templates import fill, slots
from pattern_examiner.patterns.searching import find_matches

NOTES = 830
"""Enough for about 3,000 matches."""

_MOST_NOTES = 5
_HEADINGS = (("History: ", "Examination: ", "Plan: "), ("S: ", "O: ", "A&P: "), ("", "", ""))


@dataclass(frozen=True)
class _Note:
    document: Document
    metadata: dict[str, str]
    pairs: dict[int, tuple[int, str]]
    """The end and the kind of each pair of numbers, by its start."""
    person: tuple[str, int]
    """The sex and the year of birth that it tells."""


def demo_notes(count: int = NOTES, seed: int = 0) -> list[Document]:
    """Synthetic notes that each hold a match. With the same seed, a larger count gives the same notes and then more."""
    return [note.document for note in _notes(count, seed)]


def demo_matches(count: int = NOTES, seed: int = 0) -> list[Match]:
    """What `PATTERN` finds in `demo_notes(count, seed)`.

    The metadata holds the note's `department` and `year`, and what the generator meant by the numbers:
    their `kind`, and `ok` as "true" or "false".
    """
    matches = []
    for note in _notes(count, seed):
        for match in find_matches([note.document], PATTERN):
            _, kind = note.pairs[match.start]
            answer = {"ok": "true" if kind == READING else "false", "kind": kind}
            matches.append(replace(match, metadata=answer | note.metadata))
    return matches


def demo_corpus(count: int = NOTES, seed: int = 0) -> list[Document]:
    """Those notes, and a third as many again in which `PATTERN` finds nothing, with `department` and `year`."""
    return [replace(note.document, metadata=note.metadata) for note in _corpus(count, seed)]


def demo_patients(count: int = NOTES, seed: int = 0) -> list[Document]:
    """`demo_corpus(count, seed)` with patients. Each has a few notes, which agree on their sex and year of birth."""
    alike: Counter[tuple[str, int]] = Counter()
    patients: dict[object, str] = {}
    notes = []
    for note in _corpus(count, seed):
        key = note.person, alike[note.person] // _MOST_NOTES
        alike[note.person] += 1
        patient = patients.setdefault(key, f"synthetic-p{len(patients) + 1:04}")
        notes.append(replace(note.document, patient_id=patient, metadata=note.metadata))
    return notes


def demo_mentions(count: int = NOTES, seed: int = 0) -> list[Match]:
    """The gold of `demo_corpus(count, seed)`: every reading, whether `PATTERN` finds it or not."""
    return [
        Match(f"{note.document.id}:{start}", note.document.id, note.document.text, start, end)
        for note in _corpus(count, seed)
        for start, (end, kind) in note.pairs.items()
        if kind == READING
    ]


def _corpus(count: int, seed: int) -> Iterator[_Note]:
    return chain(_notes(count, seed), _notes(count // 3, seed, matched=False))


def _notes(count: int, seed: int, matched: bool = True) -> Iterator[_Note]:
    """The author of a note that is not `matched` has one of the other ways to write a pressure."""
    random = Random(seed if matched else f"unmatched {seed}")
    shares = [one.share for one in phrases.DEPARTMENTS.values()] if matched else phrases.UNMATCHED_SHARES
    for number in range(1, count + 1):
        [name] = random.choices(list(phrases.DEPARTMENTS), shares)
        [form] = [""] if matched else random.choices(list(UNMATCHED_FORMS), list(UNMATCHED_FORMS.values()))
        department = phrases.DEPARTMENTS[name]
        year = str(random.randint(2019, 2024))
        template = Template(
            f"{random.choice(phrases.MARKS)}\n{name.capitalize()}, $year\n\n{_body(department, random, matched)}"
        )
        terms = phrases.TERMS | ({"unit": ""} if form[-1:].isalpha() else {})
        age, sex = random.randint(*department.ages), random.choice(("man", "woman"))
        facts = {"year": year, "age": age, "sex": sex, "complaint": department.complaints}
        text, pairs = "", {}
        for piece, kind in fill(template.substitute(terms, **facts), random):
            written = form.format(*map(str.strip, piece.split("/"))) if kind and form else piece
            if kind:
                pairs[len(text)] = len(text) + len(written), kind
            text += written
        document = Document(f"synthetic-{'' if matched else 'b'}{number:04}", text)
        yield _Note(document, {"department": name, "year": year}, pairs, (sex, int(year) - age))


def _body(department: phrases.Department, random: Random, matched: bool) -> str:
    """The template of a note's three sections."""

    def some(templates: Sequence[str], mean: float) -> list[str]:
        """Different sentences, `mean` of them on average."""
        usable = [one for one in templates if matched or set(slots(one)) <= set(PRESSURES)]
        return random.sample(usable, min(int(mean + random.random()), len(usable)))

    history = (
        some(phrases.HISTORY, 2.7) + some(phrases.EARLIER_READINGS, 0.65) + some(phrases.OTHER_HISTORY, 0.25)
    )
    findings = some(phrases.FINDINGS, 1.5) + some(department.findings, 1.2)
    plan = some(phrases.PLANS, 1.6) + some(department.plans, 0.6) + some(phrases.OTHER_PLANS, 0.3)
    for sentences in (history, findings, plan):
        random.shuffle(sentences)
    sections = (some(phrases.OPENINGS, 1) + history, some(phrases.READINGS, 1) + findings, plan)
    headings = random.choice(_HEADINGS)
    return "\n\n".join(
        heading + " ".join(section) for heading, section in zip(headings, sections, strict=True)
    )
