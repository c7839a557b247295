"""A study of four rules on synthetic notes."""

from typing import Annotated
from uuid import uuid4

import typer

from examiner_cli.commands.examine import serve_while_clustering
from examiner_cli.options import GoalOptions, PageOptions
from examiner_cli.output import progress_bar
from examiner_cli.page import open_page
from examiner_cli.rule_files import ListedRule
from examiner_cli.session import open_session
from examiner_cli.study_output import show_forecast
from examiner_cli.study_plans import PlanOptions
from pattern_examiner.client import Client
from pattern_examiner.v1.recalls_pb2 import CreateRecallRequest
from pattern_examiner.v1.rules_pb2 import Dataset

_FIGURES = ["precision", "recall", "patient_ppv", "patient_sensitivity"]


def demo(
    goal: GoalOptions,
    page: PageOptions,
    notes: Annotated[
        int,
        typer.Option(min=10, max=100_000, help="How many notes get matches. A third as many more get none."),
    ] = 830,
) -> None:
    """Open a study of four rules on synthetic notes. Its blood-pressure rule also gets clusters and its own audits."""
    from pattern_examiner.demo import RULE, pipeline

    listed = {
        RULE: ListedRule(bar=goal.bar, width=goal.width) if goal.bar or goal.width else ListedRule(bar=0.9),
        pipeline.ANTIHYPERTENSIVE.title: ListedRule(bar=0.8),
        pipeline.CHEST_PAIN.title: ListedRule(width=0.2, attributes=["negated"]),
        pipeline.PULSE.title: ListedRule(width=0.35, goal_figure="recall"),
    }
    plan = PlanOptions(figure=_FIGURES, minutes=120, second_look_share=goal.second_look_share)
    with open_session(page.port, lasting=True) as session:
        client = session.client
        pressure, *_ = datasets = _store(client, notes)
        study = plan.study_of(client, datasets, listed)
        show_forecast(study)
        goal.audit_of(client, pressure)
        operation = "" if pressure.clustering else client.start_clustering(pressure.name)
        if not pressure.recall:  # its model is made while the page is open
            client.recalls.CreateRecall(CreateRecallRequest(parent=pressure.name, request_id=uuid4().hex))
        open_page(session, f"/{study.name}", page)
        serve_while_clustering(session, pressure, operation)


def _store(client: Client, count: int) -> list[Dataset]:
    from pattern_examiner import demo

    with progress_bar("Importing"):
        notes = demo.demo_patients(count)
        title = f"{len(notes):,} synthetic notes"
        corpus = client.upload_corpus(notes, title)
        rules = [
            (demo.RULE, demo.PATTERN, demo.GUIDELINE, demo.demo_matches(count)),
            *((one.title, one.pattern, one.guideline, one.matches(notes)) for one in demo.OTHER_RULES),
        ]
        return [
            client.upload(
                matches,
                rule,
                title=title,
                pattern=pattern,
                guideline=guideline,
                corpus=corpus,
                allow_empty=True,
            )
            for rule, pattern, guideline, matches in rules
        ]
