"""Recall audits on generated data: how often they are wrong, and how long they take on a large corpus.

python -m benchmarks.recall worlds [--runs 200]
python -m benchmarks.recall scale [--notes 100000]
"""

import argparse
import resource
import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pattern_examiner import Document, Match
from pattern_examiner.embedding import WordTraining
from pattern_examiner.estimation import CountFrame, Frame, Goal, Sample, draw_rounds
from pattern_examiner.estimation.arrays import Floats, Ints, Mask
from pattern_examiner.recall import RecallEstimate, estimate_recall, guess_misses, prepare
from pattern_examiner.recall.marks import Offsets

PASSAGES, MATCHES = 4000, 600


@dataclass(frozen=True)
class World:
    """The truth, and what a model guesses."""

    misses: Ints
    guesses: Floats
    ok: Mask

    @property
    def recall(self) -> float:
        return self.ok.sum() / (self.ok.sum() + self.misses.sum())

    @property
    def f1(self) -> float:
        return 2 * self.ok.sum() / (self.ok.sum() + len(self.ok) + self.misses.sum())

    def samples(self, seed: int, goal: Goal | None = None) -> Iterator[tuple[Sample[int], Sample[bool]]]:
        """The passages and the matches after each round. The matches get a round for every three of passages."""
        passages: Sample[int] = Sample(CountFrame(np.arange(PASSAGES), expected=self.guesses), 2 * seed, goal)
        matches: Sample[bool] = Sample(Frame(np.arange(MATCHES)), 2 * seed + 1)
        while units := passages.draw():
            passages.labels.update({unit: int(self.misses[unit]) for unit in units})
            if len(passages.rounds) % 3 == 1:
                matches.labels.update({unit: bool(self.ok[unit]) for unit in matches.draw()})
            yield passages, matches

    def audit(self, seed: int, rounds: int, goal: Goal | None = None, every: int = 1) -> RecallEstimate:
        """Stop after so many rounds, or at the first look, one in `every` rounds, at which the goal is reached."""
        for number, (passages, matches) in enumerate(self.samples(seed, goal), 1):
            if number == rounds or (goal and number % every == 0):
                estimate = estimate_recall(passages.ledger, matches.ledger, goal)
                if number == rounds or estimate.done:
                    return estimate
        return estimate_recall(passages.ledger, matches.ledger, goal)


def worlds() -> dict[str, World]:
    """In the hidden ones, some misses lie just where the model expects the fewest."""
    random = np.random.default_rng(0)
    rates = random.gamma(0.1, 0.5, PASSAGES) + 1e-4
    foreseen, ok = random.poisson(rates), random.random(MATCHES) < 0.8

    def hidden(passages: int, each: int = 1) -> Ints:
        return np.bincount(np.argsort(rates)[:passages], minlength=PASSAGES) * each

    return {
        "good model": World(foreseen, rates, ok),
        "useless model": World(foreseen, random.permutation(rates), ok),
        "no misses": World(0 * foreseen, rates, ok),
        "a third hidden": World(foreseen + hidden(100), rates, ok),
        "all hidden": World(hidden(150), rates, ok),
        "few, all hidden": World(hidden(55), rates, ok),
        "hidden in fours": World(hidden(40, 4), rates, ok),
        "fours behind single misses": World(foreseen + hidden(40, 4), rates, ok),
    }


def generated(
    notes: int, sentences: int, seed: int = 0
) -> tuple[list[Document], list[Match], list[list[Offsets]]]:
    """Notes in a made-up language, a rule that knows three quarters of its drugs, and each note's misses."""
    random = np.random.default_rng(seed)
    syllables = [first + second for first in "bdgklmnprstv" for second in "aeiou"]
    words = [
        "".join(random.choice(syllables, 1 + len(str(rank)) // 2 + rank % 2))
        for rank in range(2 * notes + 500)
    ]
    drugs = [
        "".join(random.choice(syllables, 2)) + ("mycin", "pril", "olol")[rank % 3] for rank in range(200)
    ]
    documents, matches, misses = [], [], []
    for note in range(notes):
        text, found, missed = "", [], []
        ranks = (len(words) ** random.random((sentences, 12))).astype(int) - 1  # Zipf's law
        for some, drug in zip(
            ranks.tolist(), random.integers(0, 10 * len(drugs), sentences).tolist(), strict=True
        ):
            text += " ".join(words[rank] for rank in some).capitalize()
            if drug < len(drugs):
                text += " on "
                (found if drug % 4 else missed).append((len(text), len(text) + len(drugs[drug])))
                text += f"{drugs[drug]} {5 + drug % 7} mg"
            text += ". "
        documents.append(Document(f"n{note}", text, metadata={"ward": ("east", "west", "west")[note % 3]}))
        matches += [Match(f"n{note}:{start}", f"n{note}", text, start, end) for start, end in found]
        misses.append(missed)
    return documents, matches, misses


def report_worlds(runs: int) -> None:
    """The bar is the true recall, where either verdict is as likely as a wrong one can be."""
    print("world | misses | coverage at 300 draws | at a width of 0.2 | passes | fails")
    for name, world in worlds().items():
        coverage = [
            np.mean([one.low <= world.recall <= one.high for one in intervals])
            for rounds, goal in ((30, None), (100, Goal(width=0.2)))
            for intervals in [[world.audit(seed, rounds, goal, 2).recall for seed in range(runs)]]
        ]
        bar = Goal(bar=min(world.recall, 0.999))
        verdicts = [world.audit(seed, 60, bar, 5).verdict for seed in range(runs)]
        figures = *coverage, verdicts.count("pass") / runs, verdicts.count("fail") / runs
        print(name, world.misses.sum(), *(f"{one:.3f}" for one in figures), sep=" | ", flush=True)


def report_scale(notes: int) -> None:
    """Times are the processor's, so that other work on the machine matters less."""
    documents, matches, misses = generated(notes, 20)
    began = time.process_time()
    words = WordTraining().train([document.text for document in documents])
    trained = time.process_time()
    preparation = prepare(documents, matches, words=words)
    passages = preparation.passages
    print(
        f"{notes:,} notes, {len(preparation.word):,} tokens, {len(passages):,} passages, {len(matches):,} matches"
    )
    print(f"word vectors {trained - began:.1f} s, preparation {time.process_time() - trained:.1f} s")
    sample: Sample[int] = Sample(CountFrame(np.arange(len(passages)), costs=passages.cost), 0)
    marks: dict[int, list[Offsets]] = {}
    seconds = []
    for number in range(80):
        began = time.process_time()
        if number % 2 == 0:
            guesses = guess_misses(preparation, marks)
        sample.rounds += draw_rounds(sample.ledger, sample.frame, 0, guesses=guesses)
        seconds.append(time.process_time() - began)
        for unit in sample.ledger.pending():
            start, end = passages.start[unit], passages.end[unit]
            marks[unit] = [span for span in misses[passages.note[unit]] if start <= span[0] < end]
            sample.labels[unit] = len(marks[unit])
    for name, some in (("with a new fit", seconds[::2]), ("without", seconds[1::2])):
        print(f"a round, {name}: median {np.median(some):.2f} s, longest {max(some):.2f} s")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=("worlds", "scale"))
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--notes", type=int, default=100_000)
    options = parser.parse_args()
    if options.part == "worlds":
        report_worlds(options.runs)
    else:
        report_scale(options.notes)


if __name__ == "__main__":
    main()
