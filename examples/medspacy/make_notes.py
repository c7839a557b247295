"""Writes synthetic notes to notes.csv, and every true mention in them to truth.csv."""

import csv
import random

NOTES = 120
NAMES = {
    "Pneumonia": ["pneumonia", "pneumonia", "pneumonia", "PNA", "lung infection"],
    "Embolism": ["pulmonary embolism", "pulmonary embolism", "PE", "PE", "pulmonary embolus"],
}
"""The rules know all but the last of each."""
FINDINGS = [
    ("The scan shows {} on the right.", False),
    ("Treatment for {} was started today.", False),
    ("Admitted with {} and a fast pulse.", False),
    ("No evidence of {} on the scan.", True),
    ("Imaging has nothing to suggest {} today.", True),
    ("The team thinks that {} is off the table.", True),
]
"""With whether each is negated. ConText does not know the last."""
OTHER = [
    "PE: alert, and breathing easily.",  # the physical examination
    "PE: crackles at the left base.",
    "The pneumonia vaccine is due in the autumn.",
    "Slept well, and ate breakfast.",
    "Walks to the end of the corridor.",
    "The family will visit tomorrow.",
]


def main() -> None:
    chance = random.Random(0)
    notes, truth = [("document_id", "text")], [("document_id", "start", "end", "rule", "negated")]
    for number in range(1, NOTES + 1):
        note_id = f"note-{number:03}"
        text = f"Aged {chance.randint(30, 95)}, with a cough for {chance.randint(2, 20)} days. "
        text += f"Pulse {chance.randint(55, 130)}, saturation {chance.randint(86, 99)}%.\n"
        for rule in chance.sample(sorted(NAMES), chance.randint(0, 2)):
            name, (sentence, negated) = chance.choice(NAMES[rule]), chance.choice(FINDINGS)
            start = len(text) + sentence.index("{}")
            truth.append((note_id, start, start + len(name), rule, negated))
            text += sentence.format(name) + "\n"
        notes.append((note_id, text + chance.choice(OTHER)))
    for name, rows in (("notes.csv", notes), ("truth.csv", truth)):
        with open(name, "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)


if __name__ == "__main__":
    main()
