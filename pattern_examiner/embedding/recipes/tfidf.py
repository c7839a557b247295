"""Term frequency times inverse document frequency, as scikit-learn defines it."""

from pattern_examiner.embedding.recipes.term_recipe import TermRecipe


class TfIdf(TermRecipe):
    """Tf-idf: the words around the match, where rare ones weigh more."""

    name = "tfidf"
    weighted = True
