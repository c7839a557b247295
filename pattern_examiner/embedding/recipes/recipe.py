"""What every recipe and every fitted encoder offers."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.features import Features
from pattern_examiner.core.matches import Span
from pattern_examiner.core.progress import Progress, silent
from pattern_examiner.core.registry import Method
from pattern_examiner.embedding.seeds import check_seed
from pattern_examiner.embedding.storage import Stored, write_document
from pattern_examiner.embedding.word_training import WordTraining
from pattern_examiner.embedding.word_vectors import WordVectors

ENCODER_FILE = "encoder.json"
MEMORY_LIMIT = 6 * 10**9
"""Bytes that the features of one dataset may take."""
NO_WORDS = "The word vectors hold no words. Train others, with a lower min_count or on more text."
NO_CONTEXTS = (
    "The recipe knows no word beside any of the matches, so its model is empty. Use the recipe 'default', which also "
    "reads the match itself, or word vectors of the notes' language."
)
_NO_MATCHES = "There are no matches to embed. Give at least one."


class Encoder(Stored):
    """A fitted recipe. It holds all that it needs to embed later matches without training."""

    recipe: str
    """The name of the recipe that made it."""
    measures: dict[str, float] = {}  # noqa: RUF012
    """Figures from training, such as `validation_loss`."""

    def transform(self, matches: Sequence[Span], progress: Progress = silent) -> Features:
        """The features of any matches. Those it was fitted on get what `fit` gave them."""
        if not len(matches):
            raise InputError(_NO_MATCHES)
        return self._transform(matches, progress)

    @abstractmethod
    def _transform(self, matches: Sequence[Span], progress: Progress) -> Features: ...

    def save(self, folder: Path) -> None:
        """Write plain files into a folder, for `load_encoder`."""
        write_document(self, folder / ENCODER_FILE)


class Recipe(Method):
    """A way to turn matches into features."""

    encoder: ClassVar[type[Encoder]]

    @property
    def distance(self) -> str:
        """The name of the distance that suits the features."""
        return "angular"

    @property
    def offers_bags(self) -> bool:
        """Whether `Features.bags` is filled, as Word Mover's Distance needs."""
        return False

    def word_training(self) -> WordTraining | None:
        """How to train the word vectors that `fit` needs, if it needs any."""
        return None

    def check(self, match_count: int) -> None:
        """Raise `InputError`, before any work, if the recipe cannot embed this many matches here."""
        if match_count < 1:
            raise InputError(_NO_MATCHES)
        if training := self.word_training():
            training.trainer.check()
        if (size := match_count * self._bytes_per_match()) > MEMORY_LIMIT:
            raise InputError(
                f"The recipe {self.name!r} would need {size / 1e9:.1f} GB for {match_count:,} matches, "
                f"and the limit is {MEMORY_LIMIT / 1e9:.0f} GB. Choose fewer dimensions, use the recipe "
                "'tfidf' without a reduction, or examine a random sample of the matches."
            )

    @abstractmethod
    def _bytes_per_match(self) -> int:
        """About how much memory the features of one match take."""

    def check_words(self, words: WordVectors | None) -> None:
        """Raise `InputError` if these word vectors cannot serve the recipe."""
        if words is None and self.word_training():
            raise InputError(
                f"The recipe {self.name!r} needs word vectors. Train them first, or load a file."
            )
        if words is not None and not self.word_training():
            raise InputError(f"The recipe {self.name!r} uses no word vectors. Leave them out.")
        if words is not None and not words.words:
            raise InputError(NO_WORDS)

    def fit(
        self, matches: Sequence[Span], words: WordVectors | None, seed: int = 0, progress: Progress = silent
    ) -> tuple[Encoder, Features]:
        """Learn an encoder from the matches, and embed them with it."""
        check_seed(seed)
        self.check(len(matches))
        self.check_words(words)
        return self._fit(matches, words, seed, progress)

    @abstractmethod
    def _fit(
        self, matches: Sequence[Span], words: WordVectors | None, seed: int, progress: Progress
    ) -> tuple[Encoder, Features]: ...
