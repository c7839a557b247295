"""Runs medspaCy over notes, and writes a row for each mention: python pipeline.py NOTES OUTPUT"""

import csv
import sys

import medspacy
from loguru import logger
from rules import MODIFIERS, TARGETS

from pattern_examiner.formats import read_corpus


def main(notes: str, output: str) -> None:
    logger.disable("PyRuSH")  # medspaCy's sentence splitter would log every note, word by word
    nlp = medspacy.load()
    nlp.get_pipe("medspacy_target_matcher").add(TARGETS)
    nlp.get_pipe("medspacy_context").add(MODIFIERS)
    with open(output, "w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["document_id", "start", "end", "match", "rule", "negated"])
        for doc, note_id in nlp.pipe(((note.text, note.id) for note in read_corpus(notes)), as_tuples=True):
            table.writerows(
                [note_id, one.start_char, one.end_char, one.text, one.label_, one._.is_negated]
                for one in doc.ents
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
