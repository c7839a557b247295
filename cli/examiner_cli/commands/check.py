"""The nightly check."""

from typing import Annotated

import typer

from examiner_cli.inputs import show_warnings
from examiner_cli.options import InputPath, Json, Pattern
from examiner_cli.output import FOUND, in_context, progress_bar, say, show_json, show_table
from examiner_cli.session import open_client
from pattern_examiner.formats import ReadOptions, read_records
from pattern_examiner.v1.checks_pb2 import Check


def check(
    path: InputPath,
    reading: ReadOptions,
    rule: Annotated[str, typer.Option(help="The title of the audited rule.")],
    pattern: Pattern = None,
    tag: Annotated[
        str, typer.Option(help="The rule's version where it is kept, if it may have changed.")
    ] = "",
    version: Annotated[
        int | None, typer.Option(min=1, help="The number of the version that ran, if the rule has several.")
    ] = None,
    title: Annotated[str, typer.Option(help="The batch's title; by default today's date.")] = "",
    as_json: Json = False,
) -> None:
    """Compare a new batch of matches with the audited ones. Exit code 0: nothing new found. 3: audit again."""
    records = read_records(path, pattern, **reading.model_dump())
    with open_client() as client, progress_bar("Checking") as progress:
        found = client.check(
            records, rule, title=title, pattern=pattern or "", tag=tag, version=version, progress=progress
        )
    show_warnings(records.findings)
    show_json(found) if as_json else _show(found)
    if found.audit_again:
        raise typer.Exit(FOUND)


def _show(found: Check) -> None:
    say("Audit again." if found.audit_again else "Nothing new found.")
    for sentence in (*found.reasons, *found.caveats):
        say(sentence)
    signals = (
        ("matches per document", found.match_rate, ".3g"),
        ("shift between clusters", found.cluster_shift, ".1%"),
        ("contexts unlike any seen", found.novelty, ".1%"),
    )
    rows = [
        (name, format(one.audited, style), format(one.new, style), "changed" * one.alarm)
        for name, one, style in signals
    ]
    show_table(("", "expected", "this batch", ""), rows)
    if found.novelty.alarm:
        show_table(("unlike any seen",), [(in_context(one.context),) for one in found.examples])
    say(
        f"This says nothing of the batch's precision. It is stored as {found.dataset}, where an audit can measure that."
    )
