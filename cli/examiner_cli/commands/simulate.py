"""Known answers as the reviewer: a field of the matches, or gold annotations."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from functools import partial
from math import isnan
from pathlib import Path
from typing import Annotated
from uuid import uuid4

import typer

from examiner_cli.commands.audits import show_audit
from examiner_cli.commands.recalls import show_recall
from examiner_cli.commands.score import GoldLabel, GoldOption, OtherNotes, read_gold
from examiner_cli.importing import importer
from examiner_cli.inputs import InputOptions, show_warnings
from examiner_cli.names import resolve
from examiner_cli.options import ClusterOptions, EmbedOptions, GoalOptions, Json, Pattern, Seed
from examiner_cli.output import progress_bar, say, show_json, word_for
from examiner_cli.session import open_client, open_session
from pattern_examiner.client import Client
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.core.progress import Progress
from pattern_examiner.formats import field_name
from pattern_examiner.formats.io.choices import ALL
from pattern_examiner.formats.records.answers import answer_in
from pattern_examiner.transport.messages import ANSWERS
from pattern_examiner.v1.audits_pb2 import (
    LABEL_KIND_IMPORT,
    LABEL_KIND_REVIEW,
    CreateLabelRequest,
    Label,
    LabelKind,
)
from pattern_examiner.v1.estimator_pb2 import Verdict
from pattern_examiner.v1.rules_pb2 import Dataset, GetMatchRequest

_BATCH = 5

Records = Callable[[Progress], Iterable[Document | Match]]
Truth = Annotated[str, typer.Option(help="The field that holds each match's answer.")]
Count = Annotated[int, typer.Option(min=1, help="The most matches to label.")]


def simulate(
    goal: GoalOptions,
    reading: InputOptions,
    embedding: EmbedOptions,
    clustering: ClusterOptions,
    path: Annotated[
        Path | None,
        typer.Argument(metavar="INPUT", help="As for `examine`. Without it, the demo's notes and rule."),
    ] = None,
    truth: Truth = "ok",
    labels: Count = 300,
    gold: Annotated[
        Path | None,
        typer.Option(help="Gold annotations, which answer in place of --truth, and for recall too."),
    ] = None,
    gold_label: GoldLabel = None,
    gold_option: GoldOption = None,
    other_notes: OtherNotes = None,
    words: Annotated[
        int, typer.Option(min=1, help="How many words of passages to read, with 5 more for each.")
    ] = 3000,
    runs: Annotated[
        int, typer.Option(min=0, help="How many more recall audits measure coverage and saving.")
    ] = 20,
    pattern: Pattern = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Run the whole job on matches whose answers are known. With gold annotations, or on the demo, recall too.

    Its labels never mix with real ones: it works in a home of its own or, on a server, on a rule of its own.
    """
    from examiner_cli.known import Known

    spec, method, field = embedding.spec(seed), clustering.chosen_method(), field_name(truth)
    known: Known | None = None
    if path is None:
        if gold or pattern:
            raise InputError("--gold and --pattern need an INPUT.")
        known = Known.of_demo()
    elif gold:
        read = reading.model_copy(update={"label": None if pattern else ALL}).read(path, pattern)
        annotated = read_gold(gold, gold_option or [], reading.encoding)
        known = Known.of_gold(read, annotated, reading.label, gold_label, other_notes)
        show_warnings(read.findings)

    from_file: Records = partial(_with_truth, path or Path(), reading, pattern, field)
    records = (lambda _: known.records(field)) if known else from_file
    store = partial(_upload, records, path.name if path else "The demo", pattern or "", reading)
    with (
        importer(None if known else path, store) as imported,
        tempfile.TemporaryDirectory() as home,
        open_session(0, Path(home), warm=True) as session,
    ):
        client, dataset = session.client, imported(session)
        with progress_bar("Clustering") as progress:
            clusters = client.cluster(dataset.name, method, embedding=spec, seed=seed, progress=progress)
        audit = goal.audit_of(client, dataset, seed).name
        has_goal = bool(goal.bar or goal.width)
        spent = _answer(
            client,
            audit,
            field,
            labels,
            lambda: has_goal and client.audit(audit).result.done,
            LABEL_KIND_REVIEW,
        )
        found = client.audit(audit)
        recall = known.read(client, dataset, words, seed) if known else None
    trials = known.trials(spent, words, runs, seed) if known and runs else None
    estimate = found.result.estimate
    if as_json:
        verdict = {"verdict": word_for(Verdict.Name(found.result.verdict))} if goal.bar else {}
        counts = {"matches": dataset.match_count, "clusters": len(clusters), "labels": spent}
        precision = None if isnan(estimate.precision) else estimate.precision
        more: dict[str, object] = asdict(trials) if trials else {}
        if recall:
            result = recall.result
            more = {
                "passages": result.read_count,
                "recall": result.recall,
                "f1": result.f1,
                "missed": result.missed,
            } | more
        show_json(
            counts | {"precision": precision, "low": estimate.low, "high": estimate.high} | verdict | more
        )
        return
    say(f"{dataset.match_count:,} matches in {len(clusters)} clusters.")
    show_audit(found)
    if recall:
        show_recall(recall)
    if trials:
        say(
            f"The true recall is {trials.true_recall:.3f}. Of {runs:,} more audits, {trials.coverage:.0%} held it."
        )
    if trials and trials.saving:
        say(
            f"Whole random notes would take {trials.saving:.1f} times the reading to count the misses as well."
        )


def _upload(records: Records, title: str, pattern: str, reading: InputOptions, client: Client) -> Dataset:
    with progress_bar("Importing") as progress:
        return client.upload(
            records(progress),
            f"Simulation {uuid4().hex[:12]}",
            title=title,
            pattern=pattern,
            engine=reading.engine,
            answers=reading.answers,
            answered_by=reading.answered_by,
        )


def _with_truth(
    path: Path, reading: InputOptions, pattern: str | None, field: str, progress: Progress
) -> Iterator[Document | Match]:
    read = reading.read(path, pattern, progress)
    for record in read:
        if isinstance(record, Match):
            try:
                answer_in(record.id, record.metadata, field)
            except InputError as error:
                raise InputError(f"{path}: {error} Name the field of the answers with --truth.") from None
        yield record
    show_warnings(read.findings)


def replay(
    name: Annotated[str, typer.Argument(help="A dataset, for its newest audit; or a comparison's name.")],
    truth: Annotated[str, typer.Option(help="The metadata field that holds each match's answer.")],
    labels: Count = 300,
) -> None:
    """Answer stored draws from a metadata field, as for the demo. The labels stay, as imported ones.

    They count as true, so never name a program's guesses. `sheets withdraw DATASET FIELD` takes them back.
    """
    with open_client() as client:
        if not name.startswith("comparisons/"):
            name = GoalOptions().audit_of(client, client.dataset(resolve(client, name))).name
        count = _answer(client, name, field_name(truth), labels, lambda: False, LABEL_KIND_IMPORT)
    say(f"Labelled {count:,} matches.")


def _answer(
    client: Client, draws: str, field: str, most: int, enough: Callable[[], bool], kind: LabelKind.ValueType
) -> int:
    """Label the draws of an audit or a comparison. Returns how many."""
    spent = 0
    with progress_bar("Labelling") as progress:
        while spent < most and not enough() and (batch := client.draw(draws, min(_BATCH, most - spent))):
            for drawn in batch:
                match = client.rules.GetMatch(GetMatchRequest(name=drawn.name))
                answer = ANSWERS[answer_in(match.id, match.metadata, field)]
                label = Label(match=match.name, answer=answer, kind=kind, file=field)
                client.audits.CreateLabel(CreateLabelRequest(label=label, request_id=uuid4().hex))
            spent += len(batch)
            progress(spent / most, "")
    return spent
