"""What a `Study` holds of each rule, and all that it saves."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pattern_examiner.embedding import WordVectors
from pattern_examiner.embedding.storage import Stored, read_document, write_document
from pattern_examiner.recall import Passages, Preparation
from pattern_examiner.recall.marks import Offsets
from pattern_examiner.saving import ArrayPart, FeaturesPart, NotesPart, Part
from pattern_examiner.study.draws import StudyRound
from pattern_examiner.study.models import WordIndex, WordRates
from pattern_examiner.study.plan import Plan, Prices

_KINDS: dict[str, type[Stored]] = {
    "passages": Passages,
    "preparation": Preparation,
    "index": WordIndex,
    "rates": WordRates,
    "words": WordVectors,
}


def _write(stored: Stored, folder: Path) -> None:
    [name] = (name for name, kind in _KINDS.items() if isinstance(stored, kind))
    write_document(stored, folder / f"{name}.json")


def _read(folder: Path) -> Stored:
    [path] = folder.glob("[!.]*.json")
    return _KINDS[path.stem].model_validate(read_document(path), context=path)


_STORED = Part(_write, _read)


@dataclass(eq=False)
class RuleState:
    notes: ArrayPart
    """The note of each match."""
    yes_or_no: dict[str, bool]
    """By attribute."""
    features: FeaturesPart | None
    match_rounds: list[StudyRound] = field(default_factory=list)
    passage_rounds: list[StudyRound] = field(default_factory=list)
    labels: dict[int, bool | None] = field(default_factory=dict)
    counts: dict[int, int] = field(default_factory=dict)
    marks: dict[int, tuple[Offsets, ...]] = field(default_factory=dict)
    cells: dict[int, dict[str, str]] = field(default_factory=dict)
    opened: dict[str, list[int]] = field(default_factory=dict)
    model: Annotated[Preparation | WordRates, _STORED] | None = None
    ok: ArrayPart | None = None
    expected: ArrayPart | None = None
    order: ArrayPart | None = None
    next_fit: float = 0.0
    hints: dict[str, ArrayPart] = field(default_factory=dict)
    passage_hints: dict[str, ArrayPart] = field(default_factory=dict)

    def withdraw(self, match: int | None, passage: int | None) -> None:
        """Take back the answer for either."""
        if match is not None:
            del self.labels[match], self.cells[match]
        if passage is not None:
            del self.marks[passage], self.counts[passage]


@dataclass(frozen=True, eq=False)
class StoredStudy:
    notes: NotesPart
    seed: int
    plan: Plan
    prices: Prices
    passages: Annotated[Passages, _STORED]
    patients: ArrayPart
    words: Annotated[WordVectors, _STORED] | None
    index: Annotated[WordIndex, _STORED] | None
    rules: dict[str, RuleState]
    seconds: list[tuple[str, int, float | None]]
    """The sample, the unit and the time of each answer."""
    last: str | None
    reading: tuple[str, ...]
    passage_rounds: int
