"""How many labels an audit saves, and how well the clusters sort, beside peers on the same tasks and budgets.

    python -m benchmarks.labels TASK ... [--plot docs/images/labels.svg]

A TASK is a span table with the answer in the field `ok`. Each method gives a 95% interval for its precision:

audit        ours
random       a simple random sample, with Wilson's interval for a finite population
thesis       the thesis's recipe and spectral clustering, with ten labels a cluster, joined by the clusters' sizes
stratified   our clusters, one for every 20 labels, each sampled in proportion to its size
ppi_py       PPI++ on a random sample, with our model on our features fitted in five folds; needs ppi-python

saving       how many times more labels `random` needs for an interval as narrow; a geometric mean over tasks
coverage     the share of intervals that hold the true precision
sorted       the share of matches that get the right call when ten labels decide each of 40 clusters

With --hint, `audit` and `ppi_py` get the same made-up judge's probabilities.
With --bertopic, BERTopic sorts too, from the 80 characters on each side of a match. It downloads its model.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, ndtri
from scipy.stats import gmean, hypergeom

import pattern_examiner as pe
from pattern_examiner.estimation import Hint, Stratum, estimate_stratified
from pattern_examiner.estimation.intervals import Z_95
from pattern_examiner.estimation.predictors.model import guess
from pattern_examiner.experiments.canvas import BLUE, INK, ORANGE, render
from pattern_examiner.experiments.scoring import score_clustering

CLUSTERS = 40
FOLDS = 5
THESIS_SPECTRAL = {"similarity": "linear", "diffusion": False}
LINES = {
    "audit": ("PatternExaminer", BLUE, "o-"),
    "ppi_py": ("ppi_py, with the same model", ORANGE, "s-"),
    "stratified": ("Stratified by our clusters", ORANGE, "^--"),
    "thesis": ("The thesis's procedure", INK, "v:"),
    "random": ("A random sample", INK, "x-"),
}

Outcome = tuple[float, float, int]
"""The ends of an interval, and the labels that it took."""


@dataclass(frozen=True)
class Task:
    matches: Sequence[pe.Match]
    truth: NDArray[np.bool_]
    recipe: str
    hint_accuracy: float | None = None

    @classmethod
    def read(cls, path: Path, recipe: str, precision: float | None, noise: float) -> "Task":
        """In random order, with wrong matches dropped up to `precision`, and then a share of answers flipped."""
        matches, rng = pe.read_matches(path), np.random.default_rng(0)
        truth = np.array([str(match.metadata["ok"]).lower() in ("true", "1") for match in matches])
        kept = rng.permutation(len(truth))
        if precision:
            kept = kept[truth[kept] | (np.cumsum(~truth[kept]) <= truth.sum() * (1 / precision - 1))]
            rng.shuffle(kept)
        return cls([matches[at] for at in kept], truth[kept] ^ (rng.random(len(kept)) < noise), recipe)

    @cached_property
    def features(self) -> pe.Features:
        return pe.embed(self.matches, self.recipe)

    @cached_property
    def hints(self) -> dict[str, NDArray[np.float64]]:
        """An overconfident judge's P(OK). Half its noise is shared by matches of one wording after one word."""
        if self.hint_accuracy is None:
            return {}
        keys = [(one.matched.lower(), *one.text[: one.start].lower().split()[-1:]) for one in self.matches]
        rng = np.random.default_rng(0)
        shared = {key: rng.normal() for key in dict.fromkeys(keys)}
        noise = (np.array([shared[key] for key in keys]) + rng.normal(size=len(keys))) / np.sqrt(2)
        return {"judge": expit(4 * (ndtri(self.hint_accuracy) * (2 * self.truth - 1) + noise))}

    @cached_property
    def thesis_features(self) -> pe.Features:
        return pe.embed(self.matches, "thesis")


def audit(task: Task, budgets: list[int], runs: int) -> Iterator[Outcome]:
    """Every method yields each run's outcomes in turn, one for each budget."""
    for seed in range(runs):
        running = pe.Audit(task.features, seed, hints=task.hints)
        for budget in budgets:
            while len(running.labels) < budget:
                for index in running.draw()[: budget - len(running.labels)]:
                    running.label(index, task.truth[index])
            estimate = running.estimate()
            yield estimate.low, estimate.high, budget


def wilson_ends(ok: NDArray[np.int64] | int, labels: int, population: int) -> tuple[float, float]:
    """The textbook interval, without the product's extra care near 0 and 1."""
    share, pull = ok / labels, Z_95**2 * (1 / labels - 1 / population)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (share + pull / 2 - reach) / (1 + pull), (share + pull / 2 + reach) / (1 + pull)


def random_sample(task: Task, budgets: list[int], runs: int) -> Iterator[Outcome]:
    for seed in range(runs):
        answers = np.random.default_rng(seed).permutation(task.truth)
        for budget in budgets:
            yield *wilson_ends(answers[:budget].sum(), budget, len(answers)), budget


def by_clusters(
    truth: NDArray[np.bool_], plans: list[tuple[NDArray[np.int64], NDArray[np.int64]]], runs: int
) -> Iterator[Outcome]:
    """A plan is each match's cluster, and how many labels each cluster is to get."""
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        for clusters, wanted in plans:
            sizes, ok = np.bincount(clusters), np.bincount(clusters, truth).astype(int)
            taken = np.minimum(wanted, sizes)
            found = rng.hypergeometric(ok, sizes - ok, taken)
            estimate = estimate_stratified(list(map(Stratum, sizes, found, taken)))
            yield estimate.low, estimate.high, taken.sum()


def thesis(task: Task, budgets: list[int], runs: int) -> Iterator[Outcome]:
    clusterings = [pe.cluster(task.thesis_features, k=budget // 10, **THESIS_SPECTRAL) for budget in budgets]
    return by_clusters(task.truth, [(one, np.full(one.max() + 1, 10)) for one in clusterings], runs)


def stratified(task: Task, budgets: list[int], runs: int) -> Iterator[Outcome]:
    plans = []
    for budget in budgets:
        clusters = pe.cluster(task.features, k=budget // 20)
        sizes = np.bincount(clusters)
        plans.append((clusters, np.maximum(2, np.rint(budget * sizes / sizes.sum())).astype(int)))
    return by_clusters(task.truth, plans, runs)


def prediction_powered(task: Task, budgets: list[int], runs: int) -> Iterator[Outcome]:
    from ppi_py import ppi_mean_ci

    y, hints = task.truth.astype(float), [Hint(one) for one in task.hints.values()]
    for seed in range(runs):
        order = np.random.default_rng(seed).permutation(len(y))
        for budget in budgets:
            sample, rest, f = order[:budget], order[budget:], np.zeros(len(y))
            for held_out in np.array_split(sample, FOLDS):
                training, answers = np.setdiff1d(sample, held_out), np.full(len(y), np.nan)
                answers[training] = y[training]
                guesses = guess(task.features, answers, training, hints).f
                f[held_out] = guesses[held_out]
                f[rest] += guesses[rest] / FOLDS
            [low], [high] = ppi_mean_ci(y[sample], f[sample], f[rest], alpha=0.05)
            yield max(low, 0), min(high, 1), budget


def bertopic(task: Task) -> NDArray[np.int64]:
    """With its multilingual model, and k-means in place of HDBSCAN, so that it too has 40 clusters."""
    from bertopic import BERTopic
    from sklearn.cluster import KMeans

    passages = [match.text[max(match.start - 80, 0) : match.end + 80] for match in task.matches]
    model = BERTopic(language="multilingual", hdbscan_model=KMeans(CLUSTERS, n_init=3, random_state=0))
    return np.array(model.fit_transform(passages)[0])


def random_width(truth: NDArray[np.bool_], labels: int) -> float:
    """The mean width of a random sample's interval, exactly."""
    ok = np.arange(labels + 1)
    low, high = wilson_ends(ok, labels, len(truth))
    return hypergeom.pmf(ok, len(truth), truth.sum(), labels) @ (high - low)


def measure(task: Task, method: Callable[..., Iterator[Outcome]], budgets: list[int], runs: int) -> NDArray:
    """The mean width, the saving and the coverage at each budget. Shape (3, budgets)."""
    low, high, spent = np.reshape(list(method(task, budgets, runs)), (runs, len(budgets), 3)).T
    width, truth = (high - low).mean(axis=1), task.truth.mean()
    rival = np.array([random_width(task.truth, round(labels)) for labels in spent.mean(axis=1)])
    return np.array([width, (rival / width) ** 2, ((low <= truth) & (truth <= high)).mean(axis=1)])


def plot_widths(budgets: list[int], widths: dict[str, NDArray]) -> str:
    def draw(figure):
        axes = figure.subplots()
        for name, (label, colour, style) in reversed(LINES.items()):
            if name in widths:
                axes.plot(budgets, 100 * widths[name], style, color=colour, label=label, markersize=5)
        axes.set(
            xlabel="Labels", ylabel="Width of the 95% interval, in points", ylim=(0, None), xticks=budgets
        )
        axes.legend()

    return render(draw, 6.4, 3.8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", nargs="+", type=Path)
    parser.add_argument("--labels", type=int, nargs="+", default=[60, 100, 200, 300], help="the budgets")
    parser.add_argument("--runs", type=int, default=200, help="for each task, method and budget")
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--precision", type=float, help="drop wrong matches until the precision is this")
    parser.add_argument("--noise", type=float, default=0, help="then flip this share of the answers")
    parser.add_argument("--hint", type=float, help="how often a made-up hint is right: 0.9 good, 0.5 useless")
    parser.add_argument("--bertopic", action="store_true")
    parser.add_argument("--plot", type=Path, help="write an SVG of the mean width against the labels")
    options = parser.parse_args()
    budgets = sorted(set(options.labels))
    if budgets[0] < 20:
        parser.error("Every budget must be 20 labels or more.")

    methods = {"audit": audit, "random": random_sample, "thesis": thesis, "stratified": stratified}
    if find_spec("ppi_py"):
        methods["ppi_py"] = prediction_powered
    else:
        print("Leaving out ppi_py. To include it: pip install ppi-python")
    sorters = {
        "ours": lambda task: pe.cluster(task.features, k=CLUSTERS),
        "thesis": lambda task: pe.cluster(task.thesis_features, k=CLUSTERS, **THESIS_SPECTRAL),
    } | ({"BERTopic": bertopic} if options.bertopic else {})

    intervals, sorting = {name: [] for name in methods}, {name: [] for name in sorters}
    for path in options.tasks:
        task = Task.read(path, options.recipe, options.precision, options.noise)
        task = replace(task, hint_accuracy=options.hint)
        if len(task.truth) <= budgets[-1]:
            parser.error(f"{path} leaves {len(task.truth)} matches, too few for {budgets[-1]} labels.")
        for name, method in methods.items():
            intervals[name].append(measure(task, method, budgets, options.runs))
        for name, sorter in sorters.items():
            sorting[name].append(score_clustering(sorter(task), task.truth).accuracy)
        savings = (f"{name} {found[-1][1, -1]:.2f}" for name, found in intervals.items())
        shares = (f"{name} {found[-1]:.3f}" for name, found in sorting.items())
        print(f"{path.name.split('.')[0]:24} saving:", *savings, " sorted:", *shares, flush=True)

    print("\nmethod      labels   width  saving (worst)  coverage (worst)")
    for name, found in intervals.items():
        for budget, (width, saving, coverage) in zip(budgets, np.transpose(found), strict=True):
            print(
                f"{name:12}{budget:6}{width.mean():8.3f}{gmean(saving):8.2f} ({saving.min():5.2f})"
                f"{coverage.mean():10.3f} ({coverage.min():.3f})"
            )
    print("\nsorted:", *(f"{name} {np.mean(found):.3f}" for name, found in sorting.items()))
    if options.plot:
        widths = {name: np.mean(found, axis=0)[0] for name, found in intervals.items()}
        options.plot.write_text(plot_widths(budgets, widths), encoding="utf-8")


if __name__ == "__main__":
    main()
