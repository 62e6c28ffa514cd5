import pytest

from pickwell.base.errors import FileError
from pickwell.catalog.formats import read_import, read_product
from pickwell.catalog.model import Value
from pickwell.catalog.rulebook import Rulebook
from pickwell.tables.text import Stated
from tests.catalog.samples import DEFINITION, FILES, part, write_folder


def test_a_folder_becomes_a_product(small):
    specs = {"socket": "AM5", "graphics": True, "power_w": 120}
    assert part(small, "cpu", "007") == Value("007", "Café Seven", 129950, specs, stock=3)
    assert part(small, "board", "b2") == Value(
        "b2", "Other", None, {"sockets": ("LGA1700",), "max_card_mm": None}
    )
    assert [(value.id, value.price) for value in small.attributes[3].values] == [("none", 0), ("g1", 50000)]
    assert [attribute.label for attribute in small.attributes] == ["Use", "Processor", "Board", "Video card"]
    assert small.documents == {"help/sockets.md": FILES["help/sockets.md"]}
    assert Rulebook(small).computed([0, 0, 0, 1]) == {"draw_w": 420}


EUROPEAN_CPUS = (
    "Our processors\n\nArticle no.;Product name;Price (€);In stock;SOCKET;Graphics;Power (W)\n"
    "007;Café Seven;1.299,50 €;3;am 5;YES;120 W\n;;;;;;\nc2;Two;99;;LGA1700;No;65\n"
)


@pytest.mark.parametrize(
    "changes",
    [
        {"parts/cpu.csv": EUROPEAN_CPUS.encode("cp1252")},
        {"parts/cpu.csv": None, "parts/CPU.CSV": FILES["parts/cpu.csv"]},
        {"parts/cpu.csv": ("AM5", "LGA 1718")},
        {"parts/board.csv": ("AM5|AM4", '"AM5, AM4"')},
        {"parts/card.csv": ("336.5", "33.65 cm")},
        {"product.toml": DEFINITION.replace("\n", "\r\n").encode("utf-8-sig")},
        {"help/.DS_Store": b"\0\xff", "parts/~$cpu.xlsx": b"lock"},
        {"parts/card.csv": ("336.5", "0.3365 m")},
        {"help/sockets.md": None, "Help/sockets.MD": FILES["help/sockets.md"]},
        dict.fromkeys(FILES) | {name[0].upper() + name[1:]: text for name, text in FILES.items()},
    ],
)
def test_other_habits_give_the_same_product(tmp_path, small, changes):
    assert read_product(write_folder(tmp_path, changes)) == small


def test_a_document_that_is_not_read_is_named(tmp_path):
    notes = read_import(write_folder(tmp_path, {"prior.toml.txt": "", "help/cards.docx": ""})).notes
    assert [note.partition(" is not used")[0] for note in notes[:2]] == ["prior.toml.txt", "help/cards.docx"]


@pytest.mark.parametrize("name", ["product.toml", "help/sockets.md"])
def test_an_assumed_code_page_is_named_for_texts_too(tmp_path, name):
    folder = write_folder(tmp_path, {name: f"# čip\n{FILES[name]}".encode("cp1250")})
    assumed = f"{name} is not UTF-8, so the code page windows-1252 was assumed, which gives '# èip'."
    assert read_import(folder).notes[0].startswith(assumed)
    assert "code page" not in str(read_import(folder, stated=Stated("cp1250")).notes)


@pytest.mark.parametrize("name", ["parts/cpu.csv", "help/sockets.md"])
@pytest.mark.parametrize("stated", [None, "ascii"])
def test_no_third_code_page_is_guessed(tmp_path, name, stated):
    folder = write_folder(tmp_path, {name: f"Ťažký ťah\n{FILES[name]}".encode("cp1250")})
    with pytest.raises(FileError, match=f"not {stated or 'windows-1252'} text.*--encoding"):
        read_import(folder, stated=Stated(stated))


@pytest.mark.parametrize(
    ("cell", "items"),
    [
        ("2,5 inch, 3,5 inch", ("2,5 inch", "3,5 inch")),
        ("SATA 6 Gb/s; NVMe", ("SATA 6 Gb/s", "NVMe")),
        ("1,2,4 TB", ("1", "2", "4 TB")),
        ("120,140/280", ("120", "140", "280")),
        ("A|A-|-5|5|1-2|12", ("A", "A-", "-5", "5", "1-2", "12")),
    ],
)
def test_the_items_of_a_list_stay_whole_and_apart(tmp_path, cell, items):
    product = read_product(write_folder(tmp_path, {"parts/board.csv": ("AM5|AM4", f'"{cell}"')}))
    assert part(product, "board", "b1").properties["sockets"] == items


@pytest.mark.parametrize("corner", ['"", ', '"power/memory", '])
def test_a_grid_may_have_a_corner(tmp_path, corner):
    charge = f'[charges.c]\ndown = "cpu.power_w"\nacross = "use.gb"\ngrid = [[{corner}8, 32], [200, 5, 7.50]]'
    (read,) = read_product(write_folder(tmp_path, {"product.toml": f"{DEFINITION}\n{charge}"})).charges
    assert (read.grid.columns, read.grid.rows, read.grid.prices) == ((8, 32), (200,), ((500, 750),))


def test_notes_name_unused_files_and_unpriced_parts(tmp_path):
    notes = read_import(write_folder(tmp_path, {"parts/fan.csv": "sku,name,price\n"})).notes
    assert notes == ("parts/fan.csv is not used by any attribute.", "1 part without a price: Other (b2).")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('label = "Small PC"', "label = Small PC", "not valid TOML"),
        ("vat_percent = 21", "vat_percent = 210", "from 0 to 100"),
        ("vat_percent = 21", "vat_percent = nan", "from 0 to 100"),
        ("vat_percent = 21", 'currency = "EURO"', "not a currency code"),
        ("vat_percent = 21", 'cart_link = "javascript:{items}"', "web address"),
        ('performance = "draw_w"', 'performance = "draw"', "Did you mean 'draw_w'?"),
        ("optional = true", "optinal = true", "Did you mean 'optional'?"),
        ("optional = true", 'optional = "yes"', "expected true or false, got a text"),
        ('group = "Needs"', 'group = "Need"', "Did you mean 'Needs'?"),
        ('parts = "board"', 'parts = "boards"', "Did you mean 'board.csv'?"),
        ('parts = "board"', 'parts = "../board"', "a category is named by"),
        ('id = "games"', 'id = "office"', "listed twice"),
        ("gb = 8", 'gb = "8"', "'gb' is a text here, but a number"),
        ("gb = 8", "gb = 8, price = 1.200", "Write 1200 or 1.20"),
        ("gb = 8", "gb = 8, price = 7,50", "with a decimal point"),
        ('"Small PC"', "“Small PC”", "straight quotation marks"),
        ('label = "Small', 'label =\xa0"Small', "non-breaking space"),
        ("gb = 8", 'gb = 8, image = "images\\oak.jpg"', "write / for"),
        ("gb = 8", "gb = 8, price = 1.005", "at most 2 decimals"),
        ('property = "length_mm"', 'property = "length"', "Did you mean 'card.length_mm'?"),
        ("sum(*.power_w)", "sum(*.power_w) + draw_w", "depends on itself"),
        ("cpu.socket in", "cpu.sockett in", "Did you mean 'cpu.socket'?"),
        ("{card.length_mm}", "{card.length_mm", "brace"),
        ("{card.length_mm}", "{card.size}", "Unknown property"),
        ('message = "Too little', 'severity = "fatal"\nmessage = "', "Write 'error' or 'warning'"),
        ("[rules.length]", "[rules.extra]\nrequire = 'true'\n[rules.length]", "'message' is missing"),
    ],
)
def test_a_faulty_definition_is_refused_with_line_and_cause(tmp_path, old, new, cause):
    with pytest.raises(FileError) as caught:
        read_product(write_folder(tmp_path, {"product.toml": (old, new)}))
    line = DEFINITION[: DEFINITION.index(old)].count("\n") + 1
    assert (caught.value.file, caught.value.line) == ("product.toml", line)
    assert cause in caught.value.cause


@pytest.mark.parametrize(
    ("old", "new", "place", "cause"),
    [
        ("c2,", ",", (3, "sku"), "no SKU"),
        ("c2,", "007,", (3, "sku"), "also on line 2"),
        ("c2,", "None,", (3, "sku"), "reserved"),
        ("c2,", "4.01235E+12,", (3, "sku"), "shortened"),
        ("Two", "", (3, "name"), "no name"),
        ("1299.50", '"1,800"', (2, "price"), "ambiguous"),
        (",3,", ",some,", (2, "stock"), "not a whole number"),
        (",no,", ",perhaps,", (3, "graphics"), "neither yes nor no"),
        (",65", ",about 65", (3, "power_w"), "not a number"),
        (",65", ",65 V", (3, "power_w"), "not a number of W"),
        ("price", "cost", (1, None), "no column 'price'"),
    ],
)
def test_a_faulty_part_is_refused_with_line_column_and_cause(tmp_path, old, new, place, cause):
    with pytest.raises(FileError) as caught:
        read_product(write_folder(tmp_path, {"parts/cpu.csv": (old, new)}))
    assert (caught.value.file, caught.value.line, caught.value.column) == ("parts/cpu.csv", *place)
    assert cause in caught.value.cause


@pytest.mark.parametrize(
    "text", ["a = " + "[" * 10_000, "a" + ".a" * 100_000 + " = 1"], ids=["lists", "keys"]
)
def test_deep_nesting_is_refused(tmp_path, text):
    with pytest.raises(FileError, match="nested too deeply"):
        read_product(write_folder(tmp_path, {"product.toml": text}))


def test_paths_that_hold_no_product(tmp_path):
    (tmp_path / "a.csv").write_text("sku,name,price\n")
    for name, cause in [("", "no product.toml"), ("gone", "no such file"), ("a.csv", "Name a template")]:
        with pytest.raises(FileError, match=cause):
            read_product(tmp_path / name)
