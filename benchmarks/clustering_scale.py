"""CPU time and peak memory of every clustering method on a large file, with scikit-learn's k-means beside.

    OMP_NUM_THREADS=1 python -m benchmarks.clustering_scale MATCHES [--recipe thesis --distance word_movers]

Each method runs in a fresh process on stored features, as in a worker. Its figures include its imports,
and the features that it reads. Linux only.
"""

import argparse
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import process_time

import numpy as np

import pattern_examiner as pe
from pattern_examiner.clustering import CLUSTERERS

METHODS = {
    "spectral": {"name": "spectral"},
    "kmeans": {"name": "kmeans"},
    **{
        f"agglomerative, {linkage}": {"name": "agglomerative", "linkage": linkage}
        for linkage in ("ward", "average", "complete", "single")
    },
    "hdbscan": {"name": "hdbscan"},
}
PEER = "scikit-learn's KMeans, all rows"


def embed(path: Path, recipe: str, folder: Path) -> str:
    features = pe.embed(pe.read_matches(path), recipe=recipe)
    features.save(folder)
    return f"{len(features):,} matches, {len(features.usable):,} distinct contexts, recipe {recipe!r}"


def measure(title: str, distance: str | None, folder: Path) -> str:
    features, started = pe.Features.load(folder), process_time()
    if title == PEER:
        from sklearn.cluster import KMeans

        clusters = KMeans(40, random_state=0).fit(features.vectors).labels_[features.rows]
    else:
        try:
            method = CLUSTERERS.parse(METHODS[title] | ({"distance": distance} if distance else {}))
            clusters = method.partition(features, seed=0).clusters
        except pe.InputError as error:
            return f"{title:32} refused: {error}"
    seconds, sizes = process_time() - started, np.bincount(clusters)
    peak = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1e6
    return f"{title:32} {seconds:6.1f} {peak:8.2f} {len(sizes):9} {sizes.max() / len(clusters):8.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("matches", type=Path)
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--distance", help="if not the recipe's own")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh,
    ):
        print(fresh.submit(embed, options.matches, options.recipe, Path(folder)).result())
        print(f"{'method':32} {'CPU, s':>6} {'peak, GB':>8} {'clusters':>9} {'largest':>8}")
        for title in [*METHODS, PEER]:
            print(fresh.submit(measure, title, options.distance, Path(folder)).result(), flush=True)


if __name__ == "__main__":
    main()
