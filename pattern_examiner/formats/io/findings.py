"""What reading an input shows, beside its matches."""

from collections import Counter
from pathlib import Path

from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.matches import Document
from pattern_examiner.core.quoting import listing, quote
from pattern_examiner.core.wording import Wording, advice
from pattern_examiner.formats.io.bad_rows import BadRows
from pattern_examiner.formats.io.choices import Choice
from pattern_examiner.formats.io.dates import Dates
from pattern_examiner.formats.io.options import PATIENT, ReadOptions


class Findings:
    """It fills as the input is read, and is whole when the stream has ended.

    Unless it is `forgiving`, the first bad row raises its error at once.
    """

    def __init__(
        self, options: ReadOptions | None = None, path: Path = Path(), *, forgiving: bool = False
    ) -> None:
        self.options, self.path = options or ReadOptions(), path
        self.format = ""
        """What the input was read as, such as "csv, keyword in context"."""
        self.documents = self.matches = self.answers = 0
        self.may_be_matchless = False
        """Whether a sound input without a match is let through, as a nightly batch is."""
        self.rule_field = ""
        """The field that names each match's rule, if the input holds several rules."""
        self.rules: Counter[str] = Counter()
        """How many matches each of those has."""
        self.other_fields: dict[str, None] | None = None
        """If a match had no value there, the fields that the first such one has."""
        self.notes_are_stored = False
        """The table of notes is a stored corpus, which an input with its own notes does not need."""
        self.notes_are_spare = False
        """The table of notes only adds those without a match, so a table with its own text need not name them."""
        self.has_split_notes = False
        self.fields: dict[str, None] = {}
        """The names of the matches' metadata."""
        self.ascii_matches: int | None = None
        """How many matches an ASCII engine would find, if a regex found them here, and in Unicode."""
        self.passed_over: list[str] = []
        """The files of a folder that were not read."""
        self.dates = Dates()
        """How its dates were read."""
        self.bad_rows = BadRows(forgiving)
        self.sheet = Choice("sheet", self.options.sheet)
        self.layer = Choice("layer", self.options.layer)
        self.label = Choice("label", self.options.label)
        self._doubts: Counter[str] = Counter()
        self._advice: dict[str, str] = {}
        self._unseen = {*self.options.of_the_note(), *self.options.renamed().keys() & {PATIENT}}
        """The fields that an option names as the notes', and that no note has had so far."""

    @property
    def choices(self) -> tuple[Choice, ...]:
        return self.sheet, self.layer, self.label

    @property
    def skipped_rows(self) -> int:
        return self.bad_rows.count if self.options.skip_bad_rows else 0

    @property
    def refused(self) -> bool:
        """Whether the input will be refused. It is then read on only to count its bad rows and its choices."""
        return (
            (self.bad_rows.count > 0 and not self.options.skip_bad_rows) or self.layer.open or self.label.open
        )

    def count(self, document: Document) -> None:
        self.documents += 1
        if self._unseen:
            self._unseen.difference_update(document.metadata)

    def warn(self, what: str, where: str, mend: str) -> None:
        """Count one case of something that is not wrong for certain."""
        self._doubts[what] += 1
        if what not in self._advice:
            self._advice[what] = f"the first in {where}. " + mend

    @property
    def doubts(self) -> list[Wording]:
        """The warnings about single rows."""
        return [Wording(f"{what}: {count:,}, ", self._advice[what]) for what, count in self._doubts.items()]

    @property
    def warnings(self) -> list[Wording]:
        found: list[str] = [*self.doubts]
        if self.skipped_rows:
            found.insert(
                0,
                f"Bad rows that were skipped: {self.skipped_rows:,}. Every figure will describe only the other rows.",
            )
        if self.ascii_matches not in (None, self.matches):
            found.append(
                f"Here the regex finds {self.matches:,}. Some notes hold special characters, such as an unusual kind "
                f"of space that looks like any other. A program that does not know those would find {self.ascii_matches:,}. "
                "You can go on. If an engineer gave you this rule, tell them both numbers. "
                "For engineers: \\d, \\s and \\w were matched in Unicode, and not in ASCII. "
                + advice("If your pipeline uses Java, use <engine=java>. For RE2, start the regex with (?a).")
            )
        if self.passed_over:
            found.append(
                f"Files that were not read: {len(self.passed_over):,}, such as {self.passed_over[0]}."
            )
        if (
            not (self.label.required or self.rule_field)
            and self.label.wanted is None
            and len(self.label.counts) > 1
        ):
            found.append(
                f"The matches have several labels: {self.label.listed()}. They are all read as one "
                "rule's. " + advice("Choose one with <label>.")
            )
        return list(map(Wording, found))

    def settle(self) -> None:
        """At the end of the input, raise the `InputError` that what was found calls for."""
        for choice in self.choices:
            if choice.counts or not self.bad_rows.count:
                choice.settle(self.path)
        if self.other_fields is not None and not self.rules:
            raise InputError(
                f"no match has a field {quote(self.rule_field)} that names its rule. "
                f"Their fields: {listing(self.other_fields) or 'none'}.",
                code=Code.MISSING_COLUMN,
                file=self.path,
                option="rule_field",
            )
        if self.refused:
            raise self.bad_rows.refusal(self.path)
        if self._unseen and self.documents:
            name = min(self._unseen)
            theirs = self.options.renamed().get(name)
            raise InputError(
                f"no note has a value in {quote(theirs or name)}. "
                + advice("Check <columns>." if theirs else "Check <note_fields>."),
                code=Code.MISSING_COLUMN,
                file=self.path,
            )
