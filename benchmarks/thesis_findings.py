"""Whether each of the thesis's findings holds in the results of thesis_grid.toml.

    python -m benchmarks.thesis_findings RESULTS.csv [--plots FOLDER]

Two settings are compared on each dataset, at 10 and 40 clusters, with all else as the thesis's winner has it.
The interval is Student's, over the datasets.
"""

import argparse
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy import stats

from pattern_examiner.experiments import Result, plot_accuracy, plot_sizes, plot_violins, read_results

Settings = Mapping[str, str]

WINNER = {
    "recipe": "mean",
    "recipe.words": "skipgram",
    "recipe.window": "4",
    "recipe.symmetric": "false",
    "recipe.reduction": "null",
    "clustering": "spectral",
    "clustering.similarity": "linear",
    "clustering.distance": "angular",
}
ANY = "any"
RIVALS: list[Settings] = [
    *(
        {"clustering": "agglomerative", "clustering.linkage": one}
        for one in ("single", "average", "complete", "ward")
    ),
    {"clustering": "hdbscan"},
    {"recipe.words": "cbow"},
    {"clustering.distance": "euclidean"},
    *({"recipe": name} for name in ("tfidf", "bow", "lsi")),
    {"clustering.distance": "word_movers"},
    *({"recipe.window": size} for size in ("2", "3")),
    {"recipe.symmetric": "true"},
    *({"recipe.reduction": "pca", "recipe.reduction.dimensions": size} for size in ("2", "10", "40")),
    {"recipe.reduction": "lsi"},
    {"recipe.reduction": "mds", "clustering.distance": ANY},
    *({"recipe": "autoencoder", "recipe.size": size} for size in ("16", "64")),
    {"clustering": "kmeans"},
    {"clustering.similarity": "rbf"},
]


def chosen(
    results: Sequence[Result], changes: Settings, counts: Sequence[str] = ("10", "40")
) -> list[Result]:
    """The cells with the winner's settings, but for `changes`. A setting that a method lacks does not count."""

    def fits(parameters: Settings) -> bool:
        own = dict(parameters)
        if own.get("clustering.distance") == "null":
            own["clustering.distance"] = "angular"
        return all(value in (ANY, own.get(name, value)) for name, value in (WINNER | dict(changes)).items())

    return [
        one
        for one in results
        if one.score and one.parameters["clustering.k"] in counts and fits(one.parameters)
    ]


def by_dataset(cells: Sequence[Result], figure: str = "accuracy") -> np.ndarray:
    values = defaultdict(list)
    for cell in cells:
        values[cell.dataset].append(getattr(cell.score, figure))
    return np.array([np.mean(values[dataset]) for dataset in sorted(values)])


def summary(values: np.ndarray) -> str:
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    return (
        f"{values.mean():+.3f} ({low:+.3f} to {high:+.3f}), above 0 in {(values > 0).sum()} of {len(values)}"
    )


def loss_correlations(results: Sequence[Result]) -> np.ndarray:
    """On each dataset, Spearman's correlation between the autoencoders' validation loss and their accuracy."""
    accuracies = defaultdict(lambda: defaultdict(list))
    for cell in chosen(results, {"recipe": "autoencoder"}):
        accuracies[cell.dataset][cell.measures["validation_loss"]].append(cell.score.accuracy)
    return np.array(
        [stats.spearmanr(list(own), [np.mean(one) for one in own.values()])[0] for own in accuracies.values()]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", type=Path)
    parser.add_argument("--plots", type=Path)
    options = parser.parse_args()
    results = read_results(options.results)
    winner = by_dataset(chosen(results, {}))
    print(f"{len(results):,} cells, {sum(one.score is None for one in results)} without a score")
    baseline = by_dataset(chosen(results, {}), "baseline")
    print(f"the thesis's winner: {winner.mean():.3f}; random clusters: {baseline.mean():.3f}")
    for rival in RIVALS:
        own = by_dataset(chosen(results, rival))
        changed = " ".join(f"{name}={value}" for name, value in rival.items())
        print(f"{changed:56} {own.mean():.3f}  minus the winner: {summary(own - winner)}")
    print(f"validation loss against accuracy: {summary(loss_correlations(results))}")
    if options.plots:
        plots = {
            "accuracy": plot_accuracy(results),
            "sizes": plot_sizes(results),
            "recipes": plot_violins(chosen(results, {"recipe": ANY}), "recipe"),
        }
        for name, svg in plots.items():
            (options.plots / f"grid-{name}.svg").write_text(svg, encoding="utf-8")


if __name__ == "__main__":
    main()
