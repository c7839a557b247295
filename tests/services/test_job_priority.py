"""Jobs must not slow reviewers."""

import os

import psutil

from examiner_common.jobs.runner import Child
from examiner_common.settings import Settings


def test_a_job_gives_way_to_other_processes(tmp_path):
    before = set(psutil.Process().children())
    child = Child(Settings(home=tmp_path), [])
    try:
        [process] = set(psutil.Process().children()) - before
        assert (process.nice(), os.sched_getscheduler(process.pid)) == (19, os.SCHED_IDLE)
        assert os.getsid(process.pid) == os.getsid(0)
        assert os.getpgid(process.pid) != os.getpgid(0)
    finally:
        child.kill()
