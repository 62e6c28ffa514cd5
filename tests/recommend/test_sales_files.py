from datetime import date, datetime

import pytest
from openpyxl import Workbook

from harness.small_shop import GAMES, OFFICE, write_small_shop
from pickwell.base.errors import FileError
from pickwell.catalog.formats import read_product
from pickwell.recommend.sales import read_sales
from pickwell.tables import batches
from pickwell.tables.text import Stated
from tests.catalog.samples import CASES, LAMP, PC

HEADER = "use,cpu,board,drive,second_drive"
CLEAN = f"{HEADER}\noffice,slow,007,ssd,none\ngames,fast,b,ssd,hdd\n"


@pytest.fixture(scope="module")
def product(tmp_path_factory):
    return read_product(write_small_shop(tmp_path_factory.mktemp("small")))


@pytest.fixture
def read(product):
    def read(text):
        (file,) = read_sales(product, text if isinstance(text, bytes) else text.encode(), "sales.csv")
        return file

    return read


def builds(file):
    return [file.batch.selections(row) for row in range(len(file.batch))]


def parts(build):
    return {attribute: value for attribute, value in build.items() if attribute != "use"}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffSales, 2024\n\n" + CLEAN.replace(",", ";").replace("\n", "\r\n\r\n"),
        CLEAN.upper(),
        CLEAN.replace("007", "7").replace("none", ""),
        f"{HEADER}\noffice,11,21,31,-\ngames,12,22,31,hdd\n",
        "Use;Processor;Motherboard;System drive;Second drive;Sum\n"
        "Office;Slow CPU;Board A;Solid drive;No;1,5\n"
        "Games;fäst  cpu;Board B;Solid drive;Hard disk;2\n;;;;;3,5\n".encode("cp1252"),
    ],
    ids=["clean", "title and semicolons", "capitals", "after a spreadsheet", "shop ids", "names and a total"],
)
def test_a_column_per_attribute_as_people_save_it(read, text):
    assert builds(read(text)) == [OFFICE, GAMES]


def test_web_shops_exports_leave_out_what_was_not_sold(read):
    shopify = read(
        "Name,Financial Status,Lineitem quantity,Lineitem sku,Cancelled at,Id\n"
        "#1,paid,1,slow,,51\n#1,,1,007,,\n#2,paid,1,fast,2026-03-17 10:00:00 +0100,52\n#2,,1,b,,\n"
    )
    woo = read(
        "Order Number,Order Status,SKU,Quantity (- Refund)\n"
        "1,wc-completed,slow,1\n1,wc-completed,007,1\n1,wc-completed,ssd,0\n2,On hold,fast,1\n"
    )
    assert shopify.marks == woo.marks
    for file in (shopify, woo):
        assert builds(file) == [{"cpu": "slow", "board": "007", "second_drive": "none"}]
        assert file.left_out.total() == 1


def case(product_folder, name, **stated):
    (file,) = read_sales(
        read_product(product_folder), CASES / "orders" / f"{name}.csv", stated=Stated(**stated)
    )
    return file


@pytest.mark.parametrize("name", ["woo-orders-analytics", "woo-orders-webtoffee"])
def test_woocommerces_exports_list_an_orders_items_in_one_row(name):
    file = case(PC, name)
    assert builds(file) == [{"cpu": "ryzen-5-5500", "motherboard": "msi-a520m-a-pro"}]
    assert file.batch.days().tolist() == [date(2026, 3, 14)]


@pytest.mark.parametrize(
    "text",
    [
        'Order #,Status,Product(s)\n1,completed,"1× Slow CPU, 1× Mat, large, 2× Solid drive, 1× Board A"\n'
        "1,completed,-1× Solid drive\n2,refunded,1× Fast CPU\nTotal,,\n",
        "order_number,line_item_1,line_item_2,line_item_3,line_item_4\n"
        "1,name:x|sku:slow|quantity:1,name:Board A|sku:|quantity:1,name:y|sku:ssd|quantity:1|meta:a:b,\n",
        "Name,Lineitem sku,Lineitem quantity\n#1,slow,1\n#1,'007,1\n#1,ssd,1\n#1,hdd,1\n#1,HDD,-1\n",
    ],
    ids=["analytics with a refund", "packed cells", "an apostrophe and a return"],
)
def test_items_as_shops_write_them(read, text):
    assert builds(read(text)) == [parts(OFFICE)]


def test_a_returned_part_makes_room_for_its_replacement():
    assert builds(case(LAMP, "lamp-return-line")) == [{"base": "B-1", "bulb": "0042", "shade": "none"}]


def test_only_a_status_that_means_sold_counts(read):
    file = case(PC, "woo-orders-statuses")
    assert builds(file) == [{"cpu": "ryzen-5-5500"}]
    assert set(file.left_out) == {"checkout-draft", "Fehlgeschlagen", "Rückerstattet", "Storniert"}
    assert case(LAMP, "lamp-both-status").left_out == {"refunded": 1}
    unsold = ["Unpaid", "Returned", "Void", "Declined", "Cancelled by customer", "open"]
    file = read("status,cpu\nShipped,fast\n" + "".join(f"{status},slow\n" for status in unsold))
    assert (builds(file), list(file.left_out)) == ([{"cpu": "fast"}], unsold)
    assert len(read("status,payment status,cpu\nopen,paid,slow\ncancelled,paid,slow\n").batch) == 1


@pytest.mark.parametrize(
    ("name", "order", "first"),
    [
        ("lamp-yymmdd", "ymd", date(2026, 3, 14)),
        ("lamp-yymmdd", "dmy", date(2014, 3, 26)),
        ("lamp-amb", "dmy", date(2026, 4, 3)),
        ("lamp-amb", "mdy", date(2026, 3, 4)),
    ],
)
def test_the_order_of_ambiguous_dates_can_be_stated(name, order, first):
    with pytest.raises(FileError, match=rf"order of day, month and year with --dates.*{order} \({first}\)"):
        case(LAMP, name)
    assert case(LAMP, name, dates=order).batch.days().tolist()[0] == first


def test_an_orders_lines_may_span_batches(read, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_CELLS", 1)
    file = read("order,date,sku\n1,,slow\n,,007\n1,2024-03-25,ssd\n2,2024-02-01,fast\n,,b\n,,ssd\n,,hdd\n")
    assert builds(file) == [parts(OFFICE), parts(GAMES)]
    assert file.batch.dates.tolist() == [date(2024, 3, 25), date(2024, 2, 1)]


def test_unknown_values_are_kept_and_blank_required_ones_stay_open(read):
    assert builds(read("cpu,board\nretired,007\n,b\n")) == [
        {"cpu": "retired", "board": "007"},
        {"board": "b"},
    ]


def test_blocks_join_in_order_when_later_ones_need_wider_codes(read, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_CELLS", 56)
    expected = [{"cpu": f"old-{n}", "board": "b"} for n in range(300)]
    assert builds(read("board,cpu\n" + "".join(f"b,{row['cpu']}\n" for row in expected))) == expected


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-02-01", "2024-03-25"),
        ("01/02/2024 09:30", "25/03/2024 17:00"),
        ("2/1/24", "3/25/24"),
        ("2024-02-01 23:59:00 -0500", "2024-03-25T00:10:00+09:00"),
        ("1 Feb 2024", "Mon Mar 25 10:00:00 2024"),
    ],
)
def test_dates_are_the_days_that_the_shop_wrote(read, dates):
    file = read(f"Date,cpu\n{dates[0]},slow\n{dates[1]},fast\n,slow\n")
    assert file.batch.days().tolist() == [date(2024, 2, 1), date(2024, 3, 25), None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,cpu\n2024-01-05,slow\n01/02/2024,fast\n", "line 3, column date: '01/02/2024' is ambiguous"),
        ("date,cpu\nsoon,slow\n", "line 2, column date: 'soon' is not a date"),
        ("order,cpu\n1,slow\n,fast\n", "line 3, column order: this order has no number"),
        ("order,cpu\n5.12E+12,slow\n", "line 2, column order: '5.12E.12' is no order number"),
        ("order,sku\n#REF!,slow\n", "line 2, column order: '#REF!' is no order number"),
        ("colour,size\nred,9\n", "no column is named after an attribute"),
        ("sku,quantity\nslow,1\n", "there is no column 'order number'"),
        ("order,sku\n,slow\n", "line 2, column order: this line has no order number"),
        ("order,sku,qty\n1,slow,1.5\n", "line 2, column qty: '1.5' is not a whole number"),
        (f"cpu,board\n{'x' * 201},b\n", "line 2, column cpu: the cpu value has more than 200 characters"),
    ],
)
def test_a_fault_names_its_place(read, text, message):
    with pytest.raises(FileError, match=message):
        read(text)


def test_an_order_number_is_the_same_however_a_spreadsheet_writes_it(read):
    numbers = ["1042", "#01042", "1.042", "1 042", "1042.0", "1042-2", "10.42"]
    marks = read("order;cpu\n" + "".join(f"{number};slow\n" for number in numbers)).marks
    assert (marks == marks[0]).tolist() == [True] * 5 + [False] * 2


def test_order_lines_are_grouped_wherever_they_stand(read):
    file = read("order,sku\n1,slow\n2,fast\n2,b\n1,7\n2,ssd\n#01,SSD\n2,hdd\n")
    assert builds(file) == [parts(OFFICE), parts(GAMES)]


def test_a_shopify_export(read):
    file = read(
        "Name,Email,Financial Status,Created at,Lineitem quantity,Lineitem name,Lineitem sku\n"
        "#1001,a@example.org,paid,2024-05-06 10:00:00 +0200,1,Slow CPU,slow\n"
        "#1001,a@example.org,,,1,Board A,007\n#1001,a@example.org,,,2,Solid drive,ssd\n"
        "#1002,b@example.org,refunded,2024-05-07 10:00:00 +0200,1,Fast CPU,fast\n#1002,,,,1,Board B,b\n"
        "#1003,c@example.org,paid,2024-05-08 10:00:00 +0200,1,Mouse mat,mat\n"
    )
    assert builds(file) == [parts(OFFICE) | {"second_drive": "ssd"}]
    assert file.batch.days().tolist() == [date(2024, 5, 6)]
    assert (file.left_out.total(), file.without_parts, file.unknown_skus) == (1, 1, {"mat": 1})
    assert file.unused_columns == ["Email", "Lineitem name"]


def test_three_of_everything_is_not_a_build_with_two_drives(read):
    assert builds(read("order,sku,qty\n1,slow,3\n,007,3\n,ssd,3\n,hdd,-3\n")) == [parts(OFFICE)]


def test_a_part_counts_as_left_out_of_a_build_but_not_of_an_order_for_spares(read):
    spare, with_unknown = builds(read("order,sku\n1,hdd\n2,retired-cpu\n2,007\n2,ssd\n2,shipping\n"))
    assert spare == {"drive": "hdd"}
    assert with_unknown == {"board": "007", "drive": "ssd", "second_drive": "none"}


def test_lines_may_name_their_attribute(read):
    lines = "order,attribute,value\n1,use,games\n1,Second drive,hdd\n1,drive,ssd\n1,cpu,retired\n1,board,b\n"
    assert builds(read(lines)) == [GAMES | {"cpu": "retired"}]


def test_every_sheet_of_orders_in_a_workbook_is_read(product, tmp_path):
    workbook = Workbook()
    workbook.active.append(["Notes about these sales"])
    for year, board in ((2023, 7), (2024, "b")):
        sheet = workbook.create_sheet(str(year))
        sheet.append(["Order no.", "Date", "Motherboard"])
        sheet.append([year, datetime.fromisoformat(f"{year}-02-01T12:00"), board])
    workbook.save(tmp_path / "sales.xlsx")
    files = read_sales(product, tmp_path / "sales.xlsx")
    assert [builds(file) for file in files] == [[{"board": "007"}], [{"board": "b"}]]
    assert files[1].batch.days().tolist() == [date(2024, 2, 1)]
