"""A rule against its suite, with no server and no home."""

# The command is no pytest test, whose parameters would be fixtures.
# ruff: noqa: PT028

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from examiner_cli.flags import Json, Pattern
from examiner_cli.inputs import InputOptions
from examiner_cli.output import FOUND, err, placed, say, show_json
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.private_files import write_private
from pattern_examiner.suites import Change, SuiteResult, reports, run_suite
from pattern_examiner.suites.discretion import quoting


def test(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="The suite, from `suite export`.")],
    reading: InputOptions,
    given: Annotated[
        Path | None,
        typer.Argument(
            metavar="INPUT",
            help="The pipeline's output; or, with --pattern or --rules, the notes. A suite with notes needs none.",
        ),
    ] = None,
    pattern: Pattern = None,
    rules: Annotated[
        Path | None, typer.Option(help="A TOML file with each rule's pattern, as for a study.")
    ] = None,
    rule: Annotated[str, typer.Option(help="Test only this rule of a study's suite.")] = "",
    rule_column: Annotated[
        str, typer.Option(help="The column that names each match's rule, if it is not called rule; or none.")
    ] = "",
    tolerance: Annotated[
        str,
        typer.Option(
            help="The regressions of each kind that a rule may have: a count, or a share such as 1%."
        ),
    ] = "0",
    count_all: Annotated[
        bool,
        typer.Option("--count-all", help="Search the notes that have no label too, to count all matches."),
    ] = False,
    accept: Annotated[
        bool, typer.Option("--accept", help="Write what the rules do now into the suite, and exit with 0.")
    ] = False,
    junit: Annotated[Path | None, typer.Option(dir_okay=False, help="Write JUnit XML here.")] = None,
    markdown: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write a summary for a pull request here.")
    ] = None,
    show_text: Annotated[
        bool,
        typer.Option("--show-text", help="Quote the notes in those files too, and in the log of a CI run."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Test a regex or a pipeline's output against a suite. Exits with 3 if it does worse on what people have judged."""
    own = {one.resolve() for one in (path, given, reading.notes, rules) if one}
    if taken := next((one for one in (junit, markdown) if one and one.resolve() in own), None):
        raise InputError(f"{taken} is one of the test's inputs. Write the report to another file.")
    # A CI run's log is kept, and read by people who may not see notes.
    quotes = show_text or os.environ.get("CI", "").lower() in ("", "0", "false")
    try:
        source, notes = reading.tables(given, reading.notes)
        options = reading.model_dump(exclude={"database", "notes"}, exclude_defaults=True)
        options |= {} if notes is None else {"notes": notes}
        options |= _listed(rules, pattern, reading.engine) if rules else {"pattern": pattern}
        with quoting(quotes):
            result = run_suite(
                path,
                source,
                rule=rule,
                rule_column=rule_column,
                tolerance=tolerance,
                count_all=count_all or accept,
                **options,
            )
    except InputError as error:
        _write(junit, reports.error_as_junit(error.code))
        _write(markdown, reports.error_as_markdown(error.code))
        raise
    _write(junit, reports.as_junit(result, show_text), show_text)
    _write(markdown, reports.as_markdown(result, show_text), show_text)
    if accept:
        result.accept()
    if as_json:
        show_json(_as_json(result, placed if quotes else lambda _: {}))
    else:
        say(reports.as_text(result, quotes))
    if accept:
        say(f"Accepted. Commit {path}.", err)
    elif not result.passed:
        hidden = (
            ""
            if quotes
            else "Note text is left out of a CI run's log: run this where the notes are to read each. "
        )
        say(f"{hidden}If the change is meant, run it again with --accept, and commit {path}.", err)
        raise typer.Exit(FOUND)
    elif any(one.improvements for one in result.rules):
        say(
            f"To keep what got better from coming undone, run it again with --accept, and commit {path}.", err
        )


def _listed(rules: Path, pattern: str | None, engine: str | None) -> dict[str, object]:
    from examiner_cli.rule_files import read_rules

    if pattern is not None:
        raise InputError("Give --pattern or --rules, not both.")
    listed = read_rules(rules).items()
    return {
        "pattern": {title: one.pattern for title, one in listed},
        "engine": {title: one.engine or engine for title, one in listed},
    }


def _write(path: Path | None, report: str, has_text: bool = False) -> None:
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        if has_text:
            write_private(path, report)
        else:
            path.write_text(report, encoding="utf-8")


def _as_json(result: SuiteResult, place: Callable[[Any], dict[str, object]]) -> dict[str, object]:
    def change(one: Change) -> dict[str, object]:
        return {"check": one.check, "line": one.line, "what": one.what, **place(one.case)}

    rules = [
        {
            name: getattr(one, name)
            for name in ("rule", "passed", "guarded", "allowed", "notes", "matches", "matches_before")
        }
        | {name: list(map(change, getattr(one, name))) for name in ("regressions", "improvements")}
        | {"new": list(map(place, one.new))}
        for one in result.rules
    ]
    return {"passed": result.passed, "rules": rules}
