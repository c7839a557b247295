"""The TOML file in which a user lists rules."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from pattern_examiner.core.errors import InputError
from pattern_examiner.patterns.engines import Engine

_EXAMPLE = """["Blood pressure"] on one line, and pattern = '\\d+/\\d+' on the next"""


class ListedRule(BaseModel):
    """Only a study reads what follows `engine`."""

    model_config = ConfigDict(extra="forbid")

    pattern: str = ""
    guideline: str = ""
    engine: Engine | None = None
    bar: float | None = None
    width: float | None = None
    goal_figure: str = ""
    attributes: list[str] = []


def read_rules(path: Path, *, needs_patterns: bool = True) -> dict[str, ListedRule]:
    """Unless it `needs_patterns`, its rules may all be without one."""
    try:
        rules = TypeAdapter(dict[str, ListedRule]).validate_python(tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        fault = error.errors()[0]
        where = ", ".join(map(str, fault["loc"]))
        raise InputError(f"{path}, {where}: {fault['msg']}. Write a rule as {_EXAMPLE}.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}. Write a rule as {_EXAMPLE}.") from None
    if not rules:
        raise InputError(f"{path} has no rule. Write one as {_EXAMPLE}.")
    needs_patterns |= any(rule.pattern for rule in rules.values())
    for title, rule in rules.items():
        if needs_patterns and not rule.pattern:
            raise InputError(f"{path}, {title}, pattern: Field required. Write a rule as {_EXAMPLE}.")
        if "\b" in rule.pattern:
            raise InputError(
                rf"{path}, {title}: in double quotes, TOML reads \b as a backspace. Put the pattern in single quotes."
            )
    return rules
