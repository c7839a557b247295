"""The continuous skip-gram model (Mikolov et al. 2013)."""

from pattern_examiner.embedding.trainers.word2vec import Word2Vec


class SkipGram(Word2Vec):
    """Skip-gram: each word learns to predict the words around it. The best choice for a small corpus."""

    name = "skipgram"
    predicts_context = True
    first_rate = 0.05  # twice gensim's, which needs twice the passes to serve the audit as well
    tokens_to_see = 1_000_000
