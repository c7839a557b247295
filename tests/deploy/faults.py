"""Each kind of fault. A function makes one, and returns when whatever it broke runs again."""

import time
from contextlib import suppress
from functools import partial

import psutil
import redis

from tests.deploy.site import PARTS


def kill(part, site, random):
    replicas = site.replicas[part]
    replica = _at_work(replicas) if part.endswith("worker") else random.choice(replicas)
    replica.kill()
    replica.start()
    replica.wait_until_ready()


def kill_a_job(site, random):
    worker = _at_work(site.replicas[random.choice(["embedder-worker", "clusterer-worker"])])
    for child in psutil.Process(worker.process.pid).children():
        with suppress(psutil.NoSuchProcess):
            child.kill()


def _at_work(workers):
    """A worker that has a job in hand just now, by its log."""
    give_up = time.monotonic() + 120
    ends = {worker: worker.log.stat().st_size for worker in workers}
    while True:
        for worker, end in ends.items():
            with worker.log.open("rb") as log:
                log.seek(end)
                if b": attempt " in log.read():
                    return worker
        assert time.monotonic() < give_up, "no worker takes a job"
        time.sleep(0.005)


def wipe_redis(site, random):
    """As soon as it holds a job, since an empty queue is no loss."""
    with redis.Redis.from_url(site.redis.url) as connection:
        with connection.monitor() as commands:
            next(one for one in commands.listen() if one["command"].startswith("LPUSH"))
        connection.flushall()


def crash(store, site, random):
    getattr(site, store).kill()
    time.sleep(random.uniform(0.5, 2))
    getattr(site, store).start()


def restart_postgres(site, random):
    site.postgres.stop()
    site.postgres.start()


def refuse_writes(site, random):
    """From a moment when a job has yet to write its result."""
    _at_work(site.replicas["embedder-worker"])
    site.s3.set_writable(site.setting("ARTIFACTS_URL"), False)
    time.sleep(random.uniform(2, 4))
    site.s3.set_writable(site.setting("ARTIFACTS_URL"), True)


FAULTS = {
    **{f"kill -9 {part}": partial(kill, part) for part in PARTS},
    "kill -9 a job's process": kill_a_job,
    "wipe Redis": wipe_redis,
    "kill -9 Redis": partial(crash, "redis"),
    "restart PostgreSQL": restart_postgres,
    "kill -9 PostgreSQL": partial(crash, "postgres"),
    "S3 refuses writes": refuse_writes,
    "kill -9 S3": partial(crash, "s3"),
}
