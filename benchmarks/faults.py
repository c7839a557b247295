"""Faults in the deployed mode, while pipelines upload and reviewers label and mark.

    python -m benchmarks.faults [--faults 500] [--store s3] [--upgrade] [--minutes 120] [--seed 0] [--logs FOLDER]

It runs what deploy/k8s would, with two gateways and a standby of PostgreSQL, and each part as a separate host. That needs
root, iproute2 and what scripts/tools installs. Faults come in bursts, in which they overlap, and the next burst waits
until every kind of caller has got through again. It exits with 1 if a promise is broken.
"""

import argparse
import re
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random
from statistics import median

from tests.deploy.faults import FAULTS, OF_A_NETWORK, OF_S3, burst
from tests.deploy.network import Network, start_again_apart
from tests.deploy.site import kubernetes_site, this_release
from tests.deploy.traffic import BATCH, Traffic
from tests.deploy.upgrade import earlier_release, roll

BURST = 20
WEIGHTS = {
    "split two hosts": 28,
    "isolate a host": 20,
    "lose answers": 44,
    "reset connections": 24,
    "freeze a part": 14,
    "end PostgreSQL's sessions": 8,
    "fail over to the standby": 4,
    "fill PostgreSQL's disk": 4,
    "fill the store's disk": 4,
}
"""The others have 1. A fault that starts no process anew leaves the cores to the callers."""
DISCARDED = re.compile("nothing of this import was kept|An unfinished upload is discarded")


def tell(title, lines):
    print(f"{title}: {len(lines)}")
    for line, times in Counter(re.sub(r"\b[0-9a-f]{12,}\b", "…", one) for one in lines).most_common():
        print(f"  {times} × {line}")


def upgrade(site, traffic):
    """An old gateway fails on the new tables, so only what these calls leave behind is judged."""
    traffic.wait_for_progress()
    roll(site, ready_seconds=5)
    traffic.wait_for_progress()
    tell("calls that failed in the upgrade", traffic.failures)
    traffic.failures.clear()


def run(folder: Path, options: argparse.Namespace) -> bool:
    random, made, waits = Random(options.seed), [], []
    give_up, stuck = time.monotonic() + 60 * options.minutes, []
    kinds = FAULTS | OF_A_NETWORK | (OF_S3 if options.store == "s3" else {})
    names = random.choices(list(kinds), [WEIGHTS.get(name, 1) for name in kinds], k=options.faults)
    release = earlier_release(folder / "earlier") if options.upgrade else this_release
    layout = {"store": options.store, "standby": True, "network": Network(), "release": release}
    with kubernetes_site(folder, {"gateway": 2}, **layout, lease_seconds=10, job_niceness=0) as site:
        with Traffic(site, patience=180) as traffic:
            if options.upgrade:
                upgrade(site, traffic)
            traffic.add_reader(by_json=False)
            traffic.add_reader(by_json=True)
            traffic.wait_for_progress()
            while (chosen := names[len(made) : len(made) + BURST]) and time.monotonic() < give_up:
                began = time.monotonic()
                made += chosen
                try:
                    burst(site, traffic, [kinds[name] for name in chosen], random)
                    ended = time.monotonic()
                    traffic.wait_for_progress()
                except AssertionError as error:  # what was acknowledged must be there all the same
                    stuck.append(str(error))
                    break
                waits.append(time.monotonic() - ended)
                print(
                    f"{len(made):4} faults: {ended - began:3.0f} s and {waits[-1]:3.0f} s to recover, "
                    f"{len(traffic.labels)} labels and {len(traffic.failures)} failed calls so far",
                    flush=True,
                )
        tell("\nfaults", made)
        tell("bursts from which it did not recover", stuck)
        print(
            f"seconds to recover: {median(waits or [0]):.0f} as the median, {max(waits, default=0):.0f} at most"
        )
        return judge(site, traffic) and not stuck


def judge(site, traffic) -> bool:
    marks = sum(len(reader.marks) for reader in traffic.readers)
    print(f"acknowledged: {len(traffic.labels)} labels, {marks} marks and {len(traffic.uploads)} uploads")
    tell("lost or doubled", wrong := traffic.lost_or_doubled(site.client))
    failed = [one for one in traffic.failures if not DISCARDED.search(one)]
    tell(
        "unfinished imports that were discarded, and said so",
        list(filter(DISCARDED.search, traffic.failures)),
    )
    tell("other calls that failed", failed)
    jobs = traffic.ended_jobs(site.client)
    print(f"jobs: {len(jobs)} ended, {sum(job.attempts > 1 for job in jobs)} after more than one attempt")
    tell("of them failed", [job.error for job in jobs if job.error])
    whole = traffic.retry_and_count_clustered(site.client).count(len(BATCH))
    print(
        f"clusterings that hold every match, after a retry of what failed: {whole} of {len(traffic.operations)}"
    )
    return not wrong and not failed and whole == len(traffic.operations)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--faults", type=int, default=500)
    parser.add_argument("--store", choices=["s3", "shared-volume"], default="s3")
    parser.add_argument(
        "--upgrade", action="store_true", help="begin with a rolling upgrade from release 0.1.0"
    )
    parser.add_argument("--minutes", type=float, default=120, help="begin no burst after this long")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--logs", type=Path, help="a folder in which to leave the processes' logs")
    options = parser.parse_args()
    start_again_apart()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(tempfile.mkdtemp(dir=options.logs or scratch)).resolve()
        raise SystemExit(0 if run(folder, options) else 1)


if __name__ == "__main__":
    main()
