"""The docs say what the code does."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from pickwell import limits
from pickwell.settings import PREFIX, EnvironmentSettings
from tests.support.databases import copy_sqlite
from tests.support.server import ADMIN_TOKEN, Server

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text() for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]}
DOCUMENTED_ADDRESS = "http://127.0.0.1:8000"


def curl_examples():
    for path in (ROOT / "README.md", ROOT / "docs" / "api.md"):
        for block in re.findall(r"```sh\n(curl .*?)```", PAGES[path], re.DOTALL):
            yield from re.split(r"\n(?=curl)", block.strip())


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


@pytest.fixture(scope="module")
def own_server(demo_sqlite, tmp_path_factory):
    with Server(copy_sqlite(demo_sqlite, tmp_path_factory.mktemp("docs")).data_dir) as server:
        yield server


@pytest.mark.skipif(not shutil.which("curl"), reason="no curl on PATH")
@pytest.mark.parametrize("example", list(curl_examples()), ids=lambda example: example.split()[1])
def test_the_curl_examples_work(own_server, example):
    script = f'curl() {{ command curl -sS --fail-with-body "$@"; }}; set -o pipefail\n{example}'
    result = subprocess.run(
        ["bash", "-c", script.replace(DOCUMENTED_ADDRESS, own_server.url)],
        env=os.environ | {"PICKWELL_ADMIN_TOKEN": ADMIN_TOKEN},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.startswith("{")
