"""Notes that are stored once, for any number of rules."""

from pathlib import Path
from typing import Annotated

import typer

from examiner_cli.inputs import CorpusOptions
from examiner_cli.names import HELP, find_corpus, resolve
from examiner_cli.options import Json
from examiner_cli.output import progress_bar, say, show_json, show_table
from examiner_cli.rule_files import read_rules
from examiner_cli.session import open_client
from pattern_examiner.patterns.engines import Engine
from pattern_examiner.v1.models_pb2 import ListCorporaRequest


def add(
    path: Annotated[
        Path, typer.Argument(metavar="NOTES", help="A folder of notes, or a table or a .sql file of them.")
    ],
    reading: CorpusOptions,
) -> None:
    """Store notes, with their patients and metadata, for rules to run over."""
    with open_client() as client:
        with progress_bar("Importing") as progress:
            notes = reading.read_notes(path, progress)
            name = client.upload_corpus(notes, path.resolve().name)
        corpus = find_corpus(client, name)
    patients = f" of {corpus.patient_count:,} patients" if corpus.patient_count else ""
    say(f"{corpus.document_count:,} notes{patients}: {corpus.name}")


def list_corpora(as_json: Json = False) -> None:
    """List the stored corpora, newest first."""
    with open_client() as client:
        found = list(client.every(client.models.ListCorpora, ListCorporaRequest()))
    rows = [(one.name, one.title, f"{one.document_count:,}", f"{one.patient_count:,}") for one in found]
    show_json(found) if as_json else show_table(("name", "title", "notes", "patients"), rows)


def sample(
    names: Annotated[list[str], typer.Argument(metavar="DATASET...", help=HELP)],
    share: Annotated[
        float | None,
        typer.Option(help="Between 0 and 1. By default, the share that has about 100 MB of text."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Store a random share of the patients of large datasets, for a recall audit or a study. Each gets a dataset."""
    with open_client() as client:
        found = [client.sample(one, share) for one in [resolve(client, name) for name in names]]
    rows = [
        (one.rule, one.title, f"{one.document_count:,}", f"{one.match_count:,}", one.name) for one in found
    ]
    show_json(found) if as_json else show_table(("rule", "sample", "notes", "matches", "dataset"), rows)


def scan(
    name: Annotated[
        str, typer.Argument(metavar="CORPUS", help="A corpus's name; or a dataset or a rule, for its notes.")
    ],
    path: Annotated[
        Path,
        typer.Argument(
            metavar="RULES", help="A TOML file with a table for each rule: its pattern, guideline and engine."
        ),
    ],
    tag: Annotated[str, typer.Option(help="The rules' version where they are kept, such as a commit.")] = "",
    engine: Annotated[
        Engine | None,
        typer.Option(help="The engine that the regexes were written for, unless a rule names its own."),
    ] = None,
    allow_empty: Annotated[
        bool,
        typer.Option("--allow-empty", help="Store a rule that finds nothing too, for a study of its recall."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Run a file of regexes over a stored corpus. Each rule gets a dataset."""
    rules = read_rules(path)
    with open_client() as client, progress_bar("Searching the notes") as progress:
        corpus = find_corpus(client, name)
        datasets = client.scan(
            corpus.name,
            {title: rule.pattern for title, rule in rules.items()},
            title=corpus.title,
            tag=tag,
            guidelines={title: rule.guideline for title, rule in rules.items()},
            engine={title: rule.engine or engine for title, rule in rules.items()},
            allow_empty=allow_empty,
            progress=progress,
        ).values()
    rows = [(one.rule, str(one.version.number), f"{one.match_count:,}", one.name) for one in datasets]
    show_json(list(datasets)) if as_json else show_table(("rule", "version", "matches", "dataset"), rows)
