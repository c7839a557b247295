"""Judging matches, and judging passages."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.features import Features
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.core.progress import Progress, part, silent
from pattern_examiner.embedding import WordVectors
from pattern_examiner.estimation.arrays import Floats
from pattern_examiner.judging.choosing import Cache, Judged, check_limit, judge_units
from pattern_examiner.judging.endpoint import Judge
from pattern_examiner.judging.prompts import about_match, about_passage, instructions
from pattern_examiner.recall import cut_passages, guess_misses, prepare
from pattern_examiner.recall.corpus import check_corpus
from pattern_examiner.recall.marks import Offsets


def judge_matches(
    judge: Judge,
    matches: Sequence[Match],
    guideline: str,
    *,
    limit: int | None = None,
    features: Features | None = None,
    cache: Cache | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Judged:
    """Each match's P(OK), as the `hints` of an `Audit`.

    With a `limit` on calls, a model of the `features` learns the other matches from the judged ones; without features,
    those get NaN. A dict as the `cache` keeps the answers for the next run.
    """
    system = instructions(guideline)
    if features is not None and len(features) != len(matches):
        raise InputError(f"The features describe {len(features)} matches, but there are {len(matches)}.")
    return judge_units(
        judge,
        len(matches),
        lambda at: about_match(system, matches[at]),
        limit,
        features,
        None,
        cache,
        seed,
        progress,
    )


def judge_passages(
    judge: Judge,
    documents: Sequence[Document],
    matches: Sequence[Match],
    guideline: str,
    *,
    limit: int | None = None,
    words: WordVectors | None = None,
    cache: Cache | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Judged:
    """Each passage's probability of a miss, as the `hints` of a `RecallAudit`.

    With a `limit` on calls, it favours the passages in which the recall's model expects a miss, and learns the others
    from their words. Ready word vectors as `words` then save time.
    """
    system = instructions(guideline)
    check_limit(limit)
    check_corpus(documents, matches, whole=True)
    passages, spans = cut_passages(documents), defaultdict[str, list[Offsets]](list)
    for match in sorted(matches, key=lambda one: one.start):
        spans[match.document_id].append((match.start, match.end))

    def pieces(unit: int) -> Iterator[tuple[str, bool]]:
        note = documents[passages.note[unit]]
        return _pieces(note.text, int(passages.start[unit]), int(passages.end[unit]), spans.get(note.id, ()))

    expected = features = None
    if limit and limit < len(passages):
        if matches:
            prepared = prepare(
                documents, matches, None, words, seed, whole=True, progress=part(progress, 0, 0.1)
            )
            expected, progress = guess_misses(prepared, {}), part(progress, 0.1, 1)
        unmatched = (
            " ".join(text for text, found in pieces(unit) if not found) for unit in range(len(passages))
        )
        features = _passage_features(unmatched, expected)
    return judge_units(
        judge,
        len(passages),
        lambda unit: about_passage(system, pieces(unit)),
        limit,
        features,
        expected,
        cache,
        seed,
        progress,
    )


def _pieces(text: str, start: int, end: int, spans: Sequence[Offsets]) -> Iterator[tuple[str, bool]]:
    """A passage's stretches, and whether each is matched. The `spans` rise, and may overlap."""
    for first, last in spans:
        if max(first, start) < min(last, end):
            yield text[start : max(first, start)], False
            yield text[max(first, start) : min(last, end)], True
            start = min(last, end)
    yield text[start:end], False


def _passage_features(texts: Iterator[str], expected: Floats | None) -> Features:
    words = sparse.csr_array(HashingVectorizer(n_features=2**16, dtype=np.float32).transform(texts))
    views = {"words": words}
    if expected is not None:
        logs = np.log(expected)
        views["expected"] = sparse.csr_array(
            ((logs - logs.mean()) / (logs.std() or 1))[:, None], dtype=np.float32
        )
    return Features(np.arange(words.shape[0]), words, views, np.ones(words.shape[0], dtype=bool))
