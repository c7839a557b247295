"""Faults in the deployed mode, while pipelines upload and reviewers label.

    python -m benchmarks.faults [--faults 100] [--seed 0] [--logs FOLDER]

It runs what deploy/k8s would, with two gateways and two workers for each queue, and needs what scripts/tools installs.
The kinds of fault come in turn, shuffled anew each round. It exits with 1 if a promise is broken.
"""

import argparse
import tempfile
import time
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path
from random import Random
from statistics import median

from tests.deploy.faults import FAULTS
from tests.deploy.site import kubernetes_site
from tests.deploy.traffic import BATCH, Traffic

REPLICAS = {"gateway": 2, "embedder-worker": 2, "clusterer-worker": 2}


def rounds(random):
    while True:
        yield from random.sample(list(FAULTS), len(FAULTS))


def run(folder: Path, count: int, random: Random) -> bool:
    seconds = defaultdict(list)
    with kubernetes_site(folder, REPLICAS, lease_seconds=5) as site:
        with Traffic(site, patience=120) as traffic:
            for number, name in enumerate(islice(rounds(random), count), 1):
                began = time.monotonic()
                FAULTS[name](site, random)
                traffic.wait_for_progress()
                seconds[name].append(time.monotonic() - began)
                print(
                    f"{number:3} {name:26} {seconds[name][-1]:5.1f} s, {len(traffic.failures)} failed calls so far",
                    flush=True,
                )
        jobs = traffic.ended_jobs(site.client)
        wrong = traffic.lost_or_doubled(site.client)
        whole = traffic.retry_and_count_clustered(site.client).count(len(BATCH))

    print("\nfault                      times  median and most seconds until the next upload and label")
    for name in filter(seconds.get, FAULTS):
        print(f"{name:26} {len(seconds[name]):5} {median(seconds[name]):7.1f} {max(seconds[name]):7.1f}")
    print(f"\nacknowledged: {len(traffic.labels)} labels and {len(traffic.uploads)} uploads")
    print(f"lost or doubled: {len(wrong)}", *wrong, sep="\n  ")
    print(f"calls that failed: {len(traffic.failures)}", *traffic.failures, sep="\n  ")
    reasons = Counter(job.error for job in jobs if job.error)
    again = sum(job.attempts > 1 for job in jobs)
    print(f"jobs: {len(jobs)} ended, {again} after more than one attempt, {reasons.total()} as failed")
    for reason, times in reasons.most_common():
        print(f"  {times} × {reason}")
    print(f"uploads whose clusters hold every match, after a retry of what failed: {whole}")
    return not wrong and not traffic.failures and whole == len(traffic.uploads)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--logs", type=Path, help="a folder in which to leave the processes' logs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(tempfile.mkdtemp(dir=options.logs or scratch)).resolve()
        raise SystemExit(0 if run(folder, options.faults, Random(options.seed)) else 1)


if __name__ == "__main__":
    main()
