"""A pytest plugin: how the tests are spread over processes, and what those share."""

import gc
import os
import pickle
import sys
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock

# These are set before anything large is imported, and every server and command inherits them.
# Without stored bytecode, each of those would compile its libraries anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# The workers fill the cores already, and these libraries' idle threads spin.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
gc.set_threshold(50_000)

MOST_WORKERS = 6
FIRST = (
    # One worker compiles the solver and seeds the demo, while the others run what needs neither.
    "tests/operations/test_limits.py",
    "tests/tables/",
    "tests/catalog/formats/",
    "tests/core/",
    # The longest files are next, so that no worker is left alone with one at the end.
    "tests/news/",
    "tests/test_docs.py",
    "tests/web/test_openapi.py",
    "tests/operations/",
    "tests/page/",
)
SHARED_FOLDER = pytest.StashKey[Path]()


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    """None for named files. Otherwise one more than there are cores, since many tests wait."""
    if not any(Path(config.invocation_params.dir, name).is_dir() for name in config.args):
        return 0
    return min((os.cpu_count() or 1) + 1, MOST_WORKERS)


def pytest_configure(config):
    if hasattr(config, "workerinput"):
        folder = config.stash[SHARED_FOLDER] = Path(config.workerinput["shared_folder"])
        _take_turns_to_compile(FileLock(folder / "numba.lock"))
    else:
        temporary = tempfile.TemporaryDirectory(prefix="pickwell-tests-")
        config.stash[SHARED_FOLDER] = Path(temporary.name)
        config.add_cleanup(temporary.cleanup)


def pytest_configure_node(node):
    node.workerinput["shared_folder"] = str(node.config.stash[SHARED_FOLDER])


def _take_turns_to_compile(lock):
    """A worker that needs the kernel which another is compiling then finds it in numba's cache."""
    from numba.core import event

    class Turns(event.Listener):
        def on_start(self, _):
            lock.acquire()

        def on_end(self, _):
            lock.release()

    event.register("numba:compiler_lock", Turns())


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [not item.nodeid.startswith(start) for start in FIRST])


def pytest_collection_finish():
    # Each full collection would otherwise walk every module and test.
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def once(pytestconfig):
    """`once(name, make)` is a copy of `make(folder)`, which only the first worker to ask has to call."""

    def result_of(name, make):
        stored = pytestconfig.stash[SHARED_FOLDER] / f"{name}.pickle"
        with FileLock(stored.with_suffix(".lock")):
            if not stored.exists():
                stored.write_bytes(pickle.dumps(make(Path(tempfile.mkdtemp(dir=stored.parent)))))
        return pickle.loads(stored.read_bytes())

    return result_of
