"""Flags that need no gateway, and how a model's fields become flags."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import BaseModel, ValidationError

from pattern_examiner.core.registry import option_error

InputPath = Annotated[
    Path,
    typer.Argument(
        metavar="INPUT",
        help="A table of matches, or what an NLP or annotation tool saved; or, with --pattern, notes. "
        "Or a .sql file that selects either.",
    ),
]
Pattern = Annotated[str | None, typer.Option(help="The regex that finds the matches in notes.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Fixes the random choices.")]


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Turn each of a command's parameters that is a model into one flag for each of the model's fields."""
    own = inspect.signature(command).parameters.values()
    groups = {
        p.name: p.annotation
        for p in own
        if inspect.isclass(p.annotation) and issubclass(p.annotation, BaseModel)
    }
    flags = [
        inspect.Parameter(
            field.alias or name,
            inspect.Parameter.KEYWORD_ONLY,
            default=field.default,
            annotation=Annotated[
                field.annotation, typer.Option(help=field.description, rich_help_panel=panel.title())
            ],
        )
        for panel, group in groups.items()
        for name, field in group.model_fields.items()
    ]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            try:
                own = (field.alias or key for key, field in group.model_fields.items())
                given[name] = group(**{flag: given.pop(flag) for flag in own})
            except ValidationError as error:
                raise option_error(error, group) from None
        command(**given)

    parameters = [p for p in own if p.name not in groups] + flags
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    return run
