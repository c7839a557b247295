"""From what `study start` was given to the datasets of its rules."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from examiner_cli.inputs import CorpusOptions, InputOptions, show_warnings
from examiner_cli.names import find_corpus, resolve
from examiner_cli.options import Group
from examiner_cli.output import progress_bar
from examiner_cli.problems import as_flag
from examiner_cli.rule_files import ListedRule, read_rules
from pattern_examiner.client import Client
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.quoting import listing
from pattern_examiner.core.rule_titles import check_new_title, rule_title
from pattern_examiner.core.wording import Option, options_worded
from pattern_examiner.v1.rules_pb2 import Dataset
from pattern_examiner.v1.studies_pb2 import Study


class PipelineOptions(Group):
    rule_column: str = ""
    """The column that names each match's rule, if it is not called rule. For an annotation tool's files, label."""
    rules: Path | None = None
    """A TOML file with a table for each rule: its pattern, guideline, bar or width, goal_figure and attributes."""
    corpus: str = ""
    """The name of a stored corpus that holds all the notes, if the input has only those with a match."""
    tag: str = ""
    """The rules' version where they are kept, such as a commit."""

    def listed(self) -> dict[str, ListedRule]:
        listed: dict[str, ListedRule] = {}
        for typed, rule in (read_rules(self.rules, needs_patterns=False) if self.rules else {}).items():
            if (title := rule_title(typed)) in listed:
                raise InputError(f"{self.rules} has the rule {title!r} twice. Keep one.")
            check_new_title(title, listed, "rules")
            listed[title] = rule
        return listed


class ReadingOptions(InputOptions):
    """For a study, --answers is the budget."""

    answers: str | None = Field(None, alias="answer_column")
    """The field that holds answers, such as OK and NOK, to import. They are hints, which steer the draws."""


@dataclass(frozen=True)
class StudyInput:
    """A pipeline's output; notes or a stored corpus, for regexes; or stored datasets."""

    given: Sequence[str]
    pipeline: PipelineOptions
    reading: ReadingOptions
    listed: Mapping[str, ListedRule]

    def __post_init__(self) -> None:
        """Refuses what it can before anything starts."""
        pipeline, reading = self.pipeline, self.reading
        if len(self.given) > 1 and any(map(_is_path, self.given)):
            raise InputError("Give one file or folder. If the notes are in another, name that with --notes.")
        if self._has_patterns and (pipeline.rule_column or pipeline.corpus or self._is_stored):
            raise InputError(
                f"The regexes in {pipeline.rules} run over notes or a stored corpus, and go with no datasets, "
                "--rule-column or --corpus. For matches that you have, leave the patterns out of the file."
            )
        if self._is_stored or self._is_corpus:
            if (
                pipeline.rule_column
                or pipeline.corpus
                or reading.model_dump(exclude={"engine"}, exclude_defaults=True)
            ):
                raise InputError(
                    "What is stored takes no --rule-column, no --corpus and no option for reading files."
                )
        else:
            reading.read(self._path, None)  # which refuses a wrong path

    def datasets(self, client: Client, previous: Study | None) -> list[Dataset]:
        if self._is_stored:
            return self._stored(client)
        if self._has_patterns:
            return self._scanned(client, self.listed)
        if previous and not (self.pipeline.rule_column or self.pipeline.corpus):
            patterns = {one.title: client.dataset(one.dataset).version.pattern for one in previous.rules}
            if all(patterns.values()):
                self._check_listed(list(patterns))
                own = {title: self.listed.get(title, ListedRule()) for title in patterns}
                same = {
                    title: one.model_copy(update={"pattern": patterns[title], "engine": "python"})
                    for title, one in own.items()
                }
                return self._scanned(client, same)
        if self._is_corpus:
            raise InputError("A stored corpus needs regexes. Give a file of them with --rules.")
        return self._imported(client)

    @property
    def _path(self) -> Path:
        return Path(self.given[0])

    @property
    def _has_patterns(self) -> bool:
        return any(rule.pattern for rule in self.listed.values())

    @property
    def _is_corpus(self) -> bool:
        return len(self.given) == 1 and bool(re.fullmatch("corpora/[0-9a-f]{20}", self.given[0]))

    @property
    def _is_stored(self) -> bool:
        return not (self._is_corpus or _is_path(self.given[0]))

    def _stored(self, client: Client) -> list[Dataset]:
        datasets = [client.dataset(resolve(client, name)) for name in self.given]
        self._check_listed([one.rule for one in datasets])
        if any(rule.guideline for rule in self.listed.values()):
            raise InputError(
                f"A stored dataset keeps its guideline. Leave those out of {self.pipeline.rules}."
            )
        return datasets

    def _check_listed(self, titles: Sequence[str]) -> None:
        if unknown := [title for title in self.listed if title not in titles]:
            raise InputError(
                f"{self.pipeline.rules} names {unknown[0]!r}, but the study's rules are {listing(titles)}."
            )

    def _scanned(self, client: Client, rules: Mapping[str, ListedRule]) -> list[Dataset]:
        of_notes = CorpusOptions.model_fields.keys()
        if others := self.reading.model_dump(exclude={"engine", *of_notes}, exclude_defaults=True):
            raise InputError(f"Regexes search the notes, so leave out {_as_flag(Option(min(others)))}.")
        if self._is_corpus:
            corpus, title = self.given[0], find_corpus(client, self.given[0]).title
        else:
            reading, title = (
                CorpusOptions(**self.reading.model_dump(include=set(of_notes))),
                self._path.resolve().name,
            )
            with progress_bar("Importing") as progress:
                corpus = client.upload_corpus(reading.read_notes(self._path, progress), title)
        with progress_bar("Searching the notes") as progress:
            found = client.scan(
                corpus,
                {name: rule.pattern for name, rule in rules.items()},
                title=title,
                tag=self.pipeline.tag,
                guidelines={name: rule.guideline for name, rule in rules.items()},
                engine={name: rule.engine or self.reading.engine for name, rule in rules.items()},
                allow_empty=True,
                progress=progress,
            )
        return list(found.values())

    def _imported(self, client: Client) -> list[Dataset]:
        with _in_terms_of_a_study(), progress_bar("Importing") as progress:
            records = self.reading.read(self._path, None, progress)
            found = client.upload_rules(
                records,
                self.pipeline.rule_column or "rule",
                title=self._path.resolve().name,
                tag=self.pipeline.tag,
                guidelines={title: rule.guideline for title, rule in self.listed.items()},
                corpus=self.pipeline.corpus and find_corpus(client, self.pipeline.corpus).name,
                allow_empty=bool(self.listed),
            )
        show_warnings(records.findings)
        return list(found.values())


def _is_path(given: str) -> bool:
    """A file that is missing should not be looked for among the rules."""
    if re.fullmatch("(corpora|datasets)/[0-9a-f]{20}", given):
        return False
    return Path(given).exists() or bool(re.search(r"\.[A-Za-z]+$", given))


def _as_flag(option: Option) -> str:
    """The readers name two options that this command calls otherwise."""
    return {"pattern": "--rules rules.toml", "answers": "--answer-column"}.get(option.name) or as_flag(option)


@contextmanager
def _in_terms_of_a_study() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if error.option == "rule_field":
            more = " Name the right one with --rule-column, or use `examine` for a single rule."
            raise InputError(str(error) + more, code=error.code) from None
        with options_worded(_as_flag):
            raise InputError(str(error), code=error.code) from None
