"""Compiling the user's regex, within limits."""

from typing import TypeAlias

import regex

from pattern_examiner.core import limits
from pattern_examiner.core.errors import Code, InputError

Pattern: TypeAlias = regex.Pattern[str]
MATCHES_NOTHING = r"(?a)\A(?!)"
"""For a reader that wants only the notes."""
_PIECE = regex.compile(
    r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|\{\s*0*(?P<least>[0-9]+)\s*(?:,[0-9\s]*)?\}|.", regex.DOTALL
)
_PROPERTY = regex.compile(r"\\[pP]\{[^}]*\}|\\[pP]?.|\[\^?\]?(?:\\.|[^\]\\])*+\]", regex.DOTALL)


def compile_pattern(pattern: str, called: str = "The pattern", option: str = "pattern") -> Pattern:
    """The user's regex, or an `InputError` that says where it is wrong. `option` is the one that gave it."""

    def refusal(fault: str) -> InputError:
        return InputError(f"{called} {fault}", code=Code.BAD_PATTERN, option=option)

    if not isinstance(pattern, str):
        raise refusal("must be the regex's text, with flags written as (?i), and not a compiled one.")
    if not pattern:
        raise refusal(r"is empty. Give a regex, such as \d+/\d+.")
    if _unrolled_length(pattern) > limits.MAX_UNROLLED:
        raise refusal(
            f"has repeats that multiply to more than {limits.MAX_UNROLLED:,} steps. "
            "Use smaller counts, and fewer repeats inside repeats."
        )
    try:
        return regex.compile(pattern)
    # Beside its own error, the package lets these out for clashing flags, huge counts and deep nesting.
    except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
        raise refusal(
            f"'{pattern}' is not a valid regex: {error}. "
            r"To match one of ( ) [ ] { } + * ? \ itself, put a backslash before it."
        ) from None


def in_ascii(pattern: Pattern) -> Pattern | None:
    r"""The regex as Java and RE2 run it: \d, \s, \w and \b know only ASCII. None if it says which it wants."""
    # Those engines too take \p{...} in Unicode.
    kept = _PROPERTY.sub(
        lambda piece: f"(?u:{piece[0]})" if "\\p" in piece[0].lower() else piece[0], pattern.pattern
    )
    try:
        return None if pattern.flags & regex.ASCII else regex.compile(kept, regex.ASCII)
    except (regex.error, ValueError):
        return None


def _unrolled_length(pattern: str) -> int:
    """About how long the compiled regex will be. Compiling has no timeout, so this is asked first."""
    groups, last = [0], 0
    for piece in _PIECE.finditer(pattern):
        if piece[0] == "(":
            groups.append(0)
        elif piece[0] == "+" or piece["least"]:
            groups[-1] += last * int(piece["least"][:12] if piece["least"] else 1)
        elif not piece[0].isspace():
            last = groups.pop() if piece[0] == ")" and len(groups) > 1 else 1
            groups[-1] = min(groups[-1] + last, 2 * limits.MAX_UNROLLED)
    return sum(groups)
