"""Checks a script's commands against the real programs' parsers, without running any."""

import re
import shlex
import subprocess
from functools import cache

import typer.main

from examiner_cli.main import build_app
from tests.needs import need

_HAS_HELP = {("kubectl",): "kubectl", ("docker", "compose"): "docker-compose"}


def commands_in(script):
    """Each simple command, as its words."""
    for line in script.replace("\\\n", " ").splitlines():
        lexer, words = shlex.shlex(line, posix=True, punctuation_chars=True), []
        lexer.whitespace_split = True
        for word in [*lexer, ";"]:
            if word and not word.strip(lexer.punctuation_chars):
                if words:
                    yield words
                words = []
            elif words or word != "do":
                words.append(word)


def check_commands(script):
    subprocess.run(["bash", "-n", "-c", script], check=True)
    for words in commands_in(script):
        for start, program in _HAS_HELP.items():
            if tuple(words[: len(start)]) == start:
                own = words[len(start) : words.index("--") if "--" in words else None]
                _check_by_help(program, own)
        # It may be the command that `kubectl exec` or `docker compose exec` runs.
        if "pattern-examiner" in (words if "exec" in words else words[:1]):
            check_own_command(words[words.index("pattern-examiner") + 1 :])


def _check_by_help(program, words):
    """These read every option before they print their help, and call no server for it."""
    subcommand = words[0]
    words = words[:1] if subcommand == "exec" else words  # it would pass the rest on, and --help with it
    done = subprocess.run([need(program), *words, "--help"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert re.search(rf"Usage:\s+(docker compose|kubectl) {subcommand}\b", done.stdout), done.stdout


def check_own_command(words):
    """Raises for a command or an option that `pattern-examiner` lacks."""
    command, words = _app(), list(words)
    while hasattr(command, "commands") and words and not words[0].startswith("-"):
        assert words[0] in command.commands, f"There is no command {words[0]!r}."
        command = command.commands[words.pop(0)]
    options = {name for one in command.params for name in (*one.opts, *one.secondary_opts)} | {"--help"}
    unknown = {word.partition("=")[0] for word in words if word.startswith("--")} - options
    assert not unknown, f"{command.name} has no option {unknown}."


@cache
def _app():
    return typer.main.get_command(build_app())
