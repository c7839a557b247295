"""What the default recipe learns before it needs word vectors."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from scipy import sparse

from pattern_examiner.core.features import Indices
from pattern_examiner.core.matches import Span
from pattern_examiner.core.progress import Progress
from pattern_examiner.embedding.axes import Axes
from pattern_examiner.embedding.lexical import LexicalViews
from pattern_examiner.embedding.seeds import sample_rows
from pattern_examiner.embedding.semantic import UsualPlaces
from pattern_examiner.embedding.storage import Array, Stored, Table, read_document, write_document
from pattern_examiner.embedding.surroundings import Surroundings, read_surroundings
from pattern_examiner.embedding.windows import Windows

_SAMPLE = 10_000
_DIMENSIONS = 100


class LexicalFit(Stored):
    """For n matches with u distinct contexts. The first five fields are those of `Surroundings`."""

    tokens: list[str]
    left: Array
    right: Array
    spans: list[tuple[str, str, str]]
    span: Array
    rows: Array
    """Each match's context. Shape (n,)."""
    sample: Array
    """The contexts that axes are fitted on."""
    views: LexicalViews
    tables: dict[str, Table]
    """What the views make of the contexts. Shapes (u, terms)."""
    axes: Axes
    usual: UsualPlaces

    @classmethod
    def of(cls, matches: Sequence[Span], seed: int, progress: Progress) -> Self:
        progress(0, "Reading the words around each match")
        contexts, rows = read_surroundings(matches)
        progress(0.45, "Comparing spellings")
        views, tables = LexicalViews.fit(contexts)
        sample = sample_rows(len(contexts), _SAMPLE, seed)
        return cls(
            **vars(contexts.windows),
            spans=contexts.spans,
            span=contexts.span,
            rows=rows,
            sample=sample,
            views=views,
            tables=tables,
            axes=Axes.singular(joined_terms(tables, sample), _DIMENSIONS, seed),
            usual=UsualPlaces.fit(contexts, tables["places"], seed),
        )

    @property
    def contexts(self) -> Surroundings:
        return Surroundings(Windows(self.tokens, self.left, self.right), self.spans, self.span)

    def save(self, folder: Path) -> None:
        """Write plain files into a folder."""
        write_document(self, folder / "lexical.json")

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Open what `save` wrote."""
        path = folder / "lexical.json"
        return cls.model_validate(read_document(path), context=path)


def joined_terms(tables: Mapping[str, sparse.csr_array], rows: Indices | slice) -> sparse.csr_array:
    return sparse.hstack([view[rows] for view in tables.values()], format="csr")
