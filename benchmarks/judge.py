"""How many labels a judge saves: SmolLM2-135M-Instruct on llama.cpp, beside a made-up one that is 90% right.

    python -m benchmarks.judge TASK ... --server .tools/bin/llama-server [--answers FILE]

A TASK is a span table with the answer in the field `ok`, and a name that GUIDELINES has. Each judge reads `--limit`
contexts of a random part of it, and the model learns the other matches from those. `--answers` keeps the real judge's
answers, so that a second run needs few calls or none.

AUC, judged   of the judge's own probabilities
AUC, all      with the learnt ones
own figure    the share of matches that the hint calls OK
saving        as in benchmarks.labels
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import roc_auc_score

import pattern_examiner as pe
from benchmarks.labels import Task, wilson_ends
from benchmarks.small_judge import MODEL, small_judge
from pattern_examiner.estimation.arrays import Floats
from pattern_examiner.judging import Judge, judge_matches
from pattern_examiner.judging.prompts import Prompt, about_match, instructions

GUIDELINES = {
    "finding_affirmed": "The patient has this finding. A finding that the note denies or rules out is wrong.",
    "lab_value": "The match is the result of a laboratory test or of a measurement. A dose, an age or a date is wrong.",
}


class MadeUp(Judge):
    """It says a plain yes or no, and sends nothing."""

    def __init__(self, url: str, task: Task, guideline: str) -> None:
        super().__init__(url, "made up")
        # Not the seed that chooses what is judged, or its mistakes would be chosen first.
        says = task.truth ^ (np.random.default_rng(1).random(len(task.truth)) < 0.1)
        prompts = (about_match(instructions(guideline), match) for match in task.matches)
        self._says = dict(zip(prompts, says.tolist(), strict=True))

    def ask(self, prompt: Prompt) -> float:
        return 0.95 if self._says[prompt] else 0.05


def saving(task: Task, hints: Floats | None, labels: int, runs: int) -> tuple[float, float]:
    """With the coverage."""
    ends = []
    for seed in range(runs):
        audit = pe.Audit(task.features, seed, hints=hints)
        while len(audit.labels) < labels:
            for index in audit.draw()[: labels - len(audit.labels)]:
                audit.label(index, task.truth[index])
        ends.append((audit.estimate().low, audit.estimate().high))
    (low, high), precision, size = np.array(ends).T, task.truth.mean(), len(task.truth)
    widths = (np.ptp(wilson_ends(round(precision * count), count, size)) for count in range(1, size + 1))
    needed = next(count for count, width in enumerate(widths, 1) if width <= np.mean(high - low))
    return needed / labels, float(np.mean((low <= precision) & (precision <= high)))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tasks", nargs="+", type=Path)
    parser.add_argument("--server", required=True, help="the path of llama-server")
    parser.add_argument("--answers", type=Path)
    for name, default in {"matches": 1200, "limit": 200, "labels": 100, "runs": 40}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    kept = json.loads(given.answers.read_text()) if given.answers and given.answers.exists() else {}
    cache = {bytes.fromhex(digest): answer for digest, answer in kept.items()}

    print(
        "| task | precision | judge | own figure | AUC, judged | AUC, all | saving | coverage |\n"
        + "|---" * 8
        + "|"
    )
    with TemporaryDirectory() as folder, small_judge(given.server, Path(folder)) as url:
        for path in given.tasks:
            name, whole = path.name.partition(".")[0], Task.read(path, "default", None, 0)
            task = Task(whole.matches[: given.matches], whole.truth[: given.matches], whole.recipe)
            start, guideline = f"| {name} | {task.truth.mean():.2f} |", GUIDELINES[name]
            print(
                start, "none | | | | {:.2f} | {:.2f} |".format(*saving(task, None, given.labels, given.runs))
            )
            judges = (
                (Judge(url, MODEL, parallel=1, max_tokens=1), cache),
                (MadeUp(url, task, guideline), None),
            )
            for judge, answers in judges:
                with judge:
                    found = judge_matches(
                        judge,
                        task.matches,
                        guideline,
                        limit=given.limit,
                        features=task.features,
                        cache=answers,
                    )
                if given.answers:
                    given.answers.write_text(json.dumps({digest.hex(): one for digest, one in cache.items()}))
                figures = (
                    np.mean(found.scores >= 0.5),
                    roc_auc_score(task.truth[found.judged], found.scores[found.judged]),
                    roc_auc_score(task.truth, found.scores),
                    *saving(task, found.scores, given.labels, given.runs),
                )
                print(start, judge.model, *(f"| {one:.2f}" for one in figures), "|", flush=True)


if __name__ == "__main__":
    main()
