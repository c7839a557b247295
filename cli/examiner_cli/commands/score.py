"""Scoring a rule against gold annotations, with no server."""

import math
import shlex
from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from examiner_cli.inputs import InputOptions, show_warnings
from examiner_cli.options import InputPath, Json, Pattern, Seed
from examiner_cli.output import context_of, in_context, placed, say, show_json, show_table, with_ends
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.wording import options_worded
from pattern_examiner.formats.io.choices import ALL

if TYPE_CHECKING:
    from pattern_examiner.gold import Scores
    from pattern_examiner.gold.pairing import Side

_KINDS = {
    "missed": "Missed",
    "false": "Matched, and not in the gold",
    "boundary": "Matched, with other boundaries",
}

GoldLabel = Annotated[str | None, typer.Option(help="The gold's label, if it differs from --label.")]
GoldOption = Annotated[
    list[str] | None,
    typer.Option(help="An option for reading the gold, such as layer=annotations. Repeatable."),
]
OtherNotes = Annotated[
    Literal["unread", "empty"] | None,
    typer.Option(help="Whether the notes that the gold lacks were not annotated, or have no mention."),
]


def score(
    path: InputPath,
    reading: InputOptions,
    gold: Annotated[Path, typer.Option(help="The gold annotations, in any format that INPUT may have.")],
    pattern: Pattern = None,
    gold_label: GoldLabel = None,
    gold_option: GoldOption = None,
    other_notes: OtherNotes = None,
    errors: Annotated[
        int, typer.Option(min=0, help="How many errors of each kind to show. JSON has all.")
    ] = 10,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Give precision, recall and F1 against gold annotations, and list the errors. It stores nothing."""
    from pattern_examiner import gold as scoring

    records = reading.model_copy(update={"label": None if pattern else ALL}).read(path, pattern)
    annotated = read_gold(gold, gold_option or [], reading.encoding)
    scores = scoring.score(
        records, annotated, label=reading.label, gold_label=gold_label, other_notes=other_notes, seed=seed
    )
    show_warnings(records.findings)
    if as_json:
        listed = [{"kind": one.kind, "label": one.label, **placed(one.span)} for one in scores.mistakes]
        labels = {name: _as_json(one) for name, one in scores.labels.items()}
        show_json({**_as_json(scores), "labels": labels, "errors": listed})
    else:
        _show(scores, errors)


def read_gold(path: Path, options: list[str], encoding: str) -> "Side":
    """Its errors and warnings name --gold-option, since the plain flags are the input's."""
    from pattern_examiner.gold.pairing import Side

    given = {name.replace("-", "_"): value for name, _, value in (one.partition("=") for one in options)}
    with options_worded(lambda option: f"--gold-option {shlex.quote(f'{option.name}={option.value}')}"):
        try:
            records = InputOptions.parse({"encoding": encoding, **given, "label": ALL}).read(path, None)
            side = Side(records)
        except InputError as error:
            raise InputError(str(error), code=error.code) from None
        show_warnings(records.findings)
    return side


def _show(scores: "Scores", most: int) -> None:
    parts = [*scores.labels.items()] + [("all", scores)] * (len(scores.labels) > 1)
    rows = [
        (name, f"{one.matches:,}", f"{one.mentions:,}", by, *(with_ends(*ends) for ends in astuple(it)))
        for name, one in parts
        for by, it in (("overlap", one.overlap), ("exact span", one.exact))
    ]
    show_table(("label", "matches", "in gold", "by", "precision", "recall", "F1"), rows)
    units = "them" if scores.units == scores.notes else f"their {scores.units:,} patients"
    say(f"On {scores.notes:,} notes. The 95% intervals come from resampling {units}.")
    for kind, title in _KINDS.items():
        if most and (wrong := [one for one in scores.mistakes if one.kind == kind]):
            say(f"\n{title}: {len(wrong):,}")
            shown = [
                (one.span.document_id, one.label, in_context(context_of(one.span))) for one in wrong[:most]
            ]
            show_table(("note", "label", "in context"), shown)


def _as_json(scores: "Scores") -> dict[str, Any]:
    def without_nan(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        return {name: None if isinstance(one, float) and math.isnan(one) else one for name, one in fields}

    figures = {by: asdict(getattr(scores, by), dict_factory=without_nan) for by in ("overlap", "exact")}
    return figures | {name: getattr(scores, name) for name in ("matches", "mentions", "notes", "units")}
