"""The bag of words."""

from pattern_examiner.embedding.recipes.term_recipe import TermRecipe


class BagOfWords(TermRecipe):
    """Bag of words: how often each word occurs around the match."""

    name = "bow"
    weighted = False
