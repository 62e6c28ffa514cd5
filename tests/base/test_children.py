import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

import psutil
import pytest

from harness.child_work import describe_process, refuse, wait_for_ever
from harness.server import eventually
from pickwell.base.children import ChildDiedError, Children
from pickwell.base.errors import FileError


@pytest.fixture(autouse=True)
def _children_find_the_harness(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_child_gives_way_reports_progress_and_ends_after_its_call():
    shares = []
    pid, niceness = Children(niceness=3).run(describe_process, progress=shares.append)
    assert (shares, niceness) == ([0.25, 1], min(os.nice(0) + 3, 19))
    assert not psutil.pid_exists(pid)


def test_a_kept_child_survives_errors_and_is_replaced_when_it_passes_its_cpu_time():
    children = Children(2, memory_bytes=300_000_000, preload=os.getpid)
    first = children.run(os.getpid)
    with pytest.raises(FileError, match=r"cpu\.csv, line 7: no price"):
        children.run(refuse)
    with pytest.raises(RuntimeError, match="MemoryError"):
        children.run(bytearray, 400_000_000)
    children.run(time.sleep, 0.3, cpu_seconds=0.1)
    assert children.run(os.getpid) == first
    with pytest.raises(ChildDiedError):
        children.run(re.match, "(a+)+b", "a" * 100, cpu_seconds=0.1)
    assert children.run(os.getpid) != first
    children.stop()


def test_stopping_ends_the_call_under_way_and_those_that_wait():
    children, pids = Children(), SimpleQueue()
    with ThreadPoolExecutor() as threads:
        calls = [threads.submit(children.run, wait_for_ever, progress=pids.put) for _ in range(3)]
        pid = pids.get(timeout=60)
        children.stop()
    assert [type(call.exception()) for call in calls] == [ChildDiedError] * 3
    assert pids.empty()
    assert not psutil.pid_exists(pid)


def test_a_busy_child_dies_with_its_parent():
    program = (
        "from harness.child_work import wait_for_ever; from pickwell.base.children import Children; "
        "Children().run(wait_for_ever, progress=print)"
    )
    with subprocess.Popen([sys.executable, "-u", "-c", program], stdout=subprocess.PIPE) as parent:
        child = int(parent.stdout.readline())
        parent.kill()
    eventually(lambda: has_ended(child))
