"""Runs a case against a command or a server whose memory is capped, and judges the answer."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import httpx

from harness.databases import copy_sqlite, settings_for
from harness.feeds import Site
from harness.limits.capped import HANG_SECONDS
from harness.mailbox import Mailbox
from harness.server import ADMIN, Server, environment
from pickwell.base import limits
from pickwell.base.database import SQLITE_FILE, Database

CAP_BYTES = 1_000_000_000
# Each thread of these libraries reserves memory that it never touches, and the cap counts it.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
LONGEST_MESSAGE = 400
# The server writes these tables by itself, at any moment.
BOOKKEEPING = {
    "revisions",
    "source_key",
    "news_collectors",
    "news_finds",
    "movie_snapshots",
    "movie_snapshot_parts",
}
UPDATED_IN_BACKGROUND = {"news_feeds", "admin_jobs"}


@dataclass(frozen=True)
class Case:
    limit: str
    input: str
    prepare: Callable
    """Takes the rig and the limit, and returns the `Command`, `Request` or `Cut` that goes past it."""
    unit: int
    """How many of the limit's units make one of the message's."""

    def __str__(self):
        return f"{self.limit}: {self.input}"


class Cases(list):
    """Its call is a decorator that adds a case."""

    def __call__(self, limit, input_, unit=1):
        return lambda prepare: self.append(Case(limit, input_, prepare, unit))


class Command:
    def __init__(self, *arguments):
        self.arguments = list(map(str, arguments))


class Request:
    """As the admin, unless `headers` are given. `options` are those of httpx."""

    def __init__(self, method, path, headers=ADMIN, **options):
        self.arguments = {"method": method, "url": path, "headers": headers, **options}


@dataclass(frozen=True)
class Cut:
    """A request that succeeds, with the excess dropped. `kept` measures what is left."""

    request: Request
    kept: Callable


@dataclass(frozen=True)
class Outcome:
    interface: str
    message: str
    seconds: float
    peak_megabytes: float


class Rig(ExitStack):
    """The demo data, and the servers that cases need, each started on first use."""

    def __init__(self, demo, folder):
        super().__init__()
        self._demo, self._folder = demo, folder
        self._after_server = self.enter_context(ExitStack())
        self.files = folder / "files"
        self._capped = [sys.executable, Path(__file__).with_name("capped.py"), str(CAP_BYTES), folder]

    @cached_property
    def _commands(self):
        settings = environment(self.files / "data") | ONE_THREAD
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        return self.enter_context(subprocess.Popen(self._capped, env=settings, **pipes))

    @cached_property
    def site(self):
        return self.enter_context(Site())

    @cached_property
    def server(self):
        server = Server(
            copy_sqlite(self._demo, self._folder / "served").data_dir,
            command=self._capped,
            allowed_networks="127.0.0.1/32",
            **self.enter_context(Mailbox()).settings,
        )
        server.environment |= ONE_THREAD
        return self.enter_context(server)

    @cached_property
    def client(self):
        return self.enter_context(httpx.Client(base_url=self.server.url, timeout=HANG_SECONDS))

    def hold_lock(self, name):
        """Until the server has stopped, as another of its processes might."""
        database = Database(settings_for(self.server.data_dir))
        self._after_server.enter_context(closing(database))
        self._after_server.enter_context(database.lock(name))

    def send(self, request):
        self.client.cookies.clear()
        return self.client.request(**request.arguments)

    def run(self, case):
        """Fails unless the input is refused with a message that gives the limit, and nothing is stored."""
        limit = getattr(limits, case.limit)
        self.files.mkdir()
        try:
            attempt = case.prepare(self, limit)
            if isinstance(attempt, Cut):
                return self._cut(attempt, limit)
            outcome = self._command(attempt) if isinstance(attempt, Command) else self._refused(attempt)
        finally:
            shutil.rmtree(self.files)
        assert len(outcome.message) <= LONGEST_MESSAGE, outcome.message
        figures = re.findall(r"\d+", outcome.message.replace(",", ""))
        assert str(limit // case.unit) in figures, outcome.message
        return outcome

    def _command(self, command):
        data_dir = copy_sqlite(self._demo, self.files / "data").data_dir
        before, began = _stored(data_dir), time.perf_counter()
        print(json.dumps(command.arguments), file=self._commands.stdin, flush=True)
        code, seconds = int(self._commands.stdout.readline()), time.perf_counter() - began
        output = (self._folder / "output").read_text()
        assert code in (1, 2), (code, output[-1500:])
        assert "Traceback" not in output, output[-1500:]
        assert _stored(data_dir) == before
        return Outcome("command", output.splitlines()[-1], seconds, _peak_megabytes(self._folder / "status"))

    def _refused(self, request):
        before = _stored(self.server.data_dir)
        reply, seconds, peak = self._measured(request)
        assert reply.is_client_error, (reply.status_code, reply.text[:500])
        assert reply.status_code != 429 or "retry-after" in reply.headers
        assert not (changed := _stored(self.server.data_dir).items() ^ before.items()), changed
        return Outcome("server", reply.json()["detail"], seconds, peak)

    def _cut(self, cut, limit):
        reply, seconds, peak = self._measured(cut.request)
        assert reply.is_success, reply.text
        kept = cut.kept()
        assert 0.9 * limit <= kept <= limit, kept
        return Outcome("server", f"Kept {kept:,}.", seconds, peak)

    def _measured(self, request):
        process, logged = Path(f"/proc/{self.server.process.pid}"), len(self.server.output)
        (process / "clear_refs").write_text("5")  # Resets the peak.
        began = time.perf_counter()
        reply = self.send(request)
        seconds = time.perf_counter() - began
        assert "Traceback" not in (log := self.server.output[logged:]), log[-1500:]
        return reply, seconds, _peak_megabytes(process / "status")


def _peak_megabytes(status):
    return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) * 1024 / 1e6


def _stored(data_dir):
    """A fingerprint of each table."""
    with closing(sqlite3.connect(data_dir / SQLITE_FILE, timeout=HANG_SECONDS)) as database:
        names = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        tables = {name: tuple(database.execute(f'SELECT * FROM "{name}"')) for name in names - BOOKKEEPING}
    tables["sqlite_sequence"] = tuple(row for row in tables["sqlite_sequence"] if row[0] not in BOOKKEEPING)
    return {name: len(rows) if name in UPDATED_IN_BACKGROUND else hash(rows) for name, rows in tables.items()}
