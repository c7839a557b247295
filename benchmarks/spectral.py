"""Spectral clustering of 10,000 matches into 40 clusters, beside scikit-learn's on angular similarity.

    python -m benchmarks.spectral MATCHES

MATCHES is a span table with the answer in the field `ok`. Both times include the distances, and neither the imports.
`sorted` is the share of matches that get the right call when ten labels decide each cluster.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from sklearn.cluster import SpectralClustering

import pattern_examiner as pe
from pattern_examiner.experiments.scoring import score_clustering

ROWS, CLUSTERS = 10_000, 40


def ours(features):
    return pe.cluster(features, k=CLUSTERS)


def scikit_learn(features):
    rows = features.vectors[features.rows]
    similarity = 1 - np.arccos(np.clip(rows @ rows.T, -1, 1)) / np.pi
    return SpectralClustering(CLUSTERS, affinity="precomputed", random_state=0).fit_predict(similarity)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("matches", type=Path)
    every = pe.read_matches(parser.parse_args().matches)
    matches = [every[at] for at in np.random.default_rng(0).permutation(len(every))[:ROWS].tolist()]
    features, truth = pe.embed(matches), np.array([match.metadata["ok"] == "true" for match in matches])
    seconds = []
    for method in (ours, scikit_learn):
        method(features.take(np.arange(10 * CLUSTERS)))
        began = time.perf_counter()
        clusters = method(features)
        seconds.append(time.perf_counter() - began)
        print(
            f"{method.__name__:14} {seconds[-1]:6.2f} s  sorted {score_clustering(clusters, truth).accuracy:.3f}"
        )
    print(f"ratio          {seconds[1] / seconds[0]:6.1f}")


if __name__ == "__main__":
    main()
