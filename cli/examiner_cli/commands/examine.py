"""The main job: from matches to the page."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from examiner_cli.commands.audits import HINTS
from examiner_cli.commands.clusters import show_clusters
from examiner_cli.importing import importer
from examiner_cli.inputs import InputOptions, show_warnings
from examiner_cli.names import find_corpus
from examiner_cli.options import (
    ClusterOptions,
    EmbedOptions,
    GoalOptions,
    HintFields,
    InputPath,
    PageOptions,
    Pattern,
    RuleOptions,
    Seed,
)
from examiner_cli.output import err, progress_bar, say
from examiner_cli.page import keep_serving, open_page
from examiner_cli.session import Session, open_session
from pattern_examiner.client import Client, OperationError
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.core.progress import Progress, silent
from pattern_examiner.formats import Findings, Reading
from pattern_examiner.patterns.engines import Engine
from pattern_examiner.v1.common_pb2 import Method
from pattern_examiner.v1.embeddings_pb2 import EmbeddingSpec
from pattern_examiner.v1.rules_pb2 import Dataset

Storing = Callable[[Client, Progress], tuple[Dataset, Findings]]


def examine(
    path: InputPath,
    rule_options: RuleOptions,
    goal: GoalOptions,
    reading: InputOptions,
    embedding: EmbedOptions,
    clustering: ClusterOptions,
    page: PageOptions,
    pattern: Pattern = None,
    hint: HintFields = None,
    seed: Seed = 0,
) -> None:
    """Import matches, open the page, and embed and cluster them. Run it again to go on labelling.

    INPUT may also be the name of a stored corpus.
    """
    spec, method = embedding.spec(seed), clustering.chosen_method()
    if re.fullmatch("corpora/[0-9a-f]{20}", path.as_posix()):
        if not (pattern and rule_options.rule) or reading != InputOptions(engine=reading.engine):
            raise InputError("A stored corpus takes --pattern and --rule, and no option for reading files.")
        _examine(
            path,
            partial(_scan, path.as_posix(), pattern, reading.engine, rule_options),
            goal,
            page,
            spec,
            method,
            seed,
            hint or (),
        )
        return
    records = partial(reading.read, path, pattern)
    records(silent)  # a wrong path or regex is refused before anything starts
    title = path.resolve().name
    rule_options.rule = rule_options.rule or title.partition(".")[0] or title
    _examine(
        path,
        partial(_upload, records, title, pattern or "", rule_options),
        goal,
        page,
        spec,
        method,
        seed,
        hint or (),
    )


def start(page: PageOptions) -> None:
    """Run everything in one process, and open the page."""
    with open_session(page.port, lasting=True) as session:
        open_page(session, "/", page)
        keep_serving(session)


def _upload(
    records: Callable[[Progress], Iterable[Document | Match]],
    title: str,
    pattern: str,
    rule: RuleOptions,
    client: Client,
    progress: Progress,
) -> tuple[Dataset, Findings]:
    read = records(progress)
    dataset = client.upload(
        read, rule.rule or title, title=title, pattern=pattern, tag=rule.tag, guideline=rule.guideline
    )
    return dataset, read.findings if isinstance(read, Reading) else Findings()


def _scan(
    name: str, pattern: str, engine: Engine | None, rule: RuleOptions, client: Client, progress: Progress
) -> tuple[Dataset, Findings]:
    key, title = rule.rule or "", find_corpus(client, name).title
    found = client.scan(
        name,
        {key: pattern},
        title=title,
        tag=rule.tag,
        guidelines={key: rule.guideline},
        engine=engine,
        progress=progress,
    )
    return found[key], Findings()


def _store_and_tell(store: Storing, client: Client) -> Dataset:
    with progress_bar("Importing") as progress:
        dataset, findings = store(client, progress)
    say(f"{dataset.match_count:,} matches in {dataset.document_count:,} documents: {dataset.name}")
    show_warnings(findings)
    if findings.answers and findings.options.answered_by:
        say(f"{findings.answers:,} answers are imported as labels. They count as true, and are not draws.")
    elif findings.answers:
        say(
            f"{findings.answers:,} answers are imported. {HINTS} If a person gave them, name them with --answered-by."
        )
    elif dataset.label_count:
        say(f"They were imported before, and {dataset.label_count:,} have a label.")
    return dataset


def _examine(
    path: Path,
    store: Storing,
    goal: GoalOptions,
    page: PageOptions,
    embedding: EmbeddingSpec | None = None,
    method: Method | None = None,
    seed: int = 0,
    hints: Sequence[str] = (),
) -> None:
    with (
        importer(path, partial(_store_and_tell, store)) as imported,
        open_session(page.port, lasting=True) as session,
    ):
        client, dataset = session.client, imported(session)
        if hints:
            client.add_hints(dataset.name, *hints)
            say(f"Hints: {', '.join(hints)}. They steer the draws, and count in no figure.")
        operation = ""
        if not dataset.clustering or embedding or method:
            operation = client.start_clustering(dataset.name, method, embedding=embedding, seed=seed)
        goal.audit_of(client, dataset)  # after that, or it would start an embedding of its own
        open_page(session, f"/{dataset.name}/label", page)
        serve_while_clustering(session, dataset, operation)


def serve_while_clustering(session: Session, dataset: Dataset, operation: str) -> None:
    """Without an `operation`, the dataset has its clusters."""
    clustering = dataset.clustering
    if operation:
        say("You can label now. The draws are uniform until the matches are embedded.")
        try:
            with progress_bar("Clustering") as progress:
                clustering = session.client.wait(operation, progress).result
        except OperationError as error:
            if session.own:  # someone may be labelling already
                say(f"{error} Labelling goes on without clusters.", err)
                keep_serving(session)
            raise
    show_clusters(session.client.clusters(clustering), most=10)
    keep_serving(session)
