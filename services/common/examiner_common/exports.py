"""What an export adds to a dataset's matches. For a large dataset, it travels to the shards' jobs as an artifact."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import isnan
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from pydantic import BaseModel

from pattern_examiner.core.features import Indices
from pattern_examiner.core.private_files import save_array, write_private
from pattern_examiner.estimation.arrays import Floats
from pattern_examiner.export import Comment, ExportRow
from pattern_examiner.v1.uploads_pb2 import MatchRecord

PART_FILE = "part"


class Answer(NamedTuple):
    said: str = ""
    reason: str = ""
    reviewer: str = ""


class Wording(BaseModel):
    """The texts, the first two by the match's index."""

    answers: dict[int, Answer]
    comments: dict[int, list[Comment]]
    cluster_names: list[str]
    metadata_fields: list[str]
    reach: int
    """How many characters of its note stand on each side of a match."""


@dataclass(frozen=True, eq=False)
class Annotations:
    wording: Wording
    clusters: Indices
    """Of each match. Empty without a clustering."""
    scores: Floats
    """Likewise without a model. NaN for a match that has none."""

    def rows(self, matches: Iterable[tuple[MatchRecord, str]], first: int = 0) -> Iterator[ExportRow]:
        """For a run of the matches, each with its note."""
        wording, unanswered = self.wording, Answer()
        for index, (match, text) in enumerate(matches, first):
            said, reason, reviewer = wording.answers.get(index, unanswered)
            cluster = int(self.clusters[index]) if len(self.clusters) else None
            score = float(self.scores[index]) if len(self.scores) else np.nan
            yield ExportRow(
                id=match.id,
                document_id=match.document_id,
                start=match.start,
                end=match.end,
                left=text[max(0, match.start - wording.reach) : match.start],
                match=text[match.start : match.end],
                right=text[match.end : match.end + wording.reach],
                extracted=match.extracted,
                metadata=match.metadata,
                cluster=cluster,
                cluster_name="" if cluster is None else wording.cluster_names[cluster],
                label=said,
                reason=reason,
                score=None if isnan(score) else round(score, 4),
                reviewer=reviewer,
                comments=wording.comments.get(index, ()),
            )

    def save(self, folder: Path) -> None:
        write_private(folder / "wording.json", self.wording.model_dump_json())
        save_array(folder / "clusters.npy", self.clusters)
        save_array(folder / "scores.npy", self.scores)

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = (np.load(folder / f"{name}.npy", mmap_mode="r") for name in ("clusters", "scores"))
        return cls(
            Wording.model_validate_json((folder / "wording.json").read_bytes()), *map(np.asarray, arrays)
        )
