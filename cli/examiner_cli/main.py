"""The `pattern-examiner` command."""

import signal
import sys
from collections.abc import Collection
from typing import Annotated

import typer

from examiner_cli.catalogue import IN_LIGHT, NAMES, OFFLINE, PANELS, Subcommands, load
from examiner_cli.output import say
from examiner_cli.problems import as_a_command
from pattern_examiner.core.installs import FULL, LIGHT, is_light, needs_full


def _group(about: str) -> typer.Typer:
    # A traceback's local variables would hold notes.
    return typer.Typer(help=about, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(version(LIGHT if is_light() else FULL))
        raise typer.Exit


def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def build_app(names: Collection[str] = NAMES) -> typer.Typer:
    """The command line with these commands."""
    from examiner_cli.flags import with_groups

    app = _group("How precise is an extraction rule, how much does it miss, and where does it fail?")
    more = f"This is {LIGHT}. The full distribution has the page, the servers and every other command."
    app.callback(epilog=more if is_light() else None)(_options)
    for panel, commands in PANELS.items():
        for name, command in commands.items():
            if name not in names:
                continue
            if isinstance(command, Subcommands):
                group = _group(command.about)
                for subcommand, function in command.functions.items():
                    group.command(subcommand)(with_groups(load(function)))
                app.add_typer(group, name=name, rich_help_panel=panel)
            else:
                app.command(name, rich_help_panel=panel)(with_groups(load(command)))
    return app


def _run(name: str) -> None:
    installed = IN_LIGHT if is_light() else NAMES
    if name in NAMES - installed:
        raise needs_full(f"The command `{name}`")
    if name in OFFLINE or is_light():
        # Unwind as on Ctrl-C, so that no temporary file stays behind.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    else:
        from examiner_cli.processes import stop_on_sigterm

        stop_on_sigterm()
    build_app([name] if name in NAMES else installed)(prog_name="pattern-examiner")


def main() -> None:
    with as_a_command():
        _run(sys.argv[1] if sys.argv[1:] else "")
