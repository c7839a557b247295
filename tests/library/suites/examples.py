"""A rule with one known fault of each kind, and its labels."""

import re

from pattern_examiner import Document
from pattern_examiner.patterns.searching import find_matches
from pattern_examiner.suites.cases import Case
from pattern_examiner.suites.making import LabelledNote, cases_of_label, make_suite

FILLER = "\nQuiet overnight; wound edges clean, appetite returning, mobilising independently along corridors."
NOTES = [
    Document("mrn-4711", "Started aspirin 75 mg daily.\nGlucose 90 mg/dl." + FILLER),
    Document("mrn-4712", "Heparin 5000 units given, then warfarin 5 mg nightly." + FILLER),
    Document("mrn-4713", "Takes 20 mg."),
    Document("mrn-4714", "Nobody judged these: 1 mg, 2 units." + FILLER),
]
PATTERN = r"(?P<amount>\d+) mg"
FIXED = PATTERN + "(?!/)"


def labelled(notes=NOTES[:3], pattern=PATTERN, rule="Dose"):
    """Concentrations are NOK, and doses in units are marked as missed."""
    for note in notes:
        matches = list(find_matches([note], pattern))
        cases = [
            case
            for one in matches
            for case in cases_of_label(one.start, one.end, note.text[one.end] != "/", one.extracted)
        ]
        cases += [Case(*hit.span(), "missed") for hit in re.finditer(r"\d+ units", note.text)]
        yield LabelledNote(rule, note.text, cases, matches)


def write_suite(path, notes=None, with_notes=False):
    notes = list(labelled() if notes is None else notes)
    make_suite(notes, dict.fromkeys((note.rule for note in notes), 5), with_notes).save(path)
    return path


def as_rows(notes=NOTES):
    return [{"id": note.id, "text": note.text} for note in notes]


def said(changes):
    return sorted((change.what, change.case.matched) for change in changes)
