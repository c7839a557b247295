"""Errors and warnings in the command line's terms."""

import os
import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from examiner_cli.output import BAD_INPUT, FAILED, err, say
from pattern_examiner.core.errors import Code, InputError, InputWarning
from pattern_examiner.core.garbage import collect_less_often
from pattern_examiner.core.installs import NotInstalledError
from pattern_examiner.core.wording import Option, options_worded

_ADVICE: dict[str, str] = {
    Code.PATTERN_FINDS_NOTHING: "Put the regex in single quotes, so that the shell keeps its backslashes.",
    Code.NO_SUCH_RULE: "`pattern-examiner rules` lists them.",
}
"""What helps only someone who types commands."""


def as_flag(option: Option) -> str:
    flag = "--" + option.name.replace("_", "-")
    return f"{flag} {shlex.quote(option.value)}" if option.value else flag


@contextmanager
def in_terms_of_flags() -> Iterator[None]:
    """Messages name options as flags, and a warning about the input is shown without Python's file and line."""
    with options_worded(as_flag), warnings.catch_warnings():
        show_other = warnings.showwarning

        def show(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
            if issubclass(category, InputWarning):
                say(f"Warning: {message}", err)
            else:
                show_other(message, category, *where, **more)

        warnings.showwarning = show
        yield


def show_error(error: Exception) -> None:
    more = _ADVICE.get(error.code, "") if isinstance(error, InputError) else ""
    say(f"Error: {error} {more}".rstrip(), err)


@contextmanager
def as_a_command() -> Iterator[None]:
    """Surrounds all that a process does. An error is shown, and ends it with its status."""
    collect_less_often()
    # Before the first model is defined: pydantic would open every installed package to look for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    with in_terms_of_flags():
        try:
            yield
        except InputError as error:
            show_error(error)
            sys.exit(BAD_INPUT)
        except NotInstalledError as error:
            show_error(error)
            sys.exit(FAILED)
        except OSError as error:
            say(f"Error: {error.filename or 'The system'}: {error.strerror}.", err)
            sys.exit(FAILED)
        except Exception as error:
            from pattern_examiner.client import OperationError, ServiceError  # the client loads gRPC

            if not isinstance(error, OperationError | ServiceError):
                raise
            show_error(error)
            sys.exit(FAILED)
