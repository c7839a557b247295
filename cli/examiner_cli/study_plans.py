"""What a command asks of a study, and the stored study that already is that."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING, Self

from pydantic import Field, model_validator

from examiner_cli.names import every_study
from examiner_cli.options import Group
from examiner_cli.output import progress_bar, say
from examiner_cli.rule_files import ListedRule
from examiner_cli.study_output import budget_in_words
from pattern_examiner.client import Client
from pattern_examiner.client.studying import budget_to_proto
from pattern_examiner.core.errors import InputError
from pattern_examiner.formats import field_name
from pattern_examiner.transport.messages import goal_to_proto
from pattern_examiner.v1 import studies_pb2 as pb
from pattern_examiner.v1.rules_pb2 import Dataset

if TYPE_CHECKING:
    from pattern_examiner.study import RuleGoal


class BudgetOptions(Group):
    minutes: float | None = None
    """The reviewers' time, all together."""
    answers: int | None = Field(None, lt=2**31)
    """Or the number of matches and passages that they answer."""

    @model_validator(mode="after")
    def _is_one_budget(self) -> Self:
        from pattern_examiner.study import Plan

        Plan(minutes=self.minutes, answers=self.answers)
        return self


class PlanOptions(BudgetOptions):
    figure: list[str] | None = None
    """precision, recall, f1 (the defaults), or note_ or patient_ before ppv, sensitivity, specificity or npv. Repeatable."""
    bar: float | None = None
    """What each rule must reach, such as 0.9, unless the file of rules gives it a goal. It then ends in pass or fail."""
    width: float | None = None
    """Or stop a rule when its interval is this wide, such as 0.1."""
    goal_figure: str = ""
    """The figure that the bar or the width is for; precision by default."""
    attribute: list[str] | None = None
    """A field for reviewers to check, such as negated, in each rule whose matches have it. Repeatable."""
    joint: bool = False
    """Have all the verdicts together be right 95% of the time. It takes more answers."""
    whole: bool = False
    """Vouch that no note was left out, though each holds a match."""
    title: str = ""
    """The study's title; by default the input's name."""
    second_look_share: float | None = Field(None, ge=0, le=1)
    """The share of the draws that a second reviewer answers; 0.1 by default."""
    seed: int | None = Field(None, ge=0, lt=2**32)
    """Fixes the draws. By default it is chosen at random."""

    @property
    def figures(self) -> list[str]:
        return list(dict.fromkeys(map(_figure, _split(self.figure))))

    def check(self, listed: Mapping[str, ListedRule]) -> None:
        """Refuses what it can before anything is imported."""
        from pattern_examiner.study import Plan

        Plan(self.figures or ["precision"])
        if self.goal_figure and not (_has_goal(self) or any(map(_has_goal, listed.values()))):
            raise InputError("--goal-figure goes with a --bar or a --width.")
        self._goal(ListedRule())
        for title, rule in listed.items():
            try:
                self._goal(rule)
            except InputError as error:
                raise InputError(f"The rule {title!r}: {error}") from None

    def study_of(
        self,
        client: Client,
        datasets: Sequence[Dataset],
        listed: Mapping[str, ListedRule],
        previous: str = "",
    ) -> pb.Study:
        """The newest open study of these datasets that has all that was asked, or else a new one."""
        own = {one.rule: listed.get(one.rule, ListedRule()) for one in datasets}
        goals = {title: goal for title, rule in own.items() if (goal := self._goal(rule))}
        attributes = {one.rule: _spelled(own[one.rule].attributes, [one]) for one in datasets}
        shared, studies = _spelled(_split(self.attribute), datasets), every_study(client)
        names = {one.name for one in datasets}
        alike = [one for one in studies if {rule.dataset for rule in one.rules} == names]
        for study in alike:
            has_shared = set(shared) <= {name for rule in study.rules for name in rule.attributes}
            if has_shared and not study.closed and self._fits(study, goals, attributes, previous):
                say("This study was started before, and goes on.")
                return self._resumed(client, study)
        with progress_bar("Cutting the notes into passages") as progress:
            study = client.open_study(
                datasets,
                title=self.title or _unused(datasets[0].title[:190], {one.title for one in studies}),
                figures=self.figures,
                goals=goals,
                attributes=attributes,
                shared_attributes=shared,
                previous=previous,
                progress=progress,
                **self.model_dump(
                    include={"minutes", "answers", "joint", "whole", "second_look_share", "seed"}
                ),
            )
        if alike and not previous:
            why = "is closed" if alike[0].closed else "has another plan"
            say(
                f"This is a new study, since {alike[0].name} of the same matches {why}. Its answers are kept."
            )
        return study

    def _goal(self, rule: ListedRule) -> "RuleGoal | None":
        from pattern_examiner.study import RuleGoal

        given = rule if _has_goal(rule) else self
        if not (_has_goal(given) or rule.goal_figure):
            return None
        return RuleGoal(
            given.bar, given.width, figure=_figure(rule.goal_figure or self.goal_figure or "precision")
        )

    def _fits(
        self,
        study: pb.Study,
        goals: Mapping[str, "RuleGoal"],
        attributes: Mapping[str, list[str]],
        previous: str,
    ) -> bool:
        """What was left out may be anything."""
        for rule in study.rules:
            goal = goals.get(rule.title)
            if goal and (rule.goal, rule.goal_figure) != (goal_to_proto(goal.bar, goal.width), goal.figure):
                return False
            if not set(attributes[rule.title]) <= set(rule.attributes):
                return False
        return (
            set(self.figures) in (set(), set(study.figures))
            and previous in ("", study.previous)
            and self.title.strip() in ("", study.title)
            and self.joint <= study.joint
            and self.seed in (None, study.seed)
            and self.second_look_share in (None, study.second_look_share)
        )

    def _resumed(self, client: Client, study: pb.Study) -> pb.Study:
        """An old command must not undo a budget that was raised since."""
        asked, now = budget_to_proto(self.minutes, self.answers), study.budget
        if asked and (0 < now.minutes < asked.minutes or 0 < now.answers < asked.answers):
            client.studies.SetStudyBudget(pb.SetStudyBudgetRequest(name=study.name, budget=asked))
        elif asked and asked != now:
            say(
                f"Its budget stays as it is: {budget_in_words(now)}. `pattern-examiner study budget` changes it."
            )
        return client.study(study.name)


def _has_goal(one: PlanOptions | ListedRule) -> bool:
    return one.bar is not None or one.width is not None


def _split(given: Iterable[str] | None) -> list[str]:
    return [name.strip() for one in given or () for name in one.split(",") if name.strip()]


def _figure(typed: str) -> str:
    return field_name(typed).replace("-", "_")


def _spelled(typed: Iterable[str], datasets: Sequence[Dataset]) -> list[str]:
    """A regex's group keeps its name as it is written, and a table's column does not."""

    def is_written_so(name: str) -> bool:
        return any(name in one.metadata_fields or f"<{name}>" in one.version.pattern for one in datasets)

    return [name if is_written_so(name) else field_name(name) for name in typed]


def _unused(title: str, taken: set[str]) -> str:
    """So that a title names one study, though each quarter's file is called the same."""
    return next(one for number in count(1) if (one := title + f" ({number})" * (number > 1)) not in taken)
