"""All that a recall audit computes once for a dataset, as plain arrays without text."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.features import Dense
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.core.progress import Progress, part, silent
from pattern_examiner.embedding import WordTraining, WordVectors
from pattern_examiner.embedding.seeds import check_seed
from pattern_examiner.embedding.storage import Array, Stored, Table, read_document, write_document
from pattern_examiner.misses.lexicon import Lexicon
from pattern_examiner.misses.stream import FORMS, read_stream
from pattern_examiner.recall.corpus import check_corpus, fingerprint
from pattern_examiner.recall.evidence import Evidence
from pattern_examiner.recall.passages import Passages, cut_passages

MOST_CHARACTERS = 2_000_000_000
"""Places in the stream of tokens have 32 bits."""


class Preparation(Stored):
    """P passages of T tokens, with V words. The first word is the blank, and one more stands for any matched token."""

    fingerprint: str
    passages: Passages
    found: float
    """A guess at the number of OK matches."""
    first_token: Array
    """Of each passage, and then T. Shape (P + 1,)."""
    token_start: Array
    """In characters from its note's start. Shape (T,), as are the next two."""
    word: Array
    look: Array
    """The forms of the token before, of the token, and of the one after, as the digits of a number in base `FORMS`."""
    token_scores: Array
    """See `Evidence.of_tokens`."""
    word_scores: Array
    """See `Evidence.of_words`."""
    vectors: Array
    """Shape (V + 1, d)."""
    spelling: Table
    """Shape (V + 1, pieces of words)."""

    def save(self, folder: Path) -> None:
        """Write plain files into a folder."""
        write_document(self, folder / "preparation.json")

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Open what `save` wrote."""
        path = folder / "preparation.json"
        return cls.model_validate(read_document(path), context=path)


def prepare(
    documents: Sequence[Document],
    matches: Sequence[Match],
    ok: ArrayLike | None = None,
    words: WordVectors | None = None,
    seed: int = 0,
    *,
    whole: bool = False,
    progress: Progress = silent,
) -> Preparation:
    """Cut the corpus into passages, and learn from the rule's matches where a mention may start.

    `ok` holds each match's label or P(OK); without it they all count as OK. Without `words`, word vectors are
    trained on the corpus. Both only steer the draws. For `whole`, see `check_corpus`.
    """
    check_seed(seed)
    check_corpus(documents, matches, whole=whole)
    weights = _checked_ok(ok, len(matches))
    if (size := sum(len(document.text) + 2 for document in documents)) > MOST_CHARACTERS:
        raise InputError(
            f"A recall audit takes at most {MOST_CHARACTERS:,} characters; got {size:,}. "
            "Run the rule on a random sample of the notes."
        )
    if words is None:
        words = WordTraining().train([document.text for document in documents], seed, part(progress, 0, 0.6))
        progress = part(progress, 0.6, 1)
    progress(0, "Cutting passages")
    passages = cut_passages(documents)
    stream = read_stream(documents, matches, part(progress, 0.2, 0.6))
    progress(0.6, "Learning from the matches")
    evidence = Evidence(stream, Lexicon.of(stream, words), weights, seed)
    token_scores = evidence.of_tokens()
    note_starts = stream.document_starts.astype(np.int32)
    tokens_in_note = np.diff(
        np.searchsorted(stream.start, note_starts[1:]), prepend=0, append=len(stream.start)
    )
    first_token = np.searchsorted(stream.start, note_starts[passages.note] + passages.start)
    form = stream.form.astype(np.int16)
    return Preparation(
        fingerprint=fingerprint(documents, matches),
        passages=passages,
        found=float(weights.sum()),
        first_token=np.append(first_token, len(form)),
        token_start=stream.start - np.repeat(note_starts, tokens_in_note),
        word=evidence.word,
        look=(np.roll(form, 1) * FORMS + form) * FORMS + np.roll(form, -1),
        token_scores=token_scores,
        word_scores=evidence.of_words(token_scores[0]),
        vectors=evidence.vectors,
        spelling=evidence.spelling,
    )


def _checked_ok(ok: ArrayLike | None, count: int) -> Dense:
    weights = np.ones(count) if ok is None else np.asarray(ok, dtype=float)
    if weights.shape != (count,) or not ((weights >= 0) & (weights <= 1)).all():
        raise InputError(f"ok must hold a label, or a number from 0 to 1, for each of the {count} matches.")
    return weights
