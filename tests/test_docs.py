"""The docs say what the code does."""

import contextlib
import re
import shlex
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

from harness.databases import copy_sqlite
from harness.forks import ForkedServer
from harness.server import COMMAND
from pickwell.base import limits
from pickwell.base.settings import PREFIX, EnvironmentSettings

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text() for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]}
# Whatever address an example names, curl goes to the test's own server.
STRICT_SHELL = f"""set -euo pipefail
curl() {{ command curl -sS --fail-with-body --connect-to "::127.0.0.1:$PORT" "$@"; }}
pickwell() {{ {shlex.join(COMMAND)} "$@"; }}
uv() {{ shift; "$@"; }}
"""


def blocks_of(page):
    """The words after each opening fence, and the block's text."""
    found = re.findall(r"^( *)```(.+?)\n(.*?)^\1```", PAGES[page], re.DOTALL | re.MULTILINE)
    return [(words.split(), textwrap.dedent(text)) for _, words, text in found]


def test_the_limits_page_lists_every_limit_with_its_value():
    rows = re.findall(r"^\| `(\w+)` \| ([\d,]+) \|", PAGES[ROOT / "docs" / "limits.md"], re.MULTILINE)
    in_code = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert {name: int(value.replace(",", "")) for name, value in rows} == in_code


def test_every_setting_is_documented_and_every_documented_one_exists():
    settings = {
        PREFIX + name.upper() for kind in EnvironmentSettings.__subclasses__() for name in kind.model_fields
    }
    documented = set(re.findall(rf"\b{PREFIX}(?!TEST_)[A-Z_]*[A-Z]\b", "\n".join(PAGES.values())))
    assert documented == settings


def test_links_between_pages_lead_somewhere():
    for path, text in PAGES.items():
        for file, anchor in re.findall(
            r"\]\((?!https?:|\?)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"`[^`]*`", "", text)
        ):
            target = (path.parent / file).resolve() if file else path
            assert target.exists(), f"{path.name} links to {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", PAGES[target], re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in slugs, f"{path.name} links to {file}#{anchor}"


@pytest.mark.skipif(not shutil.which("curl"), reason="no curl on PATH")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```sh\n" in PAGES[page]], ids=lambda page: page.name
)
def test_the_examples_of_a_page_work_in_their_order(page, demo_sqlite, tmp_path):
    """A block fenced as `csv prices.csv` is saved under that name, and a block fenced as `sh` is run."""
    server, folder = ForkedServer(copy_sqlite(demo_sqlite, tmp_path / "data").data_dir), tmp_path / "work"
    shutil.copytree(ROOT / "seed", folder / "seed")
    with server if "curl " in PAGES[page] else contextlib.nullcontext():
        for (language, *name), text in blocks_of(page):
            if name:
                (folder / name[0]).parent.mkdir(parents=True, exist_ok=True)
                (folder / name[0]).write_text(text)
            elif language == "sh":
                result = subprocess.run(
                    ["bash", "-c", STRICT_SHELL + text],
                    cwd=folder,
                    env=server.environment | {"PORT": str(server.port)},
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    text=True,
                    check=False,
                )
                assert result.returncode == 0, text + result.stdout + result.stderr


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python\n" in PAGES[page]], ids=lambda page: page.name
)
def test_the_python_examples_of_a_page_run_as_one_script(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    exec("\n".join(text for words, text in blocks_of(page) if words == ["python"]), {})
