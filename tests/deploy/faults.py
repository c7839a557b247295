"""Each kind of fault. A function makes one, and returns when whatever it broke runs again. Faults may overlap."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import product
from random import Random
from threading import Lock

import psutil
import psycopg
import redis

from tests.deploy.network import full
from tests.deploy.site import PARTS
from tests.processes import eventually

_WORKERS = ("embedder-worker", "clusterer-worker")
_TALKING = [
    *[("caller", "gateway"), ("gateway", "postgres")] * 3,  # the way of every answer
    *product(["gateway"], ["embedder", "clusterer", "estimator", "store"]),
    *product(_WORKERS, ["gateway", "redis", "store"]),
    *product(["embedder", "clusterer"], ["redis"]),
    ("estimator", "store"),
    ("standby", "postgres"),
]
_IN_HAND = defaultdict(Lock)
"""One fault at a time stops and starts a part."""


def _last_a_while(site, random):
    """Between separate hosts, some outlast a lease, and a few every ping and time limit of a connection."""
    low, high = (0.3, 2)
    if site.network:
        [(low, high)] = random.choices([(0.3, 3), (11, 15), (32, 36)], [0.945, 0.05, 0.005])
    time.sleep(random.uniform(low, high))


def kill(part, site, random):
    with _IN_HAND[part]:
        replicas = site.replicas[part]
        replica = _at_work(replicas) if part in _WORKERS else random.choice(replicas)
        replica.kill()
        replica.start()
        replica.wait_until_ready()


def kill_a_job(site, random):
    with _IN_HAND[part := random.choice(_WORKERS)]:
        for child in psutil.Process(_at_work(site.replicas[part]).process.pid).children():
            with suppress(psutil.NoSuchProcess):
                child.kill()


def freeze(site, random):
    """As when a machine is paused. What wakes up may have been given up on."""
    with _IN_HAND[part := random.choice([*PARTS, "gateway"])]:
        process = psutil.Process(random.choice(site.replicas[part]).process.pid)
        process.suspend()
        _last_a_while(site, random)
        process.resume()


def _at_work(workers):
    """A worker that has a job in hand just now, by its log."""
    give_up = time.monotonic() + 240
    ends = {worker: worker.log.stat().st_size for worker in workers}
    while True:
        for worker, end in ends.items():
            with worker.log.open("rb") as log:
                log.seek(end)
                if b": attempt " in log.read():
                    return worker
        assert time.monotonic() < give_up, "no worker takes a job"
        time.sleep(0.02)


def wipe_redis(site, random):
    """As soon as it holds a job, since an empty queue is no loss."""
    with _IN_HAND["redis"], redis.Redis.from_url(site.redis.url, socket_timeout=240) as connection:
        with connection.monitor() as commands:
            next(one for one in commands.listen() if one["command"].startswith("LPUSH"))
        connection.flushall()


def crash(store, site, random):
    with _IN_HAND[store]:
        getattr(site, store).kill()
        _last_a_while(site, random)
        getattr(site, store).start()


def restart_postgres(site, random):
    with _IN_HAND["postgres"]:
        site.postgres.stop()
        site.postgres.start()


def end_sessions(site, random):
    """A few times, to meet one between its commit and the answer."""
    ours = "datname = 'examiner' AND state <> 'idle'"
    with _IN_HAND["postgres"], site.postgres.connect() as connection:
        for _ in range(20):
            connection.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {ours}")
            time.sleep(0.05)


def fail_over(site, random):
    """The primary dies, or between separate hosts may be cut off and live on. It comes back as the standby."""
    with _IN_HAND["postgres"]:
        old, new = site.postgres, site.standby
        if site.network and random.random() < 0.5:
            with site.network.cut(_all_ways_of(site, old.host.address)):
                new.promote()
                _last_a_while(site, random)
        else:
            old.kill()
            new.promote()
        site.postgres, site.standby = new, old
        old.follow(new)


def refuse_writes(site, random):
    """From a moment when a job has yet to write its result."""
    _at_work(site.replicas["embedder-worker"])
    with _IN_HAND["s3"]:
        site.s3.set_writable(site.setting("ARTIFACTS_URL"), False)
        time.sleep(random.uniform(2, 4))
        site.s3.set_writable(site.setting("ARTIFACTS_URL"), True)


def _addresses(site, part):
    if part in PARTS:
        return [replica.host for replica in site.replicas[part]]
    if part == "caller":
        return [site.network.CALLER]
    return [site.host(part).address if part == "store" else getattr(site, part).host.address]


def _two_that_talk(site, random):
    return [random.choice(_addresses(site, part)) for part in random.choice(_TALKING)]


def _all_ways_of(site, address):
    peers = {
        (one, other)
        for parts in _TALKING
        for one, other in product(*(_addresses(site, part) for part in parts))
        if address in (one, other)
    }
    return [*peers, *((other, one) for one, other in peers)]


def split(site, random):
    one, other = _two_that_talk(site, random)
    with site.network.cut([(one, other), (other, one)]):
        _last_a_while(site, random)


def isolate(site, random):
    address = random.choice(
        _addresses(site, random.choice([*PARTS, "postgres", "standby", "redis", "store"]))
    )
    with site.network.cut(_all_ways_of(site, address)):
        _last_a_while(site, random)


def lose_answers(site, random):
    """Requests arrive and are carried out. Their callers hear nothing, lose the connection, and ask again."""
    caller, server = _two_that_talk(site, random)
    with site.network.cut([(server, caller)]):
        _last_a_while(site, random)
        site.network.reset(caller, server)


def reset(site, random):
    site.network.reset(*_two_that_talk(site, random))


def fill_postgres(site, random):
    """With no room for its log it stops, and is started again as a kubelet would."""

    def answers():
        if site.postgres.process.poll() is not None:
            site.postgres.start()
        with suppress(psycopg.OperationalError):
            site.postgres.probe()
            return True

    with _IN_HAND["postgres"]:
        with full(site.postgres.host.disk):
            time.sleep(random.uniform(2, 5))
        eventually(answers)


def fill_the_store(site, random):
    with _IN_HAND["s3"]:
        with full(site.host("store").disk):
            time.sleep(random.uniform(2, 5))
        if site.s3:  # SeaweedFS's index may refuse every write from then on, until it is started again
            site.s3.kill()
            site.s3.start()


def burst(site, traffic, faults, random):
    """Two or three begin in a second, while the callers hurry. Then these leave the cores to what starts again."""
    seconds = 0.4 * len(faults)

    def make(fault, own):
        time.sleep(own.uniform(0, seconds))
        fault(site, own)

    with ThreadPoolExecutor(len(faults)) as pool:
        with traffic.hurried():
            made = pool.map(make, faults, [Random(random.random()) for _ in faults])
            time.sleep(seconds + 1)
        list(made)


FAULTS = {
    **{f"kill -9 {part}": partial(kill, part) for part in PARTS},
    "kill -9 a job's process": kill_a_job,
    "freeze a part": freeze,
    "wipe Redis": wipe_redis,
    "kill -9 Redis": partial(crash, "redis"),
    "restart PostgreSQL": restart_postgres,
    "kill -9 PostgreSQL": partial(crash, "postgres"),
    "end PostgreSQL's sessions": end_sessions,
    "fail over to the standby": fail_over,
}
OF_S3 = {"S3 refuses writes": refuse_writes, "kill -9 S3": partial(crash, "s3")}
OF_A_NETWORK = {
    "split two hosts": split,
    "isolate a host": isolate,
    "lose answers": lose_answers,
    "reset connections": reset,
    "fill PostgreSQL's disk": fill_postgres,
    "fill the store's disk": fill_the_store,
}
