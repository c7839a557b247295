"""A dataset with its version, rule and corpus in one query, where a reviewer waits."""

from functools import cache
from typing import Any

from sqlalchemy.orm import Session, joinedload

from examiner_gateway.datasets.tables import Dataset, Version


def load_dataset(session: Session, dataset_id: str) -> Dataset:
    return session.get_one(Dataset, dataset_id, options=joined())


@cache
def joined() -> tuple[Any, ...]:
    """The default is four queries, since one that locks the dataset must not lock what it joins."""
    version = joinedload(Dataset.version, innerjoin=True).joinedload(Version.rule, innerjoin=True)
    return version, joinedload(Dataset.corpus, innerjoin=True)
