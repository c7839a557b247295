"""The default recipe: lexical and semantic views of the match and its context."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

import numpy as np
from scipy import sparse

from pattern_examiner.core.features import Dense, Features, Indices
from pattern_examiner.core.matches import Span
from pattern_examiner.core.progress import Progress, part, silent
from pattern_examiner.embedding.axes import Axes, row_blocks, unit_rows
from pattern_examiner.embedding.lexical import LexicalViews
from pattern_examiner.embedding.lexical_fit import LexicalFit, joined_terms
from pattern_examiner.embedding.recipes.recipe import Encoder, Recipe
from pattern_examiner.embedding.semantic import SemanticViews, semantic_width
from pattern_examiner.embedding.surroundings import Surroundings, read_surroundings
from pattern_examiner.embedding.trainers import WORD_TRAINERS, SkipGram, WordTrainer
from pattern_examiner.embedding.word_training import WordTraining
from pattern_examiner.embedding.word_vectors import WordVectors

_LEXICAL_WEIGHT = 0.65
_DIMENSIONS = 63
_LEXICAL_TERMS = 70
_ANCHOR = 0.01


class DefaultEncoder(Encoder):
    """The views, and the axes that join them for clustering."""

    lexical: LexicalViews
    semantic: SemanticViews
    lexical_axes: Axes
    axes: Axes

    def _transform(self, matches: Sequence[Span], progress: Progress) -> Features:
        progress(0, "Reading the words around each match")
        contexts, rows = read_surroundings(matches)
        progress(0.3, "Describing the matches")
        lexical = self.lexical.transform(contexts)
        return self.features(contexts, rows, lexical, self.semantic.transform(contexts, lexical["places"]))

    def features(
        self,
        contexts: Surroundings,
        rows: Indices,
        lexical: dict[str, sparse.csr_array],
        semantic: dict[str, Dense],
    ) -> Features:
        """Features from the views of `contexts`."""
        # A small constant gives a direction to a context at the very centre, such as a dataset's only one.
        vectors = np.full((len(contexts), len(self.axes.offset) + 1), _ANCHOR, dtype=np.float32)
        for some in row_blocks(len(contexts)):
            terms = self.lexical_axes.project(joined_terms(lexical, some))
            vectors[some, 1:] = self.axes.project(_join(semantic, some, terms))
            vectors[some] = unit_rows(vectors[some])
        has_text = np.array([bool(matched.strip()) for _, matched, _ in contexts.spans])[contexts.span]
        usable = has_text | (contexts.windows.left[:, 0] > 0) | (contexts.windows.right[:, 0] > 0)
        return Features(rows, vectors, {**lexical, **semantic}, usable)


class Default(Recipe):
    """The match and its context, by their spelling and by their meaning. It suits any language."""

    name = "default"
    encoder: ClassVar[type[Encoder]] = DefaultEncoder

    words: Annotated[WordTrainer, WORD_TRAINERS] = SkipGram()
    """How word vectors are trained, unless ready ones are given."""

    def word_training(self) -> WordTraining:
        return WordTraining(trainer=self.words)

    def _bytes_per_match(self) -> int:
        return 4 * (semantic_width(self.words.dimensions) + _DIMENSIONS) + 8 * _LEXICAL_TERMS

    def _fit(
        self, matches: Sequence[Span], words: WordVectors | None, seed: int, progress: Progress
    ) -> tuple[Encoder, Features]:
        assert words is not None
        lexical = LexicalFit.of(matches, seed, part(progress, 0, 0.6))
        return self.complete(lexical, words, part(progress, 0.6, 1))

    def complete(
        self, lexical: LexicalFit, words: WordVectors, progress: Progress = silent
    ) -> tuple[Encoder, Features]:
        """The rest of `fit`, for a caller that did the first half while the words were trained."""
        self.check_words(words)
        progress(0, "Comparing meanings")
        contexts, tables, sample = lexical.contexts, lexical.tables, lexical.sample
        views, semantic = SemanticViews.fit(contexts, tables["places"], words, lexical.usual)
        progress(0.6, "Putting it together")
        terms = lexical.axes.project(joined_terms(tables, sample))
        encoder = DefaultEncoder(
            recipe=self.name,
            lexical=lexical.views,
            semantic=views,
            lexical_axes=lexical.axes,
            axes=Axes.principal(_join(semantic, sample, terms), _DIMENSIONS),
        )
        return encoder, encoder.features(contexts, lexical.rows, tables, semantic)


def _join(semantic: dict[str, Dense], rows: Indices | slice, terms: Dense) -> Dense:
    return np.hstack([*(view[rows] for view in semantic.values()), _LEXICAL_WEIGHT * unit_rows(terms)])
