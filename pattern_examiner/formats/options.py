"""The choices that an ambiguous file leaves to the user."""

import io
from collections.abc import Mapping
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from pattern_examiner.errors import InputError
from pattern_examiner.registry import explain


class ReadOptions(BaseModel):
    """How to read a file. Each field is a flag of the CLI: `text_column` is `--text-column`."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    encoding: str = "utf-8-sig"
    """The text's encoding, such as cp1252 or utf-16. The default is UTF-8, with or without a BOM."""
    format: str | None = None
    """The name of the format, when the file's extension does not tell it."""
    text_column: str | None = None
    """The column that holds the notes, when it is not called text."""
    separator: str | None = None
    """The character between a table's cells, or the word tab. By default the header shows it."""
    quoting: Literal["double", "none"] = "double"
    """Whether a table wraps cells in double quotes, as spreadsheets do, or treats them as text (none)."""

    @classmethod
    def parse(cls, options: Mapping[str, object]) -> Self:
        """Options from their names and values. Raises `InputError` for a bad one."""
        try:
            return cls.model_validate(options)
        except ValidationError as error:
            raise InputError(explain(error, cls)) from None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except (LookupError, ValueError):
            raise InputError(
                f"--encoding: there is no encoding {encoding!r}. Usual ones are utf-8, utf-16 and cp1252."
            ) from None
        return encoding

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str | None) -> str | None:
        if separator in ("tab", r"\t"):
            return "\t"
        if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
            raise InputError(
                f"--separator takes one character, such as ';', or the word tab. Got {separator!r}."
            )
        return separator
