"""Who has which matches in hand."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from sqlalchemy import delete, or_, select
from sqlalchemy.orm import Session

from examiner_gateway.storage.database import insert_new
from examiner_gateway.storage.tables import Hold
from pattern_examiner.errors import InputError

Key: TypeAlias = tuple[str, int]
"""A dataset's id, and a match's index in it."""

MAX_HAND = 500
SHEET_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Hand:
    """What a reviewer asks for."""

    reviewer: str
    count: int
    seconds: float
    sheet: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MAX_HAND:
            raise InputError(f"count must be between 1 and {MAX_HAND}, got {self.count}.")

    @property
    def rounds(self) -> int:
        """The most to draw for it. Near the end most draws hit matches that are out, and a short hand beats a wait."""
        return self.count // 5 + 3

    def take(self, session: Session, dataset_ids: Sequence[str], wanted: Sequence[Key]) -> list[Key]:
        """Hold the reviewer's own matches anew, and then the first free ones. The caller has locked the datasets."""
        now, here = time.time(), Hold.dataset_id.in_(dataset_ids)
        own_holds, holds = (
            (Hold.reviewer == self.reviewer) & (Hold.sheet == self.sheet),
            select(Hold.dataset_id, Hold.position).where(here),
        )
        own = set(map(tuple, session.execute(holds.where(own_holds))))
        session.execute(delete(Hold).where(here, or_(own_holds, Hold.until < now)))
        taken = set(map(tuple, session.execute(holds)))
        keys = sorted((key for key in wanted if key not in taken), key=lambda key: key not in own)[
            : self.count
        ]
        self.keep(session, keys)
        return keys

    def keep(self, session: Session, keys: Sequence[Key]) -> None:
        """Hold those of the matches that are free."""
        held = {"reviewer": self.reviewer, "sheet": self.sheet, "until": time.time() + self.seconds}
        insert_new(
            session,
            Hold,
            [held | {"dataset_id": dataset_id, "position": index} for dataset_id, index in keys],
        )
