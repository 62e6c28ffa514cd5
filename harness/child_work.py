"""Functions for tests to run in child processes."""

import os
import time

from pickwell.base.errors import FileError


def describe_process(progress):
    print("This must not get into the pipe.", flush=True)
    progress(0.25)
    progress(1)
    return os.getpid(), os.nice(0)


def refuse():
    raise FileError("cpu.csv", "no price", 7)


def wait_for_ever(progress):
    progress(os.getpid())
    time.sleep(600)
