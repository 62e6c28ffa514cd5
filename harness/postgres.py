"""A PostgreSQL server of one's own, for tests and benchmarks that stop it."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil

from harness.server import free_port


def postgres_programs():
    """The folder of initdb and pg_ctl, or `None`."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


class Postgres:
    def __init__(self):
        self._folder = tempfile.mkdtemp(prefix="pickwell-postgres-")
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        self._port = free_port()
        self.url = f"postgresql://postgres:database-password@127.0.0.1:{self._port}/postgres"

    def _run(self, program, *arguments):
        command = [postgres_programs() / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, stdout=subprocess.DEVNULL, check=True)

    def start(self):
        self._run(
            "pg_ctl",
            "start",
            "-t",
            "300",
            "-l",
            "log",
            "-o",
            f"-p {self._port} -h 127.0.0.1 -k {self._folder}",
        )

    def crash(self):
        """Stop without a checkpoint, so that the next start has to recover."""
        self._run("pg_ctl", "stop", "-m", "immediate")

    @contextmanager
    def frozen(self):
        """Its sockets stay open and take what is sent, but nothing answers."""
        main = psutil.Process(int(Path(self._folder, "data", "postmaster.pid").read_text().split()[0]))
        main.suspend()
        processes = main.children()
        try:
            for process in processes:
                process.suspend()
            yield
        finally:
            for process in (*processes, main):
                process.resume()

    def __enter__(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--auth", "trust", "--username", "postgres", "--encoding", "UTF8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)
