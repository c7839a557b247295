"""Options that several commands share. Each group is a model, whose fields become flags."""

from typing import Annotated, Any, Self

import typer
from pydantic import BaseModel, ConfigDict, model_validator

from examiner_cli import names
from examiner_cli.flags import InputPath as InputPath
from examiner_cli.flags import Json as Json
from examiner_cli.flags import Pattern as Pattern
from examiner_cli.flags import Seed as Seed
from examiner_cli.output import progress_bar
from pattern_examiner.client import Client
from pattern_examiner.core.errors import InputError
from pattern_examiner.transport.messages import goal_to_proto
from pattern_examiner.v1.audits_pb2 import Audit
from pattern_examiner.v1.common_pb2 import Method
from pattern_examiner.v1.embeddings_pb2 import EmbeddingSpec
from pattern_examiner.v1.recalls_pb2 import Recall
from pattern_examiner.v1.rules_pb2 import Dataset

DatasetName = Annotated[str, typer.Argument(metavar="DATASET", help=names.HELP)]
ScopeName = Annotated[str, typer.Argument(metavar="NAME", help=f"{names.HELP} Or a cluster's name.")]
ModelName = Annotated[
    str, typer.Argument(metavar="MODEL", help="A model's name, from `pattern-examiner models list`.")
]
HintFields = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FIELD",
        help="A field with a program's scores or guesses, which steer the draws and never count. Repeatable.",
    ),
]


class Group(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class PageOptions(Group):
    port: int | None = None
    """The page's port: 8610 by default, or a free one if that is taken."""
    browser: bool = True
    """Open the page in the browser."""


class RuleOptions(Group):
    rule: str | None = None
    """The rule's title; by default the input's name."""
    guideline: str = ""
    """What OK means, for those who label."""
    tag: str = ""
    """The rule's version where it is kept, such as a commit."""


class GoalOptions(Group):
    bar: float | None = None
    """The precision that the rule must reach, such as 0.9. The audit then ends in pass or fail."""
    width: float | None = None
    """Or stop when the interval is this wide, such as 0.06."""
    second_look_share: float | None = None
    """The share of drawn matches that a second reviewer sees; 0.1 by default."""

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        from pattern_examiner.estimation import Goal

        Goal(self.bar, self.width)
        return self

    def audit_of(self, client: Client, dataset: Dataset, seed: int | None = None) -> Audit:
        """The dataset's newest audit, unless it has none or that was opened with other options."""
        before = client.audit(dataset.audit) if dataset.audit else None
        if before and self._fits(before):
            return before
        return client.open_audit(dataset.name, **self._after(before), seed=seed)

    def _fits(self, audit: Audit | Recall) -> bool:
        goal = goal_to_proto(self.bar, self.width)
        return (not goal.ListFields() or goal == audit.goal) and self.second_look_share in (
            None,
            audit.second_look_share,
        )

    def _after(self, audit: Audit | Recall | None) -> dict[str, Any]:
        """The options of the next audit. What was not given stays as it was."""
        goal, share = goal_to_proto(self.bar, self.width).ListFields(), self.second_look_share
        if audit:
            goal, share = goal or audit.goal.ListFields(), audit.second_look_share if share is None else share
        return {field.name: value for field, value in goal} | {"second_look_share": share}


class RecallOptions(GoalOptions):
    bar: float | None = None
    """The recall that the rule must reach, such as 0.8. The audit then ends in pass or fail."""
    width: float | None = None
    """Or stop when the recall's interval is this wide, such as 0.1."""
    second_look_share: float | None = None
    """The share of drawn passages that a second reviewer reads; 0.1 by default."""
    whole: bool = False
    """Vouch that no note was left out, though each holds a match."""

    def recall_of(self, client: Client, dataset: Dataset, seed: int | None = None) -> Recall:
        """As `audit_of`. It waits for a new one's model."""
        before = client.recall(dataset.recall) if dataset.recall else None
        if before and not before.closed and self._fits(before):
            return before
        with progress_bar("Preparing passages") as progress:
            return client.open_recall(
                dataset.name, **self._after(before), whole=self.whole, seed=seed, progress=progress
            )


class RecipeOptions(Group):
    recipe: str | None = None
    """How to turn matches into features. `pattern-examiner methods` lists the recipes."""
    set: list[str] | None = None
    """A parameter of the recipe, such as window=3 or words=cbow. Repeatable."""

    def chosen_recipe(self) -> Method | None:
        from pattern_examiner.embedding import RECIPES

        return choose(RECIPES, self.recipe, self.set)


class EmbedOptions(RecipeOptions):
    corpus: str | None = None
    """The name of a stored corpus to train the word vectors on."""
    word_vectors: str | None = None
    """The name of stored word vectors to use."""
    encoder: str | None = None
    """The name of a stored encoder, which embeds without training."""

    def spec(self, seed: int) -> EmbeddingSpec | None:
        """None if nothing was chosen."""
        sources = self.model_dump(include={"corpus", "word_vectors", "encoder"}, exclude_none=True)
        if len(sources) > 1:
            raise InputError("Give at most one of --corpus, --word-vectors and --encoder.")
        if not any(self.model_dump().values()):
            return None
        return EmbeddingSpec(recipe=self.chosen_recipe(), seed=seed, **sources)


class ClusterOptions(Group):
    method: str | None = None
    """How to cluster. `pattern-examiner methods` lists the methods."""
    k: int | None = None
    """The most clusters to make."""
    param: list[str] | None = None
    """A parameter of the method, such as distance=euclidean. Repeatable."""

    def chosen_method(self) -> Method | None:
        from pattern_examiner.clustering import CLUSTERERS

        count = [] if self.k is None else [f"k={self.k}"]
        return choose(CLUSTERERS, self.method, [*(self.param or ()), *count])


def choose(registry: Any, name: str | None, settings: list[str] | None) -> Method | None:
    """A method as it was typed, checked. None if nothing was typed."""
    from examiner_common.translate import method_to_proto
    from pattern_examiner.experiments import configure

    if not (name or settings):
        return None
    return method_to_proto(configure(registry, name or next(iter(registry)).name, settings or ()))
