"""From texts to word vectors."""

from collections.abc import Iterable, Iterator
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict

from pattern_examiner.embedding.languages import Language, resolve_language
from pattern_examiner.embedding.seeds import check_seed
from pattern_examiner.embedding.sentences import Sentences
from pattern_examiner.embedding.trainers import WORD_TRAINERS, SkipGram, WordTrainer
from pattern_examiner.embedding.word_vectors import WordVectors
from pattern_examiner.errors import InputError
from pattern_examiner.matches import Span
from pattern_examiner.progress import Progress, silent


class WordTraining(BaseModel):
    """All that word vectors depend on, but for the text and the seed. Equal trainings can share a model."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    trainer: Annotated[WordTrainer, WORD_TRAINERS] = SkipGram()
    """How the vectors are learnt."""
    language: Language = "none"
    """Train on the lemmas of this language: a code such as en or et, auto, or none for words as written."""

    def train(self, texts: Iterable[str], seed: int = 0, progress: Progress = silent) -> WordVectors:
        """Read `texts` several times over, one at a time. Text without words gives an empty vocabulary."""
        if isinstance(texts, Iterator | str):
            raise InputError("Training reads the texts several times. Give a list, or another re-iterable.")
        check_seed(seed)
        self.trainer.check()
        progress(0, "Counting words")
        language = resolve_language(self.language, texts)
        sentences = Sentences(texts, language)
        every, tokens = sentences.count()
        frequent = every.most_common(self.trainer.max_words)
        counts = {word: count for word, count in frequent if count >= self.trainer.min_count}
        if counts:
            vectors = self.trainer.train(sentences, counts, tokens, seed, progress)
        else:
            vectors = np.zeros((0, self.trainer.dimensions), dtype=np.float32)
        return WordVectors(words=list(counts), vectors=vectors, language=language)


def training_texts(matches: Iterable[Span]) -> list[str]:
    """The distinct texts of the matches, in their order."""
    return list(dict.fromkeys(match.text for match in matches))
