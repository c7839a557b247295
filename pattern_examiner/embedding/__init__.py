"""Turning matches into features."""

from pattern_examiner.embedding.pipeline import embed
from pattern_examiner.embedding.recipes import RECIPES, Encoder, Recipe, load_encoder
from pattern_examiner.embedding.reductions import REDUCTIONS, Reduction
from pattern_examiner.embedding.trainers import WORD_TRAINERS, WordTrainer
from pattern_examiner.embedding.vector_files import VECTOR_FORMATS, read_word_vectors, write_word_vectors
from pattern_examiner.embedding.word_training import WordTraining, training_texts
from pattern_examiner.embedding.word_vectors import WordVectors

__all__ = [
    "RECIPES",
    "REDUCTIONS",
    "VECTOR_FORMATS",
    "WORD_TRAINERS",
    "Encoder",
    "Recipe",
    "Reduction",
    "WordTrainer",
    "WordTraining",
    "WordVectors",
    "embed",
    "load_encoder",
    "read_word_vectors",
    "training_texts",
    "write_word_vectors",
]
