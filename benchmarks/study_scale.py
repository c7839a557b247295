"""Thirty rules over one large corpus: a study, beside a separate import of each rule.

    python -m benchmarks.study_scale [--notes 100000] [--rules 30] [--imports 30]

Each side has a `pattern-examiner start` of its own. Each rule finds five drugs, in notes of a made-up language.
With fewer `--imports`, the peer's time is scaled up to all the rules.
"""

import argparse
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

from benchmarks.recall import generated
from pattern_examiner.v1 import studies_pb2 as pb
from pattern_examiner.v1.audits_pb2 import Label
from pattern_examiner.v1.common_pb2 import ANSWER_OK
from pattern_examiner.v1.models_pb2 import ListCorporaRequest, ListModelsRequest
from pattern_examiner.v1.operations_pb2 import ListOperationsRequest
from pattern_examiner.v1.recalls_pb2 import Reading
from pattern_examiner.v1.rules_pb2 import ListRulesRequest
from tests.processes import Server

FIGURES = ("precision", "recall", "patient_ppv", "patient_sensitivity")
SENTENCES, NOTES_OF_A_PATIENT = 8, 5


def pipeline(notes: int, count: int):
    documents, matches, _ = generated(notes, SENTENCES)
    documents = [replace(one, patient_id=f"p{at // NOTES_OF_A_PATIENT}") for at, one in enumerate(documents)]
    drugs, rules = {}, defaultdict(list)
    for match in matches:
        rules[f"Rule {drugs.setdefault(match.matched, len(drugs)) % count + 1}"].append(match)
    return documents, dict(rules)


@contextmanager
def measured(name: str):
    """A server, and a function that prints what it has taken so far."""
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), log_level="INFO") as server:
        parent, peak, stop = psutil.Process(server.process.pid), [0], threading.Event()

        def family():
            return [parent, *parent.children(recursive=True)]

        def watch():
            while not stop.wait(0.5):
                with suppress(psutil.NoSuchProcess):
                    peak[0] = max(peak[0], sum(one.memory_info().rss for one in family()))

        def processor():
            return time.process_time() + sum(sum(one.cpu_times()[:4]) for one in family())

        def say(what: str, times: float = 1):
            disk = sum(
                one.stat().st_size
                for one in server.home.rglob("*")
                if one.is_file() and "reserve" not in one.name
            )
            seconds = (time.monotonic() - began[0]) * times, (processor() - began[1]) * times
            print(f"{name}: {what} after {seconds[0]:.0f} s ({seconds[1]:.0f} s of processor), "
                  f"peak {peak[0] / 1e9:.2f} GB, disk {disk / 1e9:.2f} GB", flush=True)  # fmt: skip

        threading.Thread(target=watch, daemon=True).start()
        began = time.monotonic(), processor()
        yield server.client, say
        stop.set()


def timed(call, *arguments):
    began = time.monotonic()
    return call(*arguments), time.monotonic() - began


def answer_some(client, study: str, count: int) -> None:
    """Only the time matters here, so every match is OK and nothing is missed."""
    seconds, kinds = [], []
    for _ in range(count):
        response, assigning = timed(client.studies.AssignStudyItems, pb.AssignStudyItemsRequest(name=study))
        item = response.items[0]
        answer = pb.StudyAnswer(readings=[Reading(passage=one.name) for one in item.passages])
        if not item.passages:
            answer.label.CopyFrom(Label(match=item.match.name, answer=ANSWER_OK))
        _, saving = timed(
            client.studies.AnswerStudyItem, pb.AnswerStudyItemRequest(name=study, answer=answer)
        )
        seconds.append(assigning + saving)
        kinds.append(bool(item.passages))
    print(
        f"study: save an answer and fill the queue, median {np.median(seconds):.2f} s, longest {max(seconds):.2f} s, "
        f"over {count} with {sum(kinds)} passages"
    )


def report_study(documents, rules, answers: int) -> None:
    with measured("study") as (client, say):
        corpus = client.upload_corpus(documents, "Notes")
        datasets = [client.upload(matches, title, corpus=corpus).name for title, matches in rules.items()]
        say("imported")
        wanted = pb.Study(rules=[pb.StudyRule(dataset=one) for one in datasets], figures=FIGURES)
        study = client.studies.CreateStudy(pb.CreateStudyRequest(study=wanted))
        client.wait(study.operation)
        assert client.studies.AssignStudyItems(pb.AssignStudyItemsRequest(name=study.name)).items
        say("can be labelled")
        for operation in list(client.every(client.operations.ListOperations, ListOperationsRequest())):
            client.wait(operation.name)
        say("every model is trained")
        answer_some(client, study.name, answers)
        for name, call, request in (
            ("list the studies", client.studies.ListStudies, pb.ListStudiesRequest()),
            ("list the rules", client.rules.ListRules, ListRulesRequest()),
            ("get the study's table", client.studies.GetStudy, pb.GetStudyRequest(name=study.name)),
        ):
            print(f"study: {name}, median {np.median([timed(call, request)[1] for _ in range(5)]):.2f} s")
        say("answered")
        words = client.models.ListModels(ListModelsRequest(kind="MODEL_KIND_WORD_VECTORS")).models
        print(
            f"study: {len(client.models.ListCorpora(ListCorporaRequest()).corpora)} corpus, {len(words)} set of word vectors"
        )


def report_imports(documents, rules, count: int) -> None:
    """As a table of matches comes for each rule, with the notes that hold them, and then with all the notes."""
    for name, notes in (("imports of the matched notes", []), ("imports of all the notes", documents)):
        with measured(name) as (client, say):
            for title in list(rules)[:count]:
                client.upload([*notes, *rules[title]], title)
            say(f"{count} imported, scaled to {len(rules)},", len(rules) / count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--notes", type=int, default=100_000)
    parser.add_argument("--rules", type=int, default=30)
    parser.add_argument("--imports", type=int, default=30)
    parser.add_argument("--answers", type=int, default=400)
    options = parser.parse_args()
    documents, rules = pipeline(options.notes, options.rules)
    size = sum(len(one.text) for one in documents) / 1e6
    print(
        f"{len(documents):,} notes of {size:.0f} MB, {len(rules)} rules, {sum(map(len, rules.values())):,} matches"
    )
    report_study(documents, rules, options.answers)
    if options.imports:
        report_imports(documents, rules, min(options.imports, len(rules)))


if __name__ == "__main__":
    main()
