"""The base of everything that a report stores."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

Time = Annotated[
    datetime, AfterValidator(lambda time: time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC))
]
"""In UTC, which a time without a zone is taken to be."""


class Record(BaseModel):
    """Immutable and strict. Its errors leave out the faulty value, which may be a note's text."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, hide_input_in_errors=True)
