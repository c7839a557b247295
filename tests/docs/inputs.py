"""The input files that the docs name, all from a few synthetic notes."""

import gzip
import json
import re
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from xml.sax.saxutils import quoteattr

from pattern_examiner.demo import demo_patients
from pattern_examiner.embedding import WordTraining, write_word_vectors
from pattern_examiner.patterns.searching import find_matches
from tests.library.formats.tool_writers import XMI
from tests.library.formats.writers import save_rows

PRESSURE, DRUG = r"\d+/\d+", r"(?i)\b\w+mycin\b"
_DRUGS = ("vancomycin", "azithromycin", "asprin", "clindamycin", "aspirin", "ASA")
_MEDICATION = "|".join(_DRUGS)


def _notes(count, seed):
    """Each names a drug too, which the rule "Drugs" misses in half of them."""
    return [
        replace(
            note,
            id=f"note-{4700 + 1000 * seed + number}",
            text=f"{note.text} Started {_DRUGS[number % 6]} {number + 5} mg for fever.",
            metadata={"ward": note.metadata["department"], "note_date": f"{note.metadata['year']}-03-31"},
        )
        for number, note in enumerate(demo_patients(count, seed))
    ]


NOTES, LATER = _notes(15, seed=0), _notes(15, seed=1)


def is_pressure(match):
    return int(match.matched.partition("/")[0]) > 60


def write_inputs(folder):
    (folder / ".venv").symlink_to(sys.prefix)
    _write_tables(folder)
    _write_annotations(folder)
    _write_database(folder)
    words = WordTraining(language="none").train([note.text for note in NOTES])
    write_word_vectors(words, folder / "cc.et.300.vec.gz", "word2vec")


def _write_tables(folder):
    for name, notes in (("notes.csv", NOTES), ("next-notes.csv", LATER), ("tonight.csv", LATER)):
        rows = [
            {"id": one.id, "text": one.text, "patient_id": one.patient_id, **one.metadata} for one in notes
        ]
        save_rows(folder / name, rows)
    for name, notes in (("output.csv", NOTES), ("next-quarter.csv", LATER)):
        rows = [
            _span(one) | {"rule": rule, "negated": "no"}
            for rule, pattern in (("Blood pressure", PRESSURE), ("Medication", DRUG))
            for one in find_matches(notes, pattern)
        ]
        save_rows(folder / name, rows)
    for name, notes in (
        ("matches.csv", NOTES),
        ("later.csv", LATER),
        ("tasks/pressure.jsonl.gz", NOTES),
        ("estonian/vererohk.csv", LATER),
    ):
        rows = [_span(one) | {"ok": is_pressure(one)} for one in find_matches(notes, PRESSURE)]
        (folder / name).parent.mkdir(exist_ok=True)
        save_rows(folder / name, rows)
    scored = [
        _span(one)
        | {"confidence": int(one.matched.partition("/")[0]), "llm": "yes" if is_pressure(one) else "no"}
        for one in find_matches(NOTES, PRESSURE)
    ]
    save_rows(folder / "scored.csv", scored)
    answers = [{"id": one.id, "answer": is_pressure(one)} for one in find_matches(NOTES, PRESSURE)]
    save_rows(folder / "old-labels.csv", answers[:10])
    save_rows(folder / "model-answers.csv", answers)
    (folder / "estonian/corpus.txt.gz").write_bytes(gzip.compress("\n".join(n.text for n in LATER).encode()))
    for note in NOTES:
        _write(folder / f"notes/{note.id}.txt", note.text)


def _span(match):
    return {"document_id": match.document_id, "text": match.text, "start": match.start, "end": match.end}


def _write_annotations(folder):
    """The same mentions as brat, cTAKES, Label Studio and Prodigy keep them."""
    tasks, answered = [], []
    for note in NOTES:
        drug, dose = re.search(_MEDICATION, note.text), re.search(r"\d+ mg", note.text)
        for name, label, mention in (("annotated", "Medication", drug), ("corpus", "Lab_value", dose)):
            _write(folder / f"{name}/{note.id}.txt", note.text)
            _write(
                folder / f"{name}/{note.id}.ann",
                f"T1\t{label} {mention.start()} {mention.end()}\t{mention[0]}\n",
            )
        mark = f'<textsem:MedicationMention sofa="1" begin="{drug.start()}" end="{drug.end()}"/>'
        sofa = f'<cas:Sofa xmi:id="1" sofaString={quoteattr(note.text)}/>'
        _write(folder / f"ctakes-output/{note.id}.xmi", XMI.format(mark + sofa))
        tasks.append(
            {
                "id": note.id,
                "data": {"text": note.text},
                "annotations": [{"result": [_region(drug, "Medication")]}],
                "predictions": [{"model_version": "v2", "result": [_region(dose, "Dose")]}],
            }
        )
        span = {"start": drug.start(), "end": drug.end(), "label": "Medication"}
        answered.append({"text": note.text, "spans": [span], "answer": "accept"})
    for name in ("tasks.json", "export.json"):
        _write(folder / name, json.dumps(tasks))
    save_rows(folder / "prodigy.jsonl", answered)


def _region(mention, label):
    value = {"start": mention.start(), "end": mention.end(), "text": mention[0], "labels": [label]}
    return {"type": "labels", "value": value}


def _write_database(folder):
    spans = [(n, m.document_id, m.start, m.matched) for n, m in enumerate(find_matches(NOTES, PRESSURE))]
    with closing(sqlite3.connect(folder / "cdm.db")) as database, database:
        database.execute("CREATE TABLE note (note_id, note_text)")
        database.execute('CREATE TABLE note_nlp (note_nlp_id, note_id, "offset", lexical_variant)')
        database.executemany("INSERT INTO note VALUES (?, ?)", [(one.id, one.text) for one in NOTES])
        database.executemany("INSERT INTO note_nlp VALUES (?, ?, ?, ?)", spans)
    _write(folder / "notes.sql", "SELECT * FROM note ORDER BY note_id")
    _write(folder / "spans.sql", "SELECT * FROM note_nlp ORDER BY note_nlp_id")


def _write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
