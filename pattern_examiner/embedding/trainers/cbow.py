"""The continuous bag-of-words model (Mikolov et al. 2013)."""

from pattern_examiner.embedding.trainers.word2vec import Word2Vec


class Cbow(Word2Vec):
    """CBOW: the mean of the words around a word learns to predict it. Quicker than skip-gram."""

    name = "cbow"
    predicts_context = False
    first_rate = 0.05
    tokens_to_see = 2_000_000
