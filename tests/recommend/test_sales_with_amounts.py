"""Sales files with several units of something, or with measures."""

import pytest

from harness import real_products
from pickwell.base.errors import FileError
from pickwell.catalog.formats import read_product
from pickwell.recommend.batch import cell_of, units_in
from pickwell.recommend.sales import read_sales
from pickwell.shop.orders.sales_report import SalesReport
from pickwell.shop.products.service import LiveProduct
from pickwell.shop.products.storage import Edition

DESKTOP = """
label = "Desktop"
[attributes.cpu]
parts = "cpu"
[attributes.drive]
parts = "drive"
[attributes.more_drives]
parts = "drive"
max = 3
[attributes.fans]
parts = "fan"
max = 4
[attributes.height]
type = "number"
min = 400
max = 3000
step = 0.5
unit = "mm"
[attributes.label]
type = "text"
max_length = 20
optional = true
"""


@pytest.fixture(scope="module")
def product(tmp_path_factory):
    header = ("sku", "name", "price")
    parts = {
        "cpu": [header, ("c", "CPU", 100)],
        "drive": [header, ("ssd", '"Disk, solid"', 50), ("007", "2 x 4 TB", 90)],
        "fan": [header, ("fan", "Fan x3", 9)],
    }
    return read_product(real_products.write(tmp_path_factory.mktemp("desktop"), DESKTOP, **parts))


def read(product, text):
    (file,) = read_sales(product, text.encode(), "sales.csv")
    return file


def column(file, attribute):
    return [file.batch.selections(row).get(attribute) for row in range(len(file.batch))]


@pytest.mark.parametrize("units", [{}, {"a": 1}, {"a": 2}, {"b": 1, "a": 1}, {'{"a":2}': 1}])
def test_a_cell_gives_its_units_back(units):
    assert units_in(cell_of(units | {"unused": 0})) == units


@pytest.mark.parametrize(
    "cell",
    [
        *("2 × ssd; 007", "ssd x2, 7", "SSD; 007; ssd", "2x ssd + 1x 007", "ssd:2|007:1", "ssd (2)\n007"),
        *("2 × Disk, solid; 2 x 4 TB", '{""ssd"": 2, ""007"": 1}'),
        *("2xSSD/007", "SSDx2 & 007", "2 ssd and 007", "ssd (x2)+007", "2 pcs ssd; 007 = 1", "(2) ssd, 007"),
        *("['ssd', 'ssd', '007']", "{'ssd': 2, '007': 1}"),
    ],
)
def test_several_parts_in_a_cell_as_people_write_them(product, cell):
    assert column(read(product, f'cpu,more_drives\nc,"{cell}"\n'), "more_drives") == ['{"007":1,"ssd":2}']


def test_a_name_that_looks_like_a_count_is_one_unit_and_an_empty_cell_is_none(product):
    assert column(read(product, "cpu,fans\nc,Fan x3\nc,\nc,NONE\nc,1 × fan\n"), "fans") == [
        "fan",
        "none",
        "none",
        "fan",
    ]


def test_a_measure_as_people_write_it(product):
    file = read(product, "cpu;height\nc;1200\nc;1.200\nc;1 200 mm\nc;1200,0\nc;800,5\nc;\n")
    assert column(file, "height") == ["1200"] * 4 + ["800.5", None]
    with pytest.raises(FileError, match="line 2, column height: '120 kg' is not a number of mm"):
        read(product, "cpu;height\nc;120 kg\n")


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("height", "120,5 cm"),
        ("height_mm", "1205"),
        ("Height (cm)", "120,5"),
        ("Height in m", "1,205"),
        ("Height [cm]", "1205 mm"),
    ],
)
def test_a_measure_has_the_unit_of_its_cell_or_else_of_its_heading(product, heading, cell):
    assert column(read(product, f"cpu;{heading}\nc;{cell}\n"), "height") == ["1205"]


def test_a_name_that_the_product_lacks_is_not_taken_apart(product):
    cells = ["512 ssd", "ssd and tray", "2 TB disk"]
    assert column(read(product, "\n".join(["more_drives", *cells])), "more_drives") == cells


@pytest.mark.parametrize("total", ["Total,,2100", ",TOTAL:,2100"])
def test_a_row_of_totals_is_no_sale(product, total):
    assert column(read(product, f"order,cpu,height\n1,c,1200\n2,c,900\n{total}\n"), "height") == [
        "1200",
        "900",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "cpu,SSD,2 x 4 TB,Fan x3\nc,2,x,\nc,no,0,TRUE\n",
        "cpu,More drives 1,More drives 2,more_drive_3,Fan 1\nc,ssd,007,ssd,-\nc,,,none,fan\n",
    ],
)
def test_a_column_for_each_value_or_unit(product, text):
    file = read(product, text)
    assert column(file, "more_drives") == ['{"007":1,"ssd":2}', "none"]
    assert (column(file, "fans"), file.unused_columns) == (["none", "fan"], [])
    with pytest.raises(FileError, match="line 2, column ssd: write a count, yes or no"):
        read(product, "cpu,ssd\nc,perhaps\n")


def test_order_lines_keep_their_quantities_for_each_machine(product):
    file = read(
        product,
        "order,sku,quantity\n1,c,1\n1,ssd,2\n1,007,2\n1,fan,3\n1,fan,-1\n"
        "2,c,2\n2,ssd,2\n2,fan,6\n3,c,1\n3,ssd,6\n4,fan,4\n",
    )
    assert column(file, "drive") == ["ssd", "ssd", "ssd", None]
    assert column(file, "more_drives") == ['{"007":2,"ssd":1}', "none", '{"ssd":5}', None]
    assert column(file, "fans") == ['{"fan":2}', '{"fan":3}', "none", '{"fan":4}']


def test_what_shoppers_wrote_is_neither_kept_nor_reported(product):
    by_line = read(product, "order,attribute,sku\n1,cpu,c\n1,label,For Ann\n1,height,900\n")
    by_column = read(product, "cpu,height,label\nc,900,For Ann\n")
    for file in (by_line, by_column):
        assert column(file, "height") == ["900"]
        assert "Ann" not in f"{file.batch.vocabularies}{file.unknown_skus}"


def test_the_report_tells_which_sales_could_not_be_ordered_today(product):
    rows = ["2 × ssd,900", "2 × ssd; 2 × 007,900", "ssd; gone,900", "ssd,3100", "none,"]
    file, report = read(product, "\n".join(["more_drives,height", *rows])), SalesReport()
    report.add(LiveProduct.of("desktop", 1, Edition(product), {}), file, file.batch, lambda _: None)
    assert (report.new, report.breaking_rules, report.with_unknown_values) == (5, 1, 2)
    assert "more_drives = gone; ssd ×1" in " ".join(report.summary())
