"""Gives files to Pickwell as people do, and fails on anything but an answer or a refusal."""

import io
import shutil
from contextlib import redirect_stdout
from urllib.parse import quote

import pytest

from harness.limits.inputs import write
from harness.server import ADMIN
from pickwell.base.errors import PickwellError
from pickwell.cli.main import app


class User:
    """Has the commands, run in this process, and a server on the same database."""

    def __init__(self, client, folder):
        self.client, self.folder, self.feed = client, folder, b""
        self.context = client.app.state.context
        self.data_dir = self.context.settings.data_dir

    def save(self, files):
        """The folder, which holds these files alone."""
        shutil.rmtree(self.folder, ignore_errors=True)
        for name, data in files.items():
            write(self.folder / name, data)
        return self.folder

    def command(self, *arguments, data_dir=None):
        """Whether it succeeded. With `data_dir`, it runs on a database of its own."""
        with pytest.MonkeyPatch.context() as patch, redirect_stdout(io.StringIO()):
            patch.setenv("PICKWELL_DATA_DIR", str(data_dir or self.data_dir))
            url = None if data_dir else self.context.settings.database_url
            patch.setenv("PICKWELL_DATABASE_URL", url.get_secret_value() if url else "")
            try:
                app(list(map(str, arguments)), standalone_mode=False)
            except PickwellError as error:
                assert 0 < len(error.message) < 2_000
                return False
            except SystemExit:
                pass
        return True

    def ask(self, method, path, **options):
        reply = self.client.request(method, path, headers=ADMIN, **options)
        assert reply.status_code < 500, reply.text
        return reply

    def imports(self, path, *options):
        """A product that is taken has to work, too."""
        if not self.command("import", "product", "fuzzed", path, *options):
            return False
        self.context.changes.poll()
        attributes = self.ask("GET", "/products/fuzzed").raise_for_status().json()["attributes"]
        last = {a["id"]: a["values"][-1]["id"] for a in attributes if a["settable"] and a["values"]}
        for route, body in [
            ("/configurator/check", {"details": "all"}),
            ("/configurator/check", {"selections": last}),
            ("/configurator/repair", {"selections": last}),
            ("/configurator/complete", {"goal": "fastest", "budget": 500_000}),
            ("/recommend/values", {}),
            ("/recommend/configurations", {}),
        ]:
            self.ask("POST", route, json={"product": "fuzzed", **body})
        found = self.ask("GET", "/help?product=fuzzed&q=socket").raise_for_status().json()["documents"]
        for document in found[:3]:
            self.ask("GET", f"/help/{quote(document['id'], '')}?product=fuzzed").raise_for_status()
        self.ask("GET", "/admin/genesis/products/fuzzed").raise_for_status()
        return True
