import subprocess
import sys

from harness.databases import copy_sqlite
from harness.forks import forked_pickwell


def test_a_net_is_exported_edited_and_imported(demo_sqlite, tmp_path):
    data_dir, path = copy_sqlite(demo_sqlite, tmp_path).data_dir, tmp_path / "bike.xml"
    assert forked_pickwell(data_dir, "export", "beliefs", "bike", path).returncode == 0
    assert "--force" in forked_pickwell(data_dir, "export", "beliefs", "bike", path).stderr
    path.write_text(path.read_text().replace("0.45 0.2 0.22 0.13", "0.1 0.7 0.1 0.1"))
    said = forked_pickwell(data_dir, "import", "beliefs", "bike", path).stdout
    assert "Type of riding: road goes from 20% to 70%" in said
    assert "bike is at version 2" in said


def test_the_admin_routes_do_not_load_pgmpy():
    code = "import sys, pickwell.web.routes.admin.genesis; sys.exit('pgmpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
