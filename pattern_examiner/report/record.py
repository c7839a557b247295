"""The base of everything that a report stores."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Immutable and strict. Its errors leave out the faulty value, which may be a note's text."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, hide_input_in_errors=True)
