"""Turning matches into features."""

from pattern_examiner.embedding.pipeline import embed
from pattern_examiner.embedding.recipes import RECIPES, Encoder, Recipe, load_encoder
from pattern_examiner.embedding.trainers import WORD_TRAINERS, WordTrainer
from pattern_examiner.embedding.word_training import WordTraining, training_texts
from pattern_examiner.embedding.word_vectors import WordVectors

__all__ = [
    "RECIPES",
    "WORD_TRAINERS",
    "Encoder",
    "Recipe",
    "WordTrainer",
    "WordTraining",
    "WordVectors",
    "embed",
    "load_encoder",
    "training_texts",
]
