"""Hints: a machine's scores, which steer the draws."""

from typing import Annotated

import typer

from examiner_cli.hint_output import show_hints
from examiner_cli.names import HELP, resolve_either
from examiner_cli.options import Json
from examiner_cli.output import progress_bar, say, show_json
from examiner_cli.session import open_client
from pattern_examiner.client import Client
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.quoting import listing
from pattern_examiner.formats import field_name
from pattern_examiner.v1.hints_pb2 import DeleteHintRequest

Owner = Annotated[str, typer.Argument(metavar="NAME", help=f"{HELP} Or a study's name or title.")]


def add(
    name: Owner,
    fields: Annotated[
        list[str], typer.Argument(metavar="FIELD...", help="Fields of the matches with scores or guesses.")
    ],
) -> None:
    """Have fields of stored matches steer the draws. Reviewers no longer see them."""
    with open_client() as client:
        name = resolve_either(client, name)
        client.add_hints(_datasets(client, name), *fields)
        show_hints(client.list_hints(name))


def judge(
    name: Owner,
    limit: Annotated[
        int | None, typer.Option(min=1, help="The most calls for a rule. A model learns the rest from those.")
    ] = None,
    passages: Annotated[
        bool, typer.Option("--passages", help="Judge whether each passage holds a miss, and not the matches.")
    ] = False,
) -> None:
    """Send excerpts of the notes to the language model that an operator has set up. Its answers become a hint."""
    with open_client() as client:
        name = resolve_either(client, name)
        datasets = list(map(client.dataset, _datasets(client, name)))
        # A study may have a rule that found nothing.
        wanted = [one for one in datasets if passages or one.match_count] or datasets
        if unguided := [one.rule for one in wanted if not one.version.guideline]:
            raise InputError(f"A judge reads the guideline, and these rules have none: {listing(unguided)}.")
        for dataset in wanted:
            with progress_bar(f"Judging {dataset.rule}") as progress:
                client.judge(dataset.name, passages=passages, limit=limit, progress=progress)
        show_hints(client.list_hints(name))


def list_hints(name: Owner, as_json: Json = False) -> None:
    """Show how good each hint has proved, beside the figure that it would have given by itself."""
    with open_client() as client:
        found = client.list_hints(resolve_either(client, name))
    if as_json:
        show_json(found)
    else:
        show_hints(found) if found else say("There are no hints.")


def remove(
    name: Owner, title: Annotated[str, typer.Argument(metavar="HINT", help="A field, or a judge's model.")]
) -> None:
    """Stop using a hint. The draws that it steered still count."""
    with open_client() as client:
        found = client.list_hints(resolve_either(client, name))
        titles = sorted({one.title for one in found})
        if (wanted := title if title in titles else field_name(title)) not in titles:
            raise InputError(f"There is no hint {title!r}. There are: {listing(titles)}.")
        for one in found:
            if one.title == wanted:
                client.hints.DeleteHint(DeleteHintRequest(name=one.name))


def _datasets(client: Client, name: str) -> list[str]:
    return [one.dataset for one in client.study(name).rules] if name.startswith("studies/") else [name]
