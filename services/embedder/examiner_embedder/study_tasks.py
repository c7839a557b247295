"""The embedder's jobs for a study. A rule is known by its place in the study."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from examiner_common.jobs.work import Work
from examiner_common.passages import save_cuts
from examiner_common.records import is_blank, read_documents, read_match_records
from examiner_common.studies import StoredLayout, save_expected
from pattern_examiner.core.features import Indices
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.embedding import WordVectors
from pattern_examiner.embedding.storage import Stored, read_document, write_document
from pattern_examiner.recall import Marks, Preparation, cut_passages
from pattern_examiner.study import WordIndex, WordRates, expect_misses, index_words, learn_rule
from pattern_examiner.v1.jobs_pb2 import GuessStudyTask, LayOutTask, LearnStudyTask


class _Models(Stored):
    index: WordIndex | None
    rules: list[Preparation | WordRates | None]


def lay_out(task: LayOutTask, work: Work) -> None:
    """The gateway alone knows the patients, and how the corpus numbers its passages. It adds both."""
    documents = _documents(work)
    work.progress(0.1, "Cutting passages")
    passages, places = cut_passages(documents), {one.id: place for place, one in enumerate(documents)}
    notes, units, none = [], [], np.zeros(0, np.int32)
    for indices, matches in _rules(work, documents, task.rule_count):
        notes.append(np.array([places[match.document_id] for match in matches], np.int32))
        units.append(indices)
    layout = StoredLayout(
        passages=passages, notes=notes, match_units=units, passage_units=none, patients=none
    )
    work.save("layout", layout.save)
    work.save("cuts", lambda folder: save_cuts(folder, list(places), passages.note, passages.end))


def learn_study(task: LearnStudyTask, work: Work) -> None:
    documents, words = _documents(work), WordVectors.load(work.open("words"))
    rules = {
        str(place): matches for place, (_, matches) in enumerate(_rules(work, documents, task.rule_count))
    }
    work.progress(0, "Counting words")
    passages = cut_passages(documents)
    models = _Models(index=index_words(documents, passages, rules), rules=[])
    for name, matches in rules.items():
        work.progress((1 + len(models.rules)) / (2 + len(rules)), "Learning from the matches")
        models.rules.append(learn_rule(documents, passages, name, matches, models.index, words))
    work.save("models", lambda folder: write_document(models, folder / "models.json"))
    _keep_guesses(models, [{}] * len(rules), task.gaps, work)


def guess_study(task: GuessStudyTask, work: Work) -> None:
    path = work.open("models") / "models.json"
    marks = [
        {one.passage: [(span.start, span.end) for span in one.spans] for one in rule.marks}
        for rule in task.rules
    ]
    _keep_guesses(_Models.model_validate(read_document(path), context=path), marks, task.gaps, work)


def _keep_guesses(models: _Models, marks: Sequence[Marks], gaps: Sequence[int], work: Work) -> None:
    def fill(folder: Path) -> None:
        for place, (model, own) in enumerate(zip(models.rules, marks, strict=True)):
            if (expected := expect_misses(str(place), model, own, models.index)) is not None:
                save_expected(folder, place, expected, gaps)

    work.save("guesses", fill)


def _documents(work: Work) -> list[Document]:
    records = read_documents(work.store, work.lease.inputs["documents"])
    return [Document(one.id, one.text) for one in records if not is_blank(one.id)]


def _rules(work: Work, documents: Sequence[Document], count: int) -> Iterator[tuple[Indices, list[Match]]]:
    """Each one's matches that can be read, with their indices. One that has no match brings no input."""
    texts: Mapping[str, str] = {one.id: one.text for one in documents}
    for place in range(count):
        role = f"matches.{place}"
        records = read_match_records(work.store, work.lease.inputs[role]) if work.has(role) else ()
        matches = {
            index: Match(one.id, one.document_id, texts[one.document_id], one.start, one.end)
            for index, one in enumerate(records)
            if one.document_id in texts
        }
        yield np.fromiter(matches, np.int32), list(matches.values())
