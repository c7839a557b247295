"""Studies on long generated records: the figures by patient, beside chart review.

python -m benchmarks.study [--runs 40] [--minutes 120] [--patients 1000]
"""

import argparse
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pattern_examiner import Document, Match, Study, embed
from pattern_examiner.recall.marks import Offsets
from pattern_examiner.recall.passages import SCREEN_COST
from pattern_examiner.study import Item, train_words

WORD, MATCH, MARK = 0.25, 10.0, 5.0
"""Seconds to read a word, to judge a match in its context, and to mark a mention."""
FIGURES = ("patient_ppv", "patient_sensitivity")


@dataclass(frozen=True)
class World:
    """Notes, one rule's matches, and the truth."""

    documents: list[Document]
    matches: list[Match]
    ok: list[bool]
    misses: Mapping[str, list[Offsets]]

    def truth(self) -> dict[str, float]:
        found, missed = sum(self.ok), sum(map(len, self.misses.values()))
        figures = {
            "precision": (found, len(self.ok)),
            "recall": (found, found + missed),
            "f1": (2 * found, found + missed + len(self.ok)),
        }
        for level in ("note", "patient"):
            flagged, positive = self.records(level)
            for name, right, among in (
                ("ppv", positive, flagged),
                ("sensitivity", flagged, positive),
                ("specificity", ~flagged, ~positive),
                ("npv", ~positive, ~flagged),
            ):
                figures[f"{level}_{name}"] = (right & among).sum(), among.sum()
        return {name: part / whole if whole else np.nan for name, (part, whole) in figures.items()}

    def records(self, level: str) -> tuple[Any, Any]:
        """Whether each is flagged, and whether it is positive, in the order of their names."""
        record = {one.id: one.id if level == "note" else one.patient_id for one in self.documents}
        true = [m.document_id for m, ok in zip(self.matches, self.ok, strict=True) if ok]
        notes = [m.document_id for m in self.matches], true + [n for n, some in self.misses.items() if some]
        flagged, positive = (np.isin(sorted(set(record.values())), [record[n] for n in one]) for one in notes)
        return flagged, positive

    def answer(self, study: Study, item: Item) -> float:
        """As a reviewer who is never wrong. Gives the seconds."""
        if (passage := item.passage) is None:
            assert item.match is not None
            study.label(item, self.ok[item.match], seconds=MATCH)
            return MATCH
        spans = [one for one in self.misses[passage.document_id] if passage.start <= one[0] < passage.end]
        seconds = WORD * (len(passage.wording.split()) + SCREEN_COST) + MARK * len(spans)
        study.mark(item, dict.fromkeys(item.rules, spans), seconds)
        return seconds

    def run(self, study: Study) -> Study:
        """Until it asks no more."""
        while items := study.draw():
            for item in items:
                self.answer(study, item)
        return study


def long_records(
    patients: int, notes: int = 20, sentences: int = 5, positive: float = 0.02, seed: int = 0
) -> World:
    """A rule for a disease, which also matches it in a relative or denied, and misses two of its names.

    A positive patient has it in about a quarter of the notes. One in five has it only by the names that the rule
    misses. As many patients as are positive have a wrong match.
    """
    random = np.random.default_rng(seed)
    syllables = [first + second for first in "bdgklmnprstv" for second in "aeiou"]
    words = ["".join(random.choice(syllables, 1 + len(str(rank)) // 2 + rank % 2)) for rank in range(1000)]
    documents, matches, ok, misses = [], [], [], {}
    for patient, kind in enumerate(random.permutation(patients) / (positive * patients)):
        for number in range(notes):
            name, text, found = f"p{patient}n{number}", "", list[Offsets]()
            misses[name] = list[Offsets]()
            special = (
                random.integers(sentences) if kind < 2 and random.random() < 0.25 + (number == 0) else -1
            )
            for place, ranks in enumerate((len(words) ** random.random((sentences, 10))).astype(int) - 1):
                text += " ".join(words[rank] for rank in ranks).capitalize()
                if place == special:
                    true = kind < 1 and (kind < 0.2 or random.random() < 0.9)
                    missed = true and (kind < 0.2 or random.random() < 0.15)
                    cues = ["treated for", "known"] if true else ["mother had", "no sign of"]
                    text += f" {random.choice(cues if random.random() < 0.8 else ['with'])} "
                    term = str(random.choice(["sarcoid", "Boeck disease"])) if missed else "sarcoidosis"
                    (misses[name] if missed else found).append((len(text), len(text) + len(term)))
                    ok += [] if missed else [bool(true)]
                    text += term
                text += ". "
            documents.append(
                Document(name, text, f"p{patient}", {"date": f"{2020 + number % 2}-03-0{1 + number % 9}"})
            )
            matches += [Match(f"{name}:{start}", name, text, start, end) for start, end in found]
    return World(documents, matches, ok, misses)


def chart_review(world: World, seconds: float, flagged_first: bool) -> Any:
    """Wilson's intervals from random records, each read up to its first true mention. Shape (runs, figures, 2).

    `flagged_first` reads flagged patients only, which is usual for a PPV, and gives no sensitivity.
    """
    flagged, positive = world.records("patient")
    true = {m.document_id for m, ok in zip(world.matches, world.ok, strict=True) if ok}
    cost, stopped = dict.fromkeys(sorted({one.patient_id for one in world.documents}), 0.0), set()
    for one in world.documents:
        if one.patient_id not in stopped:
            cost[one.patient_id] += WORD * (len(one.text.split()) + SCREEN_COST)
            if one.id in true or world.misses[one.id]:
                stopped.add(one.patient_id)
    costs, random, ends = np.array(list(cost.values())), np.random.default_rng(0), []
    for _ in range(1000):
        order = random.permutation(np.flatnonzero(flagged | (not flagged_first)))
        read = order[: np.searchsorted(costs[order].cumsum(), seconds) + 1]
        total = np.array([flagged[read].sum(), positive[read].sum() * (not flagged_first)])
        share = (flagged & positive)[read].sum() / total.clip(1) * (total > 0)
        size = total.clip(1e-9) / max(1 - len(read) / len(order), 1e-9)
        centre, reach = share + 1.92 / size, 1.96 * np.sqrt(share * (1 - share) / size + (0.98 / size) ** 2)
        ends.append(np.column_stack([centre - reach, centre + reach]) / (1 + 3.84 / size[:, None]))
    return np.array(ends).clip(0, 1)


def report_records(runs: int, minutes: float, patients: int) -> None:
    """A saving is (the mean width of chart review / that of the study)². Widths under 0.005 count as that."""
    world = long_records(patients)
    truth, words = np.array([world.truth()[one] for one in FIGURES]), train_words(world.documents)
    rules, features = {"rule": world.matches}, {"rule": embed(world.matches, words=words)}
    studies = (
        Study(world.documents, rules, FIGURES, s, minutes=minutes, words=words, features=features)
        for s in range(runs)
    )
    results = [world.run(study).estimate()["rule"] for study in studies]
    methods = {
        "study": np.array([[(one[figure].low, one[figure].high) for figure in FIGURES] for one in results]),
        "chart review": chart_review(world, 60 * minutes, False),
        "of flagged patients": chart_review(world, 60 * minutes, True),
    }
    widths = {name: np.diff(ends).mean(axis=0).ravel().clip(0.005) for name, ends in methods.items()}
    print(
        f"{len(world.documents):,} notes, {len(world.matches)} matches\nmethod | figure | truth | width | coverage | saving"
    )
    for name, ends in methods.items():
        covered = ((ends[..., 0] - 1e-9 <= truth) & (truth <= ends[..., 1] + 1e-9)).mean(axis=0)
        for figure, *row in zip(
            FIGURES, truth, widths[name], covered, (widths["chart review"] / widths[name]) ** 2, strict=True
        ):
            if (name, figure) != ("of flagged patients", "patient_sensitivity"):
                print(name, figure, *(f"{one:.3f}" for one in row), sep=" | ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--minutes", type=float, default=120)
    parser.add_argument("--patients", type=int, default=1000)
    options = parser.parse_args()
    report_records(options.runs, options.minutes, options.patients)


if __name__ == "__main__":
    main()
