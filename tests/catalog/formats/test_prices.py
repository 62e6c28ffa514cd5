import pytest

from harness import real_products
from pickwell.base.errors import FileError
from pickwell.catalog.diff import diff_products
from pickwell.catalog.formats import read_product
from pickwell.catalog.formats.export import export_product
from pickwell.catalog.formats.prices import read_price_list
from tests.catalog.samples import part, write_folder, write_workbook


@pytest.fixture
def load(tmp_path, small):
    def load(text, product=small):
        (tmp_path / "list.csv").write_bytes(text.encode("cp1252"))
        return read_price_list(tmp_path / "list.csv", product)

    return load


def test_only_listed_cells_change(load, small):
    imported = load("Week 12\n\nArtikelnr;Preis;Bestand\n007;1.199,00 €;\nC2;;5\ng1;500;out of stock\n")
    assert diff_products(small, imported.product).lines() == [
        "~ part cpu/007 (Café Seven): price €1,299.50 -> €1,199.00",
        "~ part cpu/c2 (Two): stock not set -> 5",
        "~ part card/g1 (Long): stock not set -> 0",
    ]
    assert imported.notes == (
        "list.csv: 1 SKU with no price, which stays as it is: Two (C2, line 5).",
        "Not in the list, so unchanged: 2 parts.",
    )


def test_an_unknown_sku_is_reported_and_makes_no_part(load, small):
    imported = load("sku,price\nnew,on request\nnone,5\n")
    assert imported.product == small
    assert "2 SKUs unknown and skipped: new (line 2), none (line 3)." in imported.notes[0]


def test_headings_notes_and_totals_are_skipped_and_reported(load):
    imported = load(
        "SKU;Name;Price\nProcessors\n007;Seven;10\nc2\n;Cards\ng1;Long;on request\n;Total;10\nProcessors\n"
    )
    assert [part(imported.product, *key).price for key in (("cpu", "007"), ("card", "g1"))] == [1000, None]
    assert imported.notes[0].endswith(
        "'Processors' (line 2), 'Cards' (line 5), 'Total' (line 7), 'Processors' (line 8)."
    )
    assert "1 SKU with no price, which stays as it is: Two (c2, line 4)." in imported.notes[1]
    assert "1 SKU on request, so no longer priced: Long (g1, line 6)." in imported.notes[2]
    assert (
        "1 SKU at over twice or under half the earlier price: Café Seven (007, line 3)." in imported.notes[3]
    )


def test_dropped_leading_zeros_are_matched_and_reported(load):
    imported = load("sku,price\n7,10\n")
    assert part(imported.product, "cpu", "007").price == 1000
    assert "7 for 007" in imported.notes[0]


def test_a_list_that_kept_its_zeros_means_what_it_says(load, small):
    imported = load("sku,price\n7,10\n008,20\n")
    assert imported.product == small
    assert "did not take 7 for 007" in imported.notes[0]


def test_a_sheet_without_prices_is_pointed_out(tmp_path, small):
    sheets = {"A": [["article", "price"], ["c2", 1]], "B": [["sku", "amount"], ["g1", 1]]}
    notes = read_price_list(write_workbook(tmp_path / "a.xlsx", sheets), small).notes
    assert notes[0] == "a.xlsx, sheet B: skipped, as it has no column 'price'."


def test_the_new_price_wins_and_vat_is_added_where_it_is_excluded(load):
    assert part(load("sku,price,new price\nc2,99,89\n").product, "cpu", "c2").price == 8900
    assert part(load("sku,net price\nc2,100\n").product, "cpu", "c2").price == 12100


def test_a_price_of_zero_is_pointed_out(load):
    assert "made free" in load("sku,price\nc2,0\n").notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('sku,price\nc2,"1,800"\n', "line 2, column price: '1,800' is ambiguous"),
        ("sku,price\nc2,1\n,2\n", "line 3, column sku: the row has no SKU"),
        ("sku,price\nc2,1\nC2,2\n", "line 3, column sku: the SKU 'C2' is also on line 2"),
        ("sku,price\nc2,soon\n", "line 2, column price: 'soon' is not a price"),
        ("sku,price ($)\nc2,1\n", "the product's currency is EUR"),
        ("sku,cost\nc2,1\n", "there is no column 'price'"),
        ("name,price\nTwo,1\n", "there is no column 'sku'"),
    ],
)
def test_faults_name_row_and_column(load, text, message):
    with pytest.raises(FileError) as caught:
        load(text)
    assert message in caught.value.message


def test_a_sku_in_two_categories_needs_its_sheet(load, tmp_path):
    product = read_product(write_folder(tmp_path / "p", {"parts/card.csv": ("g1", "c2")}))
    with pytest.raises(FileError, match="could be c2 in cpu, c2 in card"):
        load("sku,price\nc2,1\n", product)
    path = write_workbook(tmp_path / "a.xlsx", {"Video cards": [["sku", "price"], ["c2", 1]]})
    updated = read_price_list(path, product).product
    assert [part(updated, category, "c2").price for category in ("cpu", "card")] == [9900, 100]


def test_an_exported_workbook_is_a_price_list(tmp_path, small):
    export_product(small, tmp_path / "a.xlsx")
    assert read_price_list(tmp_path / "a.xlsx", small).product == small


def test_a_list_reaches_counted_parts_and_tick_boxes_but_no_question(tmp_path):
    extras = '[attributes.extras]\nmax_each = 1\nvalues = [{ id = "rails", price = 40 }]\n'
    rows = [("sku", "name", "price"), ("D32", "DIMM", 140)]
    definition = f'[attributes.memory]\nparts = "dimm"\nmax = 4\n{extras}[attributes.years]\nvalues = ["3"]'
    product = read_product(real_products.write(tmp_path / "server", definition, dimm=rows))
    (tmp_path / "list.csv").write_text("sku,price,stock\nD32,150,3\nrails,45,2\n3,99,1\n")
    after = read_price_list(tmp_path / "list.csv", product).product
    assert [(a.values[0].price, a.values[0].stock) for a in after.attributes] == [
        (15000, 3),
        (4500, 2),
        (0, None),
    ]


def test_a_list_reaches_a_priced_choice_beside_parts(tmp_path):
    frames = '[attributes.frame]\nvalues = ["plain", { id = "duo", price = 449, stock = 3 }]\n'
    rows = [("sku", "name", "price"), ("A1", "Arm", 40)]
    folder = real_products.write(tmp_path / "desk", f'{frames}[attributes.arm]\nparts = "arm"', arm=rows)
    (tmp_path / "list.csv").write_text("sku,price,stock\nduo,460,7\n")
    duo = read_price_list(tmp_path / "list.csv", read_product(folder)).product.attributes[0].values[1]
    assert (duo.price, duo.stock) == (46_000, 7)
