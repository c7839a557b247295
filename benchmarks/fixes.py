"""Measure suggested fixes and the filter, on the matches that an audit did not label.

    python -m benchmarks.fixes TASK ... [--cache FOLDER]

A TASK is a span table with the answer in the field `ok`.

wrong, right      the shares of the wrong and of the right matches that the first 20 fixes remove
said, were        of the matches that they remove, the share guessed to be right, and the true share
filter            the share of matches on which the filter is right at 0.5
precision_error   the curve's guess at 0.5 less the truth, on all matches; likewise kept_error, of right_kept
largest_error     the largest error in precision, either way, where the filter keeps a tenth or more
*_per_s           matches per CPU second: scored by the filter, encoded by its encoder alone, and embedded
                  with training (only when the task is not in the cache)
"""

import argparse
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

import pattern_examiner as pe
from pattern_examiner.embedding import load_encoder
from pattern_examiner.estimation import Round
from pattern_examiner.filtering import Filter, fit_encoder, freeze_model, trade_off

Truth = NDArray[np.bool_]


def per_second(count: int, work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return count / (time.process_time() - start)


def embed_into(folder: Path, matches: Sequence[pe.Match]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for made in fit_encoder(matches):
        made.save(folder)


def audited(folder: Path, features: pe.Features, truth: Truth, labels: int, seed: int) -> pe.Audit:
    """An audit with truthful answers. Its rounds are kept in `folder`."""
    audit, path = pe.Audit(features, seed), folder / f"audit-{labels}-{seed}.json"
    if path.exists():
        audit.rounds = TypeAdapter(list[Round]).validate_json(path.read_bytes())
    while len(audit.labels) < labels and (drawn := audit.draw()):
        for index in drawn:
            audit.label(index, bool(truth[index]))
    path.write_text(json.dumps([asdict(one) for one in audit.rounds]))
    return audit


def judge(matches: Sequence[pe.Match], truth: Truth, audit: pe.Audit, frozen: Filter) -> dict[str, float]:
    unlabelled, dropped = np.ones(len(truth), dtype=bool), np.zeros(len(truth), dtype=bool)
    unlabelled[list(audit.labels)] = False
    start = time.process_time()
    for fix in pe.suggest_fixes(matches, audit):
        dropped[list(fix.dropped)] = True
    seconds = time.process_time() - start
    scores = frozen.score_features(audit.features)
    curve = trade_off(scores, audit.probabilities(), audit.labels)
    errors = {point: point.precision - truth[scores >= point.threshold].mean() for point in curve}
    middle = next(point for point in curve if point.kept == (scores >= 0.5).sum())
    removed = dropped & unlabelled
    return {
        "wrong": dropped[unlabelled & ~truth].mean(),
        "right": dropped[unlabelled & truth].mean(),
        "said": scores[removed].sum() / max(removed.sum(), 1),
        "were": truth[removed].sum() / max(removed.sum(), 1),
        "fixes_s": seconds,
        "filter": ((scores >= 0.5) == truth)[unlabelled].mean(),
        "precision_error": errors[middle],
        "kept_error": middle.right_kept - (scores[truth] >= 0.5).mean(),
        "largest_error": max(abs(error) for point, error in errors.items() if point.kept >= len(truth) / 10),
    }


def measure(path: Path, folder: Path, labels: int, runs: int) -> dict[str, float]:
    matches = pe.read_matches(path)
    truth = np.array([str(match.metadata["ok"]).lower() in ("true", "1") for match in matches])
    speeds = {}
    if not (folder / "features.json").exists():
        speeds["embedded_per_s"] = per_second(len(matches), lambda: embed_into(folder, matches))
    encoder, features = load_encoder(folder), pe.Features.load(folder)
    rows = []
    for seed in range(runs):
        audit = audited(folder, features, truth, labels, seed)
        frozen = freeze_model(encoder, features, audit.rounds, audit.labels)
        rows.append(judge(matches, truth, audit, frozen))
    speeds["encoded_per_s"] = per_second(len(matches), lambda: encoder.transform(matches))
    speeds["scored_per_s"] = per_second(len(matches), lambda: frozen.score(matches))
    return means(rows) | speeds


def means(rows: list[dict[str, float]]) -> dict[str, float]:
    shared = [key for key in rows[0] if all(key in row for row in rows)]
    return {key: round(float(np.mean([row[key] for row in rows])), 3) for key in shared}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", nargs="+", type=Path)
    parser.add_argument("--labels", type=int, default=300, help="per audit")
    parser.add_argument("--runs", type=int, default=3, help="audits per task")
    parser.add_argument("--cache", type=Path, help="keep encoders, features and audits here between calls")
    options = parser.parse_args()
    rows = []
    with TemporaryDirectory() as temporary:
        for path in options.tasks:
            name = path.name.split(".")[0]
            rows.append(measure(path, Path(options.cache or temporary, name), options.labels, options.runs))
            print(f"{name:24}", *(f"{key} {value:g} " for key, value in rows[-1].items()), flush=True)
    print(json.dumps(means(rows)))


if __name__ == "__main__":
    main()
