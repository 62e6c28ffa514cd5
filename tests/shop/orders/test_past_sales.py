import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.small_shop import OFFICE, publish_small_shop, stored_counts
from pickwell.base.errors import FileError
from pickwell.catalog.formats import read_product
from pickwell.recommend.sales import read_sales
from pickwell.shop.orders.export import order_rows
from pickwell.shop.orders.past_sales import PastSales
from pickwell.shop.orders.sales_report import SalesReport
from pickwell.shop.orders.service import Orders, Purchase
from pickwell.shop.orders.storage import OrderFilter, add_import
from pickwell.shop.products.service import LiveProduct
from pickwell.shop.products.storage import Edition
from pickwell.tables.writer import csv_bytes


@pytest.fixture
def load(context, tmp_path):
    publish_small_shop(context, tmp_path / "small")

    def load(*texts, apply=True):
        paths = [tmp_path / f"{hash(text)}.csv" for text in texts]
        for path, text in zip(paths, texts, strict=True):
            if not path.exists():
                path.write_text(text, encoding="utf-8")
        return context.get(PastSales).import_files("small", paths, apply=apply)

    return load


def test_equal_rows_all_count_but_the_same_file_counts_once(context, load):
    three = "cpu,board\n" + "slow,007\n" * 3
    assert load(three, apply=False).new == 3
    assert stored_counts(context).real == 0
    assert load(three, three).new == 3
    again = load("Saved again\n" + three.replace(",", ";"))
    assert (again.new, again.repeated) == (0, 3)
    assert load("cpu,board\n" + "slow,007\n" * 2).new == 2
    assert stored_counts(context).real == 5


def test_a_growing_export_without_numbers_counts_each_order_once(context, load):
    assert load("cpu,status\nslow,paid\nfast,unpaid\nslow,paid\n").new == 2
    assert load("cpu,status\nslow,paid\nslow,shipped\nfast,paid\nslow,shipped\n").new == 2
    assert load("cpu,board\nslow,007\nfast,b\n").new == 2
    assert load("cpu,board\nslow,007\nslow,b\n").new == 2, "another month's file, which shares a build"
    assert load("date,cpu\n2026-01-30,slow\n2026-01-31,slow\n").new == 2
    assert load("date;cpu\n01.02.2026;slow\n31.01.2026;Slow CPU\n31.01.2026;slow\n").new == 2
    assert stored_counts(context).real == 12


@pytest.mark.parametrize("direction", [1, -1], ids=["oldest first", "newest first"])
def test_overlapping_exports_without_dates_or_numbers_count_each_order_once(load, direction):
    sales = random.Random(1).choices(["slow,007", "fast,b", "slow,b", "fast,007"], [6, 3, 1, 1], k=200)

    def new(start, end):
        return load("\n".join(["cpu,board", *sales[start:end][::direction]])).new

    assert [new(40, 100), new(80, 130), new(50, 90), new(20, 60)] == [60, 30, 0, 20]
    assert [new(130, 160), new(0, 200)] == [30, 60]


def test_a_number_that_a_shop_gives_out_again_the_next_year_is_another_order(load):
    assert load("order,date,cpu\n1,2025-01-31,slow\n2,2025-02-01,slow\n3,,slow\n").new == 3
    assert load("invoice,invoice date,cpu\n1,2025-02-28,slow\n2,,slow\n3,2026-01-02,slow\n").new == 0
    assert [load("order,date,cpu\n1,2026-01-02,fast\n2,2026-01-03,slow\n").new for _ in range(2)] == [2, 0]


def test_a_file_without_numbers_that_release_0_1_imported_is_still_known(context, load):
    with context.database.write() as connection:
        add_import(connection, "small", "sales.csv", bytes.fromhex("4247f01517f97bd0"))
    report = load("cpu,board\nslow,007\nfast,b\nslow,007\n")
    assert (report.new, report.repeated) == (1, 2)


def test_numbered_orders_count_once_across_files_layouts_and_simultaneous_imports(context, load):
    first = "order,cpu\n1,slow\n2,slow\n2,slow\n"
    assert load(first, apply=False).new == 2
    with ThreadPoolExecutor(3) as threads:
        assert sorted(report.new for report in threads.map(load, [first] * 3)) == [0, 0, 2]
    overlapping = load("order,sku\n#002,slow\n#003,slow\n")
    assert (overlapping.new, overlapping.repeated) == (1, 1)
    assert stored_counts(context).real == 3


def test_a_fault_in_one_file_stops_all_and_an_export_is_not_counted_again(context, load):
    with pytest.raises(FileError, match="no line names a part of small"):
        load("cpu,board\nslow,007\n", "order,sku\n1,saddle\n")
    assert stored_counts(context).real == 0
    context.get(Orders).place(Purchase("small", OFFICE, client="shop"))
    report = load(csv_bytes(order_rows(context.database, OrderFilter())).decode())
    assert (report.new, report.repeated, stored_counts(context).real) == (0, 1, 1)


def test_sales_that_no_longer_fit_are_kept_and_reported(context, load):
    report = load("cpu,board\nslow,007\nslow,b\nretired,b\nretired,007\ngone,007\n")
    assert (report.new, report.breaking_rules, report.with_unknown_values) == (5, 1, 2)
    assert "cpu = retired ×2" in " ".join(report.summary())
    assert stored_counts(context).real == 5


def test_the_report_on_renault_medium_equals_the_published_counts(shared_data):
    folder = shared_data / "renault" / "medium"
    live = LiveProduct.of("car", 1, Edition(read_product(folder / "model.xml"), ()), {})
    report = SalesReport()
    for path in folder.glob("sales-*.csv"):
        (file,) = read_sales(live.product, path)
        report.add(live, file, file.batch, lambda _: None)
    valid = report.new - report.with_unknown_values - report.breaking_rules
    assert (report.new, report.with_unknown_values, valid) == (14_786, 6_021, 8_252)
