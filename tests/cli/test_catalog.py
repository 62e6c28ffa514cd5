import pytest
from typer.testing import CliRunner

from harness.databases import copy_sqlite
from pickwell.base.errors import FileError
from pickwell.catalog.formats import read_product
from pickwell.cli.main import app


@pytest.fixture
def run(demo_sqlite, tmp_path, monkeypatch):
    monkeypatch.setenv("PICKWELL_DATA_DIR", str(copy_sqlite(demo_sqlite, tmp_path / "data").data_dir))
    monkeypatch.delenv("PICKWELL_DATABASE_URL", raising=False)
    monkeypatch.chdir(tmp_path)
    return lambda command: CliRunner().invoke(app, command.split(), catch_exceptions=False).stdout


def test_a_price_list_is_previewed_and_written_only_with_apply(run, tmp_path):
    def price(folder, options=""):
        run(f"export product pc {folder} {options}")
        return next(p.price for p in read_product(tmp_path / folder).parts()["cpu"] if p.id == "ryzen-5-5500")

    old = price("before")
    (tmp_path / "list.csv").write_text("SKU;Price\nryzen-5-5500;1.234,50\nother;5\n")
    preview = run("import prices pc list.csv")
    assert "-> €1,234.50" in preview
    assert "unknown and skipped: other (line 3)" in preview
    assert price("previewed") == old
    assert "pc is at version 2" in run("import prices pc list.csv --apply")
    assert (price("applied"), price("first", "--version 1")) == (123450, old)
    assert "No changes" in run("import prices pc list.csv --apply")


def test_the_code_page_and_the_order_of_dates_can_be_stated(run, tmp_path):
    (tmp_path / "sales.csv").write_bytes("order,date,cpu\n1,03/04/2026,čip\n".encode("cp1250"))
    with pytest.raises(FileError, match="--dates"):
        run("import orders pc sales.csv --preview")
    assert "windows-1252 was assumed, which gives 'èip'" in run(
        "import orders pc sales.csv --preview --dates dmy"
    )
    assert "cpu = čip" in run("import orders pc sales.csv --preview --dates dmy --encoding cp1250")


def test_a_faulty_price_list_changes_nothing(run, tmp_path):
    (tmp_path / "list.csv").write_text("sku,price\nryzen-5-5500,1\n,2\n")
    with pytest.raises(FileError, match="line 3"):
        run("import prices pc list.csv --apply")
    assert len(run("versions pc").splitlines()) == 1


def test_an_exported_workbook_imports_without_changes(run):
    run("export product pc pc.xlsx")
    assert "No changes" in run("import product pc pc.xlsx")
