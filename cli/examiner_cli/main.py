"""The `pattern-examiner` command."""

import sys
from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import Annotated

import typer

from examiner_cli.commands import (
    access,
    audits,
    check,
    clusters,
    corpora,
    deletion,
    demo,
    doctor,
    examine,
    experiment,
    filters,
    fixes,
    inspect,
    models,
    overview,
    recalls,
    recipes,
    score,
    serve,
    simulate,
    studies,
    tokens,
)
from examiner_cli.options import with_groups
from examiner_cli.output import BAD_INPUT, FAILED, err, say
from examiner_cli.problems import in_terms_of_flags, show_error
from examiner_cli.processes import stop_on_sigterm
from pattern_examiner.client import OperationError, ServiceError
from pattern_examiner.core.errors import InputError

_PANELS: dict[str, tuple[Callable[..., None], ...]] = {
    "The main job": (demo.demo, examine.examine, inspect.inspect, simulate.simulate, examine.start),
    "Verdicts": (
        audits.audit,
        recalls.recall,
        audits.report,
        audits.verify,
        check.check,
        score.score,
        recalls.add_gold,
    ),
    "Improving a rule": (fixes.fixes, fixes.misses, fixes.edit, fixes.compare, fixes.export),
    "What is stored": (overview.rules, overview.runs, deletion.delete, deletion.deletions, access.log),
    "Exploring": (
        clusters.clusters,
        clusters.cluster,
        clusters.matches,
        clusters.sample,
        clusters.label,
        simulate.replay,
    ),
    "Research": (overview.methods, recipes.embed, recipes.rank, experiment.experiment),
    "Separate processes": (serve.serve, serve.worker, serve.migrate, doctor.doctor),
}


def _group(about: str, commands: Mapping[str, Callable[..., None]]) -> typer.Typer:
    # A traceback's local variables would hold notes.
    group = typer.Typer(
        help=about, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )
    for name, command in commands.items():
        group.command(name)(with_groups(command))
    return group


def _show_version(wanted: bool) -> None:
    if wanted:
        say(version("pattern-examiner"))
        raise typer.Exit


def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def build_app() -> typer.Typer:
    app = _group("How precise is an extraction rule, how much does it miss, and where does it fail?", {})
    app.callback()(_options)
    for panel, commands in _PANELS.items():
        for command in commands:
            app.command(rich_help_panel=panel)(with_groups(command))
    model_commands: dict[str, Callable[..., None]] = {
        "list": models.list_models,
        "train": models.train,
        "import": models.import_vectors,
        "export": models.export,
        "bento": models.bento,
        "vectors": models.vectors,
        "nearest": models.nearest,
        "word-clusters": models.word_clusters,
    }
    token_commands: dict[str, Callable[..., None]] = {
        "create": tokens.create,
        "list": tokens.list_tokens,
        "revoke": tokens.revoke,
    }
    project_commands: dict[str, Callable[..., None]] = {
        "create": access.create_project,
        "list": access.list_projects,
        "grant": access.grant,
    }
    filter_commands: dict[str, Callable[..., None]] = {
        "create": filters.create,
        "list": filters.list_filters,
        "apply": filters.apply,
        "score": filters.score,
    }
    app.add_typer(
        _group("Frozen filters.", filter_commands), name="filters", rich_help_panel="Improving a rule"
    )
    sheet_commands: dict[str, Callable[..., None]] = {
        "export": audits.export_sheet,
        "import": audits.import_labels,
        "recall": audits.recall_sheet,
        "list": audits.list_imports,
        "withdraw": audits.withdraw_import,
    }
    app.add_typer(
        _group("Labels and readings in spreadsheets.", sheet_commands),
        name="sheets",
        rich_help_panel="Verdicts",
    )
    app.add_typer(
        _group("Word vectors and encoders.", model_commands), name="models", rich_help_panel="Research"
    )
    study_commands: dict[str, Callable[..., None]] = {
        "start": studies.start,
        "list": studies.list_studies,
        "show": studies.show,
        "budget": studies.budget,
        "report": studies.report,
        "sign": studies.sign,
    }
    app.add_typer(
        _group("Several rules under one budget and one signature.", study_commands),
        name="study",
        rich_help_panel="The main job",
    )
    corpus_commands: dict[str, Callable[..., None]] = {
        "add": corpora.add,
        "list": corpora.list_corpora,
        "scan": corpora.scan,
    }
    app.add_typer(
        _group("Notes that many rules share.", corpus_commands),
        name="corpora",
        rich_help_panel="The main job",
    )
    app.add_typer(
        _group("Tokens for other people and programs.", token_commands),
        name="tokens",
        rich_help_panel="What is stored",
    )
    app.add_typer(
        _group("Projects, which keep teams' data apart.", project_commands),
        name="projects",
        rich_help_panel="What is stored",
    )
    return app


def main() -> None:
    stop_on_sigterm()
    with in_terms_of_flags():
        try:
            build_app()(prog_name="pattern-examiner")
        except (InputError, OperationError, ServiceError) as error:
            show_error(error)
            sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
        except OSError as error:
            say(f"Error: {error.filename or 'The system'}: {error.strerror}.", err)
            sys.exit(FAILED)
