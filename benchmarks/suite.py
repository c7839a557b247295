"""`test` beside a bare scan with Python's `re`, each as a whole process, on a folder of notes and on a CSV file.

    python -m benchmarks.suite NOTES

NOTES is a folder of text files, which are repeated, each copy with a line of its own. The suite has 300 labels.
"""

import argparse
import csv
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path

from pattern_examiner import Document
from pattern_examiner.patterns.searching import find_matches
from pattern_examiner.suites.making import LabelledNote, cases_of_label, make_suite

RULES = {
    "Medication": r"(?i)\b\w+(mycin|cillin|azole|olol|pril|one|mab)\b",
    "Dosage": r"(?P<amount>\d+(\.\d+)?)\s?(mg|g|mL|units)\b(/\w+)*",
    "Words": r"aspirin|heparin|warfarin",
}
BARE = """
import csv, pathlib, re, sys
pattern, path = re.compile(sys.argv[1]), pathlib.Path(sys.argv[2])
if path.is_dir():
    notes = (file.read_text("utf-8") for file in path.iterdir())
else:
    notes = (row["text"] for row in csv.DictReader(path.open(newline="", encoding="utf-8")))
print(sum(1 for note in notes for _ in pattern.finditer(note)))
"""


def write_notes(notes, folder):
    (folder / "notes").mkdir()
    for note in notes:
        (folder / "notes" / f"{note.id}.txt").write_text(note.text, "utf-8")
    with (folder / "notes.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "text"), *((note.id, note.text) for note in notes)])
    return folder / "notes", folder / "notes.csv"


def write_suite(notes, rule, pattern, path):
    matches, chance, cases, found = (
        list(find_matches(notes, pattern)),
        random.Random(0),
        defaultdict(list),
        defaultdict(list),
    )
    for one in matches:
        found[one.text].append(one)
    for one in chance.sample(matches, 300):
        cases[one.text] += cases_of_label(one.start, one.end, chance.random() < 0.8, one.extracted)
    labelled = (LabelledNote(rule, text, own, found[text]) for text, own in cases.items())
    make_suite(labelled, {rule: len(matches)}).save(path)


def seconds(command):
    """By the clock, and of the processor."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("notes", type=Path)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    texts = cycle(file.read_text("utf-8") for file in sorted(options.notes.glob("*.txt")))
    notes = [Document(f"n{n}", f"{text}\nVisit {n}.") for n, text in enumerate(islice(texts, options.count))]
    print(f"{len(notes):,} notes, {sum(len(note.text) for note in notes) / 1e6:.0f} million characters")
    with tempfile.TemporaryDirectory() as folder:
        inputs, suite = write_notes(notes, Path(folder)), Path(folder, "suite.jsonl")
        for rule, pattern in RULES.items():
            write_suite(notes, rule, pattern, suite)
            for path in inputs:
                ours = [sys.executable, "-m", "examiner_cli", "test", suite, path, "--pattern", pattern]
                pairs = [
                    (*seconds(ours), *seconds([sys.executable, "-c", BARE, pattern, path]))
                    for _ in range(options.runs)
                ]
                wall, cpu, bare_wall, bare_cpu = map(statistics.median, zip(*pairs, strict=True))
                print(
                    f"{rule:11}{path.name:10} test {wall:.2f} s, bare {bare_wall:.2f} s, more {wall - bare_wall:+.2f} s;"
                    f" of the processor {cpu:.2f} s, {bare_cpu:.2f} s, {cpu - bare_cpu:+.2f} s",
                    flush=True,
                )


if __name__ == "__main__":
    main()
