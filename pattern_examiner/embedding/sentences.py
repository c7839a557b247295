"""Training text as a stream of token lists."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from pattern_examiner.core.tokens import tokenize
from pattern_examiner.embedding.languages import word_key
from pattern_examiner.embedding.token_cache import TokenCache

LONGEST_SENTENCE = 5000
"""Longer texts are cut into pieces, because gensim drops whatever follows a sentence's 10,000th token."""
_MOST_COUNTED = 3_000_000
_MOST_KEPT = 10_000_000
"""Tokens, at about 10 bytes each."""


class Sentences:
    """The keys of each text's tokens. Where they are too many to keep, every pass reads `texts` again."""

    def __init__(self, texts: Iterable[str], language: str) -> None:
        self._texts = texts
        self._kept: list[list[str]] | None = None
        self._cache = TokenCache(lambda piece: [word_key(token, language) for token in tokenize(piece)])

    def __iter__(self) -> Iterator[list[str]]:
        return self._read() if self._kept is None else iter(self._kept)

    def _read(self) -> Iterator[list[str]]:
        for text in self._texts:
            keys = self._cache.tokens(text.split())
            while sentence := list(islice(keys, LONGEST_SENTENCE)):
                yield sentence

    def batches(self, tokens: int) -> Iterator[list[list[str]]]:
        """One pass, in lists of sentences that hold about `tokens` tokens."""
        batch, size = [], 0
        for sentence in self:
            batch.append(sentence)
            size += len(sentence)
            if size >= tokens:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def count(self) -> tuple[Counter[str], int]:
        """How often each word occurs, and the number of tokens. A huge vocabulary loses its rarest words."""
        counts: Counter[str] = Counter()
        total, kept = 0, []
        for sentence in self:
            counts.update(sentence)
            total += len(sentence)
            kept.append(sentence)
            if total > _MOST_KEPT:
                kept.clear()
            if len(counts) > _MOST_COUNTED:
                counts = Counter(dict(counts.most_common(_MOST_COUNTED // 2)))
        self._kept = kept or None
        return counts, total
