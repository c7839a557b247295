"""Word Mover's Distance beside gensim's `wmdistance`: the same values, and the CPU time per pair.

    OMP_NUM_THREADS=1 python -m benchmarks.word_movers MATCHES.jsonl.gz

The contexts are the four words on each side of the file's matches. gensim needs the POT package.
"""

import argparse
from pathlib import Path
from time import process_time

import numpy as np
from gensim.models import KeyedVectors

import pattern_examiner as pe
from pattern_examiner.distance.word_movers import word_movers_distance

OUR_CONTEXTS, GENSIM_CONTEXTS = 1000, 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("matches", type=Path)
    bags = pe.embed(pe.read_matches(parser.parse_args().matches), recipe="thesis").bags
    assert bags is not None
    model = KeyedVectors(bags.vectors.shape[1])
    model.add_vectors([str(word) for word in range(len(bags.vectors))], bags.vectors)
    model.wmdistance(["0"], ["1"])  # imports POT

    started = process_time()
    word_movers_distance(bags.vectors, bags.words[:1], bags.words[:1])
    print(f"Compiling, once per process: {process_time() - started:.1f} s")

    print(
        f"{'contexts':18} {'ours, µs':>9} {'gensim, µs':>11} {'times faster':>13} {'largest difference':>19}"
    )
    lengths = (bags.words >= 0).sum(axis=1)
    for title, wanted in {"4+4 words": lengths == 8, "as they come": lengths > 0}.items():
        words = np.random.default_rng(0).permutation(bags.words[wanted])[:OUR_CONTEXTS]
        started = process_time()
        ours = word_movers_distance(bags.vectors, words, words)
        our_time = (process_time() - started) / ours.size * 1e6

        texts = [[str(word) for word in bag if word >= 0] for bag in words[:GENSIM_CONTEXTS]]
        started = process_time()
        theirs = np.array([[model.wmdistance(a, b) for b in texts] for a in texts])
        their_time = (process_time() - started) / theirs.size * 1e6

        difference = np.abs(ours[: len(texts), : len(texts)] - theirs).max()
        print(
            f"{title:18} {our_time:9.2f} {their_time:11.0f} {their_time / our_time:13.0f} {difference:19.1e}"
        )


if __name__ == "__main__":
    main()
