"""A reader's errors and warnings quote notes and name them. A CI run's log must not."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pattern_examiner.core.errors import Code, InputError, InputWarning
from pattern_examiner.core.wording import advice

_may_quote = ContextVar("may_quote", default=True)
_MORE = advice(" Its message may quote a note: <show_text> shows it.")


@contextmanager
def quoting(allowed: bool) -> Iterator[None]:
    """Says for a block whether what `reading` raises and warns of may hold text."""
    token = _may_quote.set(allowed)
    try:
        yield
    finally:
        _may_quote.reset(token)


@contextmanager
def reading() -> Iterator[None]:
    """Around all work on notes. A file's name may be a note's id, so that goes too."""
    if _may_quote.get():
        yield
        return
    with warnings.catch_warnings(record=True) as doubts:
        warnings.simplefilter("always", InputWarning)
        try:
            yield
        except InputError as error:
            if error.code == Code.BAD_OPTION and not (error.file or error.place):
                raise
            where = f", at {error.place}" if error.place else ""
            raise InputError(
                f"The input gave the error {error.code}{where}." + _MORE, code=error.code
            ) from None
    if any(issubclass(one.category, InputWarning) for one in doubts):
        warnings.warn(("The input gave a warning." + _MORE).worded(), InputWarning, stacklevel=2)
