"""How often an audit's interval holds the truth when errors hide where the model is sure.

    python -m benchmarks.hidden

one family       a model that never learns is sure of 1 to 5% of the matches, and wrong
many families    the audit's own model learns each small family of errors once a draw has found it
"""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

import pattern_examiner as pe
from benchmarks.verdict import World, opener_for, play
from pattern_examiner.estimation import Ledger, estimate_precision

SIZE = 3000
ROUNDS = (10, 30)
MODELS = {"good": (6, 5), "very good": (8, 16), "very good, precise rule": (25, 15)}
"""The mean and the standard deviation of the log-odds that each believes."""


def one_family(model: str, share: float) -> World:
    """The errors lie among the two fifths of the matches that the model is surest are OK."""
    rng, (mean, spread) = np.random.default_rng(0), MODELS[model]
    belief = expit(mean + spread * rng.normal(size=SIZE)).clip(1e-4, 1 - 1e-4)
    truth = rng.random(SIZE) < belief
    surest = np.flatnonzero(truth & (belief >= np.quantile(belief, 0.6)))
    truth[rng.choice(surest, round(share * SIZE), replace=False)] = False
    return World(truth, belief)


def many_families(count: int, wrong: float) -> tuple[NDArray[np.bool_], pe.Features]:
    """Families of equal size, each right or wrong as a whole. The features tell only a match's family."""
    family, table = np.arange(SIZE) % count, sparse.csr_array(np.eye(count, dtype=np.float32))
    return family >= wrong * count, pe.Features(family, table, {"family": table}, np.ones(count, bool))


def coverages(truth: NDArray[np.bool_], audits: Iterable[Ledger]) -> NDArray[np.float64]:
    """After each number of `ROUNDS`."""

    def holds(ledger: Ledger) -> Iterator[bool]:
        for count in ROUNDS:
            rounds = ledger.rounds[:count]
            labels = {unit: ledger.labels[unit] for one in rounds for unit in one.units}
            estimate = estimate_precision(replace(ledger, rounds=rounds, labels=labels))
            yield estimate.low <= truth.mean() <= estimate.high

    return np.mean([list(holds(ledger)) for ledger in audits], axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=1000, help="audits in each world with one family")
    parser.add_argument("--learning-runs", type=int, default=200, help="and in each with many")
    options = parser.parse_args()
    print("coverage after", *(f"{10 * count} draws" for count in ROUNDS), sep="  ")
    for count in (60, 200):
        for wrong in (0.05, 0.2):
            truth, features = many_families(count, wrong)
            openers = (opener_for(SIZE, features, seed) for seed in range(options.learning_runs))
            found = coverages(truth, (play(truth, opener, max(ROUNDS)) for opener in openers))
            print(f"{count} families, {wrong:.0%} wrong:", *found.round(3), flush=True)
    for model in MODELS:
        for share in (0.01, 0.02, 0.03, 0.05):
            world = one_family(model, share)
            audits = (
                play(world.truth, world.stubborn(seed), max(ROUNDS), ahead=5) for seed in range(options.runs)
            )
            print(
                f"one family of {share:.0%}, {model}:", *coverages(world.truth, audits).round(3), flush=True
            )


if __name__ == "__main__":
    main()
