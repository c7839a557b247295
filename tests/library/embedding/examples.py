"""Small inputs that the embedding tests share."""

import random

import numpy as np
from scipy import sparse

from pattern_examiner import Match
from pattern_examiner.embedding import WordVectors

TOPICS = {
    "heart": ["pulse", "artery", "valve", "rhythm", "aorta", "murmur"],
    "bone": ["femur", "fracture", "joint", "cast", "spine", "wrist"],
}


def marked(*lines):
    """Matches from lines in which brackets stand around the span."""
    return [
        Match(str(n), str(n), line.replace("[", "").replace("]", ""), line.index("["), line.index("]") - 1)
        for n, line in enumerate(lines)
    ]


def topic_matches(count, seed=0):
    """Matches whose contexts are about the heart and about bones in turn."""
    rng = random.Random(seed)
    topics = [list(TOPICS.values())[n % 2] for n in range(count)]
    return marked(*(" [x] ".join(" ".join(rng.choices(words, k=4)) for _ in "lr") for words in topics))


def word_vectors(language=None, **vectors):
    return WordVectors(words=list(vectors), vectors=np.float32(list(vectors.values())), language=language)


def topic_vectors():
    """Vectors in which each topic's words scatter around a corner of their own."""
    rng = np.random.default_rng(0)
    corners = zip(np.eye(8), TOPICS.values(), strict=False)
    return word_vectors(**{word: rng.normal(corner, 0.2) for corner, words in corners for word in words})


def dense(table):
    return table.toarray() if sparse.issparse(table) else table


def per_match(features):
    return dense(features.vectors)[features.rows]
