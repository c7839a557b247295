"""A dataset's matches by the values of a metadata field."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_gateway.storage.tables import Dataset, Match
from pattern_examiner.errors import InputError
from pattern_examiner.features import Indices

MAX_VALUES = 1000


def field_groups(session: Session, dataset: Dataset, field: str) -> tuple[Sequence[str], Indices]:
    """The field's values in order, with "" for none, and the place of each match's value among them."""
    if field not in dataset.metadata_fields:
        raise InputError(
            f"The matches have no field {field[:100]!r}. They have: {', '.join(dataset.metadata_fields) or 'none'}."
        )
    rows = select(Match.fields).filter_by(dataset_id=dataset.id).order_by(Match.position)
    given = [fields.get(field, "").strip() for fields in session.scalars(rows)]
    places = {value: place for place, value in enumerate(sorted(set(given), key=_numbers_first))}
    if len(places) > MAX_VALUES:
        raise InputError(
            f"The field {field!r} has {len(places):,} values, and at most {MAX_VALUES:,} make subgroups. "
            "Use a coarser field, such as the year for a date."
        )
    return list(places), np.array([places[value] for value in given])


def _numbers_first(value: str) -> tuple[bool, float, str]:
    return not value, int(value) if value.isascii() and value.isdigit() and len(value) < 16 else np.inf, value
