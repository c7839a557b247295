"""Names for clusters, made of their distinctive words."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pattern_examiner.clustering.phrases import Term, generalise, phrases
from pattern_examiner.features import Indices
from pattern_examiner.matches import Span

__all__ = ["ClusterName", "Term", "name_clusters"]


@dataclass(frozen=True)
class ClusterName:
    """What sets a cluster apart."""

    terms: tuple[Term, ...]

    def __str__(self) -> str:
        left, match, right = (
            ", ".join(term.word for term in self.terms if term.side == side)
            for side in ("left", "match", "right")
        )
        return f"{left} … [{match or '…'}] … {right}".strip()


def name_clusters(matches: Sequence[Span], clusters: Indices) -> list[ClusterName]:
    """A name for each cluster number."""
    clusters, random = np.asarray(clusters), np.random.default_rng(0)
    shares = []
    for number in range(clusters.max() + 1):
        members = random.permutation(np.flatnonzero(clusters == number))[:200]
        counts = Counter(
            t for i in members for t in {Term(generalise(w).lower(), s) for w, s in phrases(matches[i])}
        )
        shares.append({term: count / len(members) for term, count in counts.items()})
    names = []
    for own in shares:
        scores = {
            t: p * math.log(p * len(shares) / sum(o.get(t, 0) for o in shares))
            for t, p in own.items()
            if p > 0.1
        }
        names.append(ClusterName(tuple(sorted(scores, key=lambda t: (-scores[t], t))[:5])))
    return names
