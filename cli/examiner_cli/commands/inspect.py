"""A look at an input, which stores nothing."""

from typing import Any

from examiner_cli.flags import InputPath, Json, Pattern
from examiner_cli.inputs import InputOptions, show_warnings
from examiner_cli.output import context_of, in_context, placed, progress_bar, say, show_json, show_table
from pattern_examiner.core.matches import Match
from pattern_examiner.formats import Preview, preview


def inspect(path: InputPath, reading: InputOptions, pattern: Pattern = None, as_json: Json = False) -> None:
    """Show what would be imported. With --json, list every match."""
    with progress_bar("Reading") as progress:
        records = reading.read(path, pattern, progress)
        found = [_describe(one) for one in records if isinstance(one, Match)] if as_json else preview(records)
    if isinstance(found, Preview):
        if found.problem:
            raise found.problem
        _show(found)
    else:
        show_json(found)
    show_warnings(records.findings)


def _show(found: Preview) -> None:
    findings = found.findings
    say(f"Matches: {findings.matches:,}. Documents: {findings.documents:,}. Format: {findings.format}.")
    for choice in findings.choices:
        if len(choice.counts) > 1:
            say(f"{choice.option.title()}s: {choice.listed()}.")
    say(f"Metadata fields: {', '.join(findings.fields) or 'none'}.")
    if findings.answers:
        say(f"Answers to import as labels: {findings.answers:,}.")
    rows = [
        (
            match.id,
            in_context(context_of(match)),
            ", ".join(f"{name}: {value}" for name, value in match.extracted.items()),
        )
        for match in found.matches
    ]
    show_table(("id", "match", "extracted"), rows)


def _describe(match: Match) -> dict[str, Any]:
    return {
        "id": match.id,
        **placed(match),
        "extracted": dict(match.extracted),
        "metadata": dict(match.metadata),
    }
