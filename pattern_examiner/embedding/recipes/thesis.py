"""The best pipeline of the thesis (Roosalu 2017)."""

from pattern_examiner.embedding.recipes.mean import Mean


class Thesis(Mean):
    """The thesis's winner: the mean skip-gram vector of the lemmas around the match, compared by angle."""

    name = "thesis"
