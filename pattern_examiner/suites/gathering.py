"""One pass over an input, which keeps the suite's notes and what the rules found in them."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any, TypeAlias

from pattern_examiner.core.errors import Code, InputError, InputWarning
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.core.quoting import listing
from pattern_examiner.core.rule_titles import rule_title
from pattern_examiner.core.wording import Option, Wording, advice
from pattern_examiner.formats import NoteOptions, ReadOptions, field_name, read_corpus, read_records
from pattern_examiner.patterns.compiling import compile_pattern
from pattern_examiner.patterns.engines import translate
from pattern_examiner.patterns.engines.other_readings import other_readings
from pattern_examiner.patterns.searching import count_matches, search
from pattern_examiner.suites.discretion import reading
from pattern_examiner.suites.sealing import SHORT, Seal, unix_match, unix_text
from pattern_examiner.suites.suite import Suite

Record: TypeAlias = Document | Match


class Gathered:
    """Notes are known by their text alone, so their ids may differ from those that were labelled."""

    def __init__(self, suite: Suite, titles: list[str]) -> None:
        self._titles, self._all_titles, self._key_note = titles, list(suite.rules), suite.key_note
        self._wanted = {case.note for case in suite.cases if case.rule in titles}
        self._short: set[str] = set()
        """Texts that cannot be named before the key note has come."""
        self._matches = defaultdict[tuple[str, str], list[Match]](list)
        """By rule and text."""
        self.seals: dict[str, Seal] = {}
        self.ids: dict[str, str] = {}
        """By text, what the input calls the note."""
        self.counts: Counter[str] = Counter()
        """Each rule's matches in all notes."""

    def matches(self, title: str, note: str) -> list[Match]:
        return self._matches[title, self.seals[note].text]

    def search(
        self, given: object, patterns: Mapping[str, str], counts_all: bool, options: Mapping[str, Any]
    ) -> None:
        """The suite's notes or, if it `counts_all`, every note. The option `engine` may be a mapping by title."""
        engine = options.get("engine")
        if strange := sorted(options.keys() - {"engine", *NoteOptions.model_fields}):
            raise InputError(
                Wording("A regex searches the notes, so leave out ", Option(strange[0]), "."),
                code=Code.BAD_OPTION,
            )
        engines = {title: engine.get(title) if isinstance(engine, Mapping) else engine for title in patterns}
        compiled = {title: compile_pattern(translate(one, engines[title])) for title, one in patterns.items()}
        others = {title: other_readings(pattern, engines[title]) for title, pattern in compiled.items()}
        with reading():
            for note in _notes_in(given, options):
                is_kept = self._keep(note)
                for title, pattern in compiled.items():
                    if not is_kept:
                        self.counts[title] += count_matches(note, pattern) if counts_all else 0
                        continue
                    matches = search(note, pattern, note.metadata)
                    for other in others[title]:
                        other.check(note, matches)
                    self.counts[title] += len(matches)
                    self._matches[title, unix_text(note.text)] += map(unix_match, matches)
        self._name_short_notes()

    def read(self, given: object, rule_field: str, options: Mapping[str, object]) -> None:
        """A pipeline's output. Its matches name their rules in `rule_field`, unless they are all of one rule."""
        field = "" if rule_field == "none" else field_name(rule_field or "rule")
        has_rules = bool(rule_field) or len(self._titles) > 1
        if isinstance(notes := options.get("notes"), Iterator):  # they may be read twice
            options = {**options, "notes": (notes := list(notes))}
        last, is_kept = "", False
        with reading():
            for record in _records_in(given, field if has_rules else "", options):
                if record.text != last:
                    last, is_kept = record.text, self._keep(record)
                if isinstance(record, Match):
                    title = rule_title(str(record.metadata.get(field, ""))).casefold()
                    self.counts[title] += 1
                    if is_kept:
                        self._matches[title, unix_text(record.text)].append(unix_match(record))
            self._name_short_notes()
            if self._missing() and notes is not None:
                for note in _notes_in(
                    notes, {"encoding": ReadOptions.parse({**options, "notes": None}).encoding}
                ):
                    self._keep(note)
                self._name_short_notes()
        self._sort_by_rule(field)

    def check_complete(self, path: object, has_all_notes: bool) -> None:
        if not (missing := self._missing()):
            return
        count = f"{len(missing):,} of the suite's {len(self._wanted):,} notes"
        if self._key_note and self._key_note not in self.seals:
            count = "one or more of the suite's notes"
        mend = (
            "Give the notes that were labelled, with the options that read them then. If some were deleted or changed "
            "for good, export the suite again."
            if has_all_notes
            else advice(
                "Output with only matches lacks the notes that now have none. Give all notes with <notes>."
            )
        )
        raise InputError(
            f"the input lacks {count}, or holds them with another text, so nothing was tested. " + mend,
            code=Code.NOTES_MISSING,
            file=path,
        )

    def _missing(self) -> set[str]:
        return self._wanted - self.seals.keys()

    def _keep(self, record: Record) -> bool:
        """Whether the note is one of the suite's, or may be."""
        seal = Seal(unix_text(record.text))
        if seal.name in self._wanted or seal.name == self._key_note:
            self.seals[seal.name] = seal
        elif self._key_note and len(seal.text) < SHORT:
            self._short.add(seal.text)
        else:
            return False
        self.ids.setdefault(seal.text, record.id if isinstance(record, Document) else record.document_id)
        return True

    def _name_short_notes(self) -> None:
        if key_note := self.seals.get(self._key_note):
            seals = (Seal(text, key_note) for text in self._short)
            self.seals |= {seal.name: seal for seal in seals if seal.name in self._wanted}
            self._short.clear()

    def _sort_by_rule(self, field: str) -> None:
        titles = {title.casefold(): title for title in self._titles}
        if self.counts.keys() == {""} and len(titles) == 1:
            titles = {"": self._titles[0]}
        elif self.counts and self.counts.keys().isdisjoint(title.casefold() for title in self._all_titles):
            raise InputError(
                f"no match's {field} is one of the suite's rules, which are {listing(self._all_titles)}. "
                + advice("Check <rule_column>. If every match is of the one rule, use <rule_column=none>."),
                code=Code.MISSING_COLUMN,
            )
        counts, matches = self.counts, self._matches
        self.counts, self._matches = Counter(), defaultdict(list)
        for given, title in titles.items():
            self.counts[title] += counts[given]
        for (given, text), own in matches.items():
            if given in titles:
                self._matches[titles[given], text] += own


def _notes_in(given: Any, options: Mapping[str, Any]) -> Iterator[Document]:
    given, is_ours = _peeked(given)
    own = {name: value for name, value in options.items() if name in NoteOptions.model_fields}
    return iter(given) if is_ours else read_corpus(given, by_line=False, **own)


def _records_in(given: Any, rule_field: str, options: Mapping[str, Any]) -> Iterator[Record]:
    given, is_ours = _peeked(given)
    if is_ours:
        yield from given
        yield from () if options.get("notes") is None else _notes_in(options["notes"], {})
        return
    records = read_records(given, **options)
    records.findings.may_be_matchless = records.findings.notes_are_spare = True
    if rule_field:
        records.by_rule(rule_field)
    yield from records
    for warning in records.findings.warnings:
        warnings.warn(warning.worded(), InputWarning, stacklevel=2)


def _peeked(given: object) -> tuple[object, bool]:
    """The input, and whether it already is `Document`s and `Match`es."""
    if not isinstance(given, list | tuple | Iterator):
        return given, False
    first = list(islice(given, 1))
    is_ours = any(isinstance(one, Document | Match) for one in first)
    return chain(first, given) if isinstance(given, Iterator) else given, is_ours
