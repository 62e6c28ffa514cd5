import shutil

import httpx
import pytest

from harness.databases import copy_sqlite
from harness.forks import forked_pickwell
from harness.server import Server, pickwell
from pickwell.base.resources import resource_folder


@pytest.fixture
def data_dir(demo_sqlite, tmp_path):
    return copy_sqlite(demo_sqlite, tmp_path / "data").data_dir


def test_a_first_start_seeds_and_a_restart_changes_nothing(tmp_path):
    answers = []
    for _ in range(2):
        with Server(tmp_path, admin_token=None) as server:
            assert server.url in server.output
            assert str(tmp_path / "admin-token") in server.output
            token = (tmp_path / "admin-token").read_text().strip()
            assert token not in server.output
            recommended = httpx.post(f"{server.url}/recommend/values", json={"attributes": ["cpu"]}).json()
            answers.append((token, httpx.get(f"{server.url}/products/pc").json()["version"], recommended))
    assert answers[0] == answers[1]
    assert answers[0][2]["attributes"]["cpu"][0]["evidence"]["matching_artificial"] == 2_000


@pytest.mark.parametrize(
    ("kind", "name"),
    [("product", "mine"), ("product", "bike"), ("prices", "pc"), ("orders", "pc"), ("beliefs", "pc")],
)
def test_the_first_command_refuses_a_bad_file_before_it_compiles(kind, name, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "compiled"))
    (tmp_path / "bad.csv").write_text("colour,shape\nred,round\n")
    refused = pickwell(tmp_path / "data", "import", kind, name, tmp_path / "bad.csv")
    assert refused.stderr.startswith("Error: bad.csv")
    assert not [*tmp_path.rglob("*.nbi")]


def test_import_check_and_roll_back(data_dir, tmp_path):
    folder = shutil.copytree(resource_folder("seed") / "bike", tmp_path / "bike")
    with (folder / "product.toml").open("a") as file:
        file.write('\n[rules.light]\nrequire = "frame.price < 200000"\nmessage = "Too dear."\n')
    assert "bike is at version 2" in forked_pickwell(data_dir, "import", "product", "bike", folder).stdout
    checked = forked_pickwell(data_dir, "check", "bike")
    assert checked.returncode == 1
    assert "race-carbon" in checked.stdout
    assert "version 3, a copy of version 1" in forked_pickwell(data_dir, "rollback", "bike", 1).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import", "product", "shop", "missing-folder"], "missing-folder"),
        (["reseed", "bkie"], "Did you mean 'bike'?"),
        (["reseed", "pc", "--profiles", "100001"], "100,000"),
    ],
)
def test_bad_input_exits_with_one_message(data_dir, arguments, cause):
    result = forked_pickwell(data_dir, *arguments)
    assert result.returncode == 1
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1
