"""A frozen way to score new matches, and its files."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.features import Features
from pattern_examiner.core.matches import Match, Span
from pattern_examiner.core.private_files import private_folder
from pattern_examiner.core.progress import Progress, silent
from pattern_examiner.embedding import Encoder, load_encoder
from pattern_examiner.embedding.axes import row_blocks
from pattern_examiner.embedding.storage import Stored, read_document, write_document
from pattern_examiner.estimation.arrays import Floats
from pattern_examiner.filtering.scorers import DecisionScorer, ModelScorer

FILTER_FILE = "filter.json"
DEFAULT_THRESHOLD = 0.5
_MATCHES_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False)
class Filter:
    """Keeps the matches whose score is at least `threshold`. It learns nothing more once it is made."""

    encoder: Encoder
    scorer: ModelScorer | DecisionScorer
    threshold: float = DEFAULT_THRESHOLD

    def __post_init__(self) -> None:
        check_threshold(self.threshold)

    def score(self, matches: Sequence[Span], progress: Progress = silent) -> Floats:
        """P(OK) of any matches, as a guess. Shape (len(matches),)."""
        scores = np.empty(len(matches))
        for some in row_blocks(len(matches), _MATCHES_AT_ONCE):
            progress(some.start / len(matches), "Scoring matches")
            scores[some] = self.scorer(self.encoder.transform(matches[some]))
        return scores

    def score_features(self, features: Features) -> Floats:
        """The same, for matches that this filter's encoder has embedded already."""
        check_encoder(self.encoder, features)
        return self.scorer(features)

    def keeps(self, matches: Sequence[Span]) -> NDArray[np.bool_]:
        """Whether each match passes. Shape (len(matches),)."""
        return self.score(matches) >= self.threshold

    def with_threshold(self, threshold: float) -> Self:
        """The same filter, cutting at another score."""
        return replace(self, threshold=threshold)

    def save(self, folder: Path) -> None:
        """Write plain files for `load_filter`. They hold words of the notes, so guard them as the notes."""
        private_folder(folder)
        self.encoder.save(folder)
        write_document(_Document(scorer=self.scorer, threshold=self.threshold), folder / FILTER_FILE)


class _Document(Stored):
    scorer: ModelScorer | DecisionScorer = Field(discriminator="kind")
    threshold: float


def load_filter(folder: str | Path) -> Filter:
    """Open what `Filter.save` wrote, or the zip that the page and `models export` give, as it is."""
    folder = Path(folder)
    if not folder.exists():
        raise InputError(f"{folder}: there is no such file or folder. Give a filter's zip, or its folder.")
    if folder.is_dir():
        return _load_folder(folder)
    # The files hold words of the notes. Only this user can enter the folder, and it goes once they are read.
    with TemporaryDirectory() as unpacked:
        try:
            with ZipFile(folder) as archive:
                if FILTER_FILE not in archive.namelist():
                    raise InputError(f"{folder}: there is no {FILTER_FILE} in it. Give a filter's zip.")
                archive.extractall(unpacked)
        except (BadZipFile, EOFError, zlib.error):
            raise InputError(f"{folder}: this is no zip, or it is damaged. Download it again.") from None
        return _load_folder(Path(unpacked))


def _load_folder(folder: Path) -> Filter:
    path = folder / FILTER_FILE
    stored = _Document.model_validate(read_document(path), context=path)
    return Filter(load_encoder(folder), stored.scorer, stored.threshold)


def check_threshold(threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise InputError(f"threshold must be from 0 to 1, such as 0.5; got {threshold}.")


def check_encoder(encoder: Encoder, features: Features) -> None:
    """Refuse features whose widths show that another encoder made them."""
    made, given = (
        {name: table.shape[1] for name, table in {**one.views, "vectors": one.vectors}.items()}
        for one in (encoder.transform([Match("", "", "a b c", 2, 3)]), features)
    )
    if made != given:
        raise InputError(
            f"The features have the widths {given}, but the encoder makes {made}. "
            "Pass features that came from this encoder."
        )
