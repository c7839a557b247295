"""The best pipeline of the thesis (Roosalu 2017)."""

from pattern_examiner.embedding.recipes.mean import Mean


class Thesis(Mean):
    """The thesis's winner, and the baseline: mean skip-gram vectors of the lemmas around the match, by angle."""

    name = "thesis"
