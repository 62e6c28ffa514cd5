from decimal import Decimal

import pytest

from pickwell.base.errors import FileError
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_import, read_product
from pickwell.catalog.formats.amendments import read_category
from pickwell.catalog.rulebook import Rulebook, public_columns
from pickwell.catalog.stock import with_edits
from pickwell.tables.text import Stated
from tests.catalog.samples import CASES, PC, part, write_workbook

PROCESSORS = [
    ["Our processors"],
    [],
    ["Art. no", "Product", "Selling price", "Cost", "Qty", "Socket", "Graphics", "TDP (W)"],
    ["0042", "Fast", "1.299,50 €", 800, ">10", "am 5", "Yes", "120 W"],
    [77, "Slow", 99.9, 50, "sold out", "lga-1700", "no", 65],
]
BOARDS = [["SKU", "Name", "Price", "Socket", "Max card"], ["m1", "Board", 100, "AM4 / AM5", "30 cm"]]
CARDS = [["SKU", "Name", "Price", "Size", "VRAM", "Power"], ["v1", "Card", 300, 250, "8 GB", 150]]
SHOP = {"1. Processors": PROCESSORS, "Mainboards": BOARDS, "VIDEO CARDS": CARDS}


@pytest.fixture
def load(tmp_path, small):
    return lambda sheets, template=small: read_import(
        write_workbook(tmp_path / "shop.xlsx", sheets), template
    )


def test_a_shops_own_names_and_habits(load, small):
    product = load(SHOP).product
    assert [(p.id, p.price, p.stock, *p.properties.values()) for p in product.parts()["cpu"]] == [
        ("0042", 129950, 10, "AM5", True, 120, 800),
        ("77", 9990, 0, "LGA1700", False, 65, 50),
    ]
    assert part(product, "board", "m1").properties == {"sockets": ("AM4", "AM5"), "max_card_mm": 300}
    assert part(product, "card", "v1").properties == {"length_mm": 250, "vram_gb": 8, "power_w": 150}
    assert (product.rules, product.documents) == (small.rules, small.documents)
    assert product.price_note == ""


def test_a_heading_may_name_another_unit(load):
    cards = [["SKU", "Name", "Price", "Length (cm)"], ["v1", "Card", 300, 25.5], ["v2", "Other", 1, "300 mm"]]
    parts = load(SHOP | {"VIDEO CARDS": cards}).product.parts()["card"]
    assert [card.properties["length_mm"] for card in parts] == [255, 300]


def test_one_category_is_read_as_the_whole_product_needs_it(tmp_path, small):
    (path := tmp_path / "card.csv").write_text("sku,name,price,length_mm\nv1,Card,300,long\n")
    with pytest.raises(FileError, match="line 2, column length_mm: 'long' is not a number"):
        read_category(path, small, Stated())


@pytest.mark.parametrize("sheet", ["cpu", "case", "monitor"])
def test_a_sparse_workbook_gives_the_same_product_the_second_time(load, sheet):
    sheets = {sheet: [["SKU", "Name", "Price"], ["a", "A", 1]]}
    first = load(sheets, read_product(PC)).product
    assert load(sheets, first).product == first


def test_headings_notes_and_totals_are_no_parts_but_a_row_without_a_sku_is_refused(load):
    rows = [*PROCESSORS[:3], ["AMD"], *PROCESSORS[3:], [None, "Total:", 1399.4], ["Prices as of 1 May"]]
    imported = load(SHOP | {"1. Processors": rows})
    assert imported.product == load(SHOP).product
    assert "'AMD' (line 4), 'Total:' (line 7), 'Prices as of 1 May' (line 8)" in imported.notes[0]
    for row, fault in (([None, "Fastest", 5], "has no SKU"), (["0043"], "has no name")):
        with pytest.raises(FileError, match=f"line 6, .*{fault}"):
            load(SHOP | {"1. Processors": [*PROCESSORS, row]})


def test_uploading_the_parts_again_keeps_figures_that_the_sheets_have_no_column_for(load, tmp_path):
    listed = {"shop_id": "9", "stock": 0}
    current = with_edits(load(SHOP).product, {("cpu", "0042"): listed, ("board", "m1"): listed})
    again = read_import(tmp_path / "shop.xlsx", current, current=current).product
    parts = part(again, "cpu", "0042"), part(again, "board", "m1")
    assert [(found.shop_id, found.stock) for found in parts] == [("9", 10), ("9", 0)]


def test_unknown_columns_and_sheets_stay_private(load):
    imported = load(SHOP | {"Discontinued": [["sku", "name", "price"], ["old", "Old", 1]]})
    assert part(imported.product, "cpu", "77").properties["cost"] == 50
    assert public_columns(imported.product)["cpu"] == {"id", "socket", "graphics", "power_w"}
    assert len(imported.product.attributes) == 4
    notes = "\n".join(imported.notes)
    assert "Sheet Discontinued is left out" in notes
    assert "kept private Cost" in notes
    assert "Sheet 1. Processors: read TDP (W) as Power (W)." in notes
    assert "cost" not in public_columns(load(SHOP, imported.product).product)["cpu"]
    published = [["Cost (add)" if cell == "Cost" else cell for cell in row] for row in PROCESSORS]
    assert "cost" in public_columns(load({"CPU": published}, imported.product).product)["cpu"]


def test_a_cell_merged_over_rows_holds_for_each():
    product = read_product(CASES / "parts" / "merged-socket.xlsx", read_product(PC))
    assert [cpu.properties["socket"] for cpu in product.parts()["cpu"]] == ["AM5", "AM5"]


def test_a_formula_without_a_result_is_refused_where_it_is_needed(load):
    with pytest.raises(FileError, match="line 2, column Price: the formula was never calculated"):
        load({"Board": [["SKU", "Name", "Price"], ["m1", "Board", "=2*50"]]})
    rows = [["SKU", "Name", "Price", "Margin"], ["m1", "Board", 100, "=C2/5"], [None, "Total", "=SUM(C2)"]]
    assert [board.price for board in load({"Board": rows}).product.parts()["board"]] == [10000]


def test_columns_and_sheets_can_be_added_and_imported_again(load):
    sheets = SHOP | {"Case fans (add)": [["sku", "name", "price", "Size mm (add)"], ["f", "Fan", 9, 120]]}
    product = load(sheets).product
    assert [(v.id, v.properties) for v in product.attributes[-1].values] == [
        ("none", {}),
        ("f", {"size_mm": 120}),
    ]
    assert load(sheets, product).product == product


def test_a_missing_column_leaves_its_rules_unchecked(load):
    imported = load(SHOP | {"VIDEO CARDS": [row[:3] + row[4:] for row in CARDS]})
    length = Rulebook(imported.product).rules[2]
    assert str([length.check([0, 0, 0, card]) for card in (0, 1)]) == "[1.0, nan]"
    assert any("VIDEO CARDS has no column length_mm" in note for note in imported.notes)


def test_a_mistyped_heading_gets_a_suggestion(load):
    notes = load(SHOP | {"VIDEO CARDS": [["SKU", "Name", "Price", "Lenght"], ["v", "V", 1, 250]]}).notes
    assert any("kept private Lenght (is it length_mm?)" in note for note in notes)


def test_without_an_optional_category_other_parts_must_do_without_it(load):
    imported = load({"CPU": PROCESSORS, "Board": BOARDS})
    assert [rule.id for rule in imported.product.rules] == ["socket", "video"]
    video = Rulebook(imported.product).rules[1]
    assert [video.check([0, cpu, 0, 0]) for cpu in (0, 1)] == [1, 0]
    assert imported.notes[-1] == "No parts for card. So these rules are left out: length, games."


def test_without_a_required_category_its_rules_go(load):
    product = load({"CPU": PROCESSORS, "Card": CARDS}).product
    assert [attribute.id for attribute in product.attributes] == ["use", "cpu", "card"]
    assert [rule.id for rule in product.rules] == ["video", "games"]


def test_a_sheet_is_recognised_by_its_columns_or_refused_if_in_doubt(load):
    assert load({"CPU": PROCESSORS, "Moderkort": BOARDS}).product.parts()["board"][0].id == "m1"
    with pytest.raises(
        FileError, match="sheet Moderkort: no category has this name, but the columns suggest board"
    ):
        load({"CPU": PROCESSORS, "Moderkort": [row[:4] for row in BOARDS]})


def test_two_sheets_may_fill_one_category(load):
    more = [["sku", "name", "price"], ["m2", "Second", 5]]
    assert [board.id for board in load(SHOP | {"Board": more}).product.parts()["board"]] == ["m1", "m2"]
    with pytest.raises(
        FileError, match="sheet Board, line 2, column SKU: the SKU 'm1' is also on an earlier"
    ):
        load(SHOP | {"Board": BOARDS})


def test_settings_and_prices_without_vat(load):
    settings = [["Setting", "Value"], ["Name", "Corner PC"], ["Currency", "gbp"], ["VAT", "20%"]]
    boards = [["SKU", "Name", "Price excl. VAT"], ["m1", "Board", "£10.02"]]
    product = load({"Board": boards, "Settings": settings}).product
    assert (product.label, product.currency, product.vat_percent) == ("Corner PC", "GBP", Decimal(20))
    assert part(product, "board", "m1").price == 1202


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"Sheet1": [["sku", "name", "price"]]}, "Name them cpu, board, card."),
        (SHOP | {"Mainboards": BOARDS[:1]}, "sheet Mainboards, line 1: there are no parts"),
        (SHOP | {"Mainboards": [*BOARDS, [None, "Lost", 5]]}, "line 3, column SKU: the row has no SKU"),
        (SHOP | {"Mainboards": [*BOARDS, ["m2", "B", 5, "AM4", "long"]]}, "line 3, column Max card: 'long'"),
        (
            SHOP | {"Settings": [["setting", "value"], ["vat", 0.21]]},
            "line 2, column value: write the percentage",
        ),
        (SHOP | {"Settings": [["setting", "value"], ["curency", "USD"]]}, "Did you mean 'currency'?"),
    ],
)
def test_faults_say_what_to_fix(load, sheets, message):
    with pytest.raises(FileError) as caught:
        load(sheets)
    assert message in caught.value.message


def test_a_workbook_without_rules_needs_a_template(load):
    with pytest.raises(FileError, match="Name a template"):
        load(SHOP, None)


def test_a_typical_shop_on_the_pc_template(load):
    offer = ["SKU", "Name", "Price"]
    imported = load(
        {
            "CPUs": [
                [*offer, "Socket", "TDP", "iGPU", "Cooler included"],
                ["c", "C", 200, "AM5", 65, "y", "y"],
            ],
            "Motherboards": [
                [*offer, "Socket", "Form factor", "RAM type"],
                ["m", "M", 99, "am5", "mATX", "DDR5"],
            ],
            "RAM": [[*offer, "Type", "Capacity"], ["r", "R", 80, "ddr5", "32GB"]],
            "SSD": [[*offer, "Capacity"], ["s", "S", 70, "1 TB"]],
            "Cases": [[*offer, "Form factors", "Max GPU length (mm)"], ["k", "K", 60, "ATX, Micro ATX", 330]],
            "PSU": [[*offer, "Wattage"], ["p", "P", 60, "650W"]],
        },
        read_product(resource_folder("seed") / "pc"),
    )
    product = imported.product
    build = [int(variable.id == "memory[r]") for variable in Rulebook(product).product.attributes]
    verdicts = {rule.rule.id: rule.check(build) for rule in Rulebook(product).rules}
    assert [verdicts[id_] for id_ in ("cpu_socket", "memory_type_board", "board_format", "power_load")] == [
        1
    ] * 4
    assert 0 not in verdicts.values()
    assert part(product, "drive", "s").properties["capacity_gb"] == 1000
    assert {"service", "os", "keyboard", "speakers"}.isdisjoint(a.id for a in product.attributes)


@pytest.mark.parametrize(
    ("heading", "stock"),
    [
        ("Qty in stock", 3),
        ("Stock (pcs)", 3),
        ("Units available", 3),
        ("Current stock level", 3),
        ("Min. stock", None),
        ("Supplier stock", None),
        ("Qty sold", None),
    ],
)
def test_stock_under_a_heading_of_the_shops_own(load, heading, stock):
    cards = [[*CARDS[0], heading], [*CARDS[1], 3]]
    assert part(load(SHOP | {"VIDEO CARDS": cards}).product, "card", "v1").stock == stock


def test_headings_in_another_order_or_cut_short(load):
    headings = ["Fans incl.", "GPU length, maximum (cm)", "Supported mainboards", "Fans on order"]
    cases = [["SKU", "Name", "Price", *headings], ["c", "Case", 50, 2, 36, "mATX", 9]]
    specs = load({"Cases": cases}, read_product(PC)).product.parts()["case"][0].properties
    read = [specs[name] for name in ("included_fans", "max_card_mm", "board_formats", "fan_mounts")]
    assert read == [2, 360, ("Micro-ATX",), None]


def test_a_note_that_every_sheet_earns_is_given_once(load):
    sheets = {title: [["Price list 2027"], [*rows[0], "Cost"], [*rows[1], 1]] for title, rows in SHOP.items()}
    notes = load(sheets | {"1. Processors": PROCESSORS}).notes
    assert [note for note in notes if "bear on" in note or "title" in note] == [
        "Sheets 1. Processors, Mainboards, VIDEO CARDS: "
        "not used, though they may bear on price or stock: Cost."
    ]
