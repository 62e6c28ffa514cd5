"""The real command, run as a child process."""

import os
import socket
import subprocess
import sys
import tempfile
import time

import httpx

ADMIN_TOKEN = "token-for-tests-only"
ADMIN = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
COMMAND = [sys.executable, "-m", "pickwell"]


def environment(data_dir, **settings):
    """This environment without its Pickwell settings, and with those given by their short names."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PICKWELL_")}
    settings = {"data_dir": data_dir, "admin_token": ADMIN_TOKEN, **settings}
    return inherited | {f"PICKWELL_{name.upper()}": str(value) for name, value in settings.items() if value}


def pickwell(data_dir, *arguments, **settings):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=environment(data_dir, **settings),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """`pickwell serve` on loopback. Use it in a `with` block; it can be stopped and started again."""

    def __init__(self, data_dir, *arguments, command=COMMAND, variables=None, **settings):
        self.data_dir = data_dir
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = environment(data_dir, **{"public_url": self.url, **settings}) | (variables or {})
        self._command = command
        self._arguments = ["serve", "--port", str(self.port), *map(str, arguments)]
        self._log = tempfile.NamedTemporaryFile("a+")  # noqa: SIM115
        self.process = None

    def _launch(self):
        command = [*self._command, *self._arguments]
        return subprocess.Popen(command, env=self.environment, stdout=self._log, stderr=self._log)

    def start(self, wait=True):
        self.process = self._launch()
        if wait:
            self.wait_until_ready()
        return self

    def wait_until_ready(self, seconds=300, path="/health"):
        deadline = time.monotonic() + seconds
        with httpx.Client(verify=False) as client:
            while self.process.poll() is None and time.monotonic() < deadline:
                try:
                    if client.get(f"{self.url}{path}").is_success:
                        return
                except httpx.TransportError:
                    pass
                time.sleep(0.1)
        self.stop()
        raise RuntimeError(f"The server did not start:\n{self.output}")

    @property
    def output(self):
        self._log.seek(0)
        return self._log.read()

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


def eventually(check, seconds=30):
    """The first true result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return result
