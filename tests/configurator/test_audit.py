from dataclasses import replace
from pathlib import Path

import pytest

from harness import real_products
from pickwell.catalog.formats import read_product
from pickwell.catalog.model import Attribute, Product, Rule, Value
from pickwell.configurator import audit_rules
from pickwell.configurator.audit import check_product


def attribute(name, *sizes, **more):
    values = [
        Value(f"{name}{n}", "Part", 100, {"size": size, "finish": None}) for n, size in enumerate(sizes)
    ]
    return Attribute(name, name.title(), "Parts", (replace(values[0], **more), *values[1:]), category=name)


def findings(attributes, *conditions):
    rules = tuple(Rule(f"rule{n}", condition, "No.") for n, condition in enumerate(conditions))
    return {(f.kind, *f.examples) for f in check_product(Product("Shelf", tuple(attributes), rules=rules))}


def test_a_sound_product_has_no_findings():
    assert findings([attribute("book", 1, 2), attribute("box", 1, 2)], "book.size <= box.size") == set()


def test_parts_that_fit_no_build_are_told_apart_from_those_sold_out_or_unpriced():
    parts = [attribute("book", 2, 1, 9, price=None), attribute("box", 2, 1, stock=0)]
    assert findings(parts, "book.size <= box.size") == {
        ("fits_no_build", "book2"),
        ("unpriced", "book0"),
        ("out_of_stock", "box0"),
    }


def test_a_paid_option_that_cannot_go_to_the_cart_is_named():
    (finding,) = check_product(read_product(Path(__file__).parents[1] / "cases/products/gift"))
    assert (finding.kind, finding.severity, finding.examples) == ("no_shop_id", "error", ["front"])
    assert "Engraving (Front)" in finding.message


def test_rules_that_never_fail_or_never_pass():
    parts = [attribute("book", 1, 2), attribute("box", 3, 4)]
    assert findings(parts, "book.size <= box.size", "book.size > box.size") == {
        ("no_build",),
        ("never_fails", "rule0"),
        ("never_passes", "rule1"),
    }


def test_a_rule_that_fails_one_build_in_a_billion_is_not_called_idle():
    parts = [attribute(name, *range(10)) for name in "abcdefghi"]
    assert findings(parts, "sum(*.size) < 81", "sum(*.size) <= 81") == {("never_fails", "rule1")}


def test_rules_on_long_quantities_need_no_search(tmp_path, monkeypatch):
    monkeypatch.setattr(audit_rules, "Configurator", None)
    found = check_product(read_product(real_products.server(tmp_path, 40, 40)))
    assert {finding.kind for finding in found} <= {"out_of_stock"}


def test_missing_specs_and_properties_that_no_part_gives():
    parts = [attribute("book", 1, 2, None), attribute("box", 1, 2)]
    found = findings(parts, "book.size <= box.size", "book.finish == box.finish")
    assert found == {("missing_spec", "book2"), ("unknown_property", "rule1")}


def test_a_part_that_fits_no_build_is_explained_and_an_answer_that_none_meets_is_no_error():
    need = replace(attribute("need", 1, 9), category=None)
    rules = (
        Rule("box", "book.size <= box.size", "It is {book.size} tall."),
        Rule("need", "need.size < 5", "No."),
    )
    found = check_product(Product("Shelf", (attribute("book", 1, 9), attribute("box", 2), need), rules=rules))
    assert [(f.severity, f.examples) for f in found] == [("error", ["book1"]), ("warning", ["need1"])]
    assert found[0].message.startswith("Book: no valid build has 1 of the 2.")
    assert found[0].message.endswith("It is 9 tall.")
    assert found[0].details == ["Part (book1)"]


def test_a_rule_over_many_tick_boxes_is_judged_without_a_search(tmp_path, monkeypatch):
    monkeypatch.delattr(audit_rules, "Configurator")
    boxes = [f"b{number}" for number in range(40)]
    ticked = [f'"{box}" in boxes' for box in boxes]
    rules = {
        "some": " or ".join(ticked),
        "all": " and ".join(ticked),
        "idle": f"{ticked[0]} or not {ticked[0]}",
    }
    sections = (f"[rules.{id_}]\nrequire = '{text}'\nmessage = 'No.'\n" for id_, text in rules.items())
    (tmp_path / "product.toml").write_text(
        f"[attributes.boxes]\nmax_each = 1\nvalues = {boxes}\n{''.join(sections)}"
    )
    assert [(found.kind, found.examples) for found in check_product(read_product(tmp_path))] == [
        ("never_fails", ["idle"])
    ]


def test_progress_rises_while_many_rules_are_checked():
    values = tuple(Value(str(number), "", 0) for number in range(301))
    rules = tuple(Rule(f"r{number}", f'size != "{number}"', "No.") for number in range(300))
    shares = []
    check_product(Product("Shoe", (Attribute("size", "Size", "", values),), rules=rules), shares.append)
    assert shares == pytest.approx([0.2, 0.4, 0.6, 0.8])


def test_a_value_that_is_labelled_with_its_id_is_named_once():
    size = Attribute("size", "Size", "", (Value("S", "S", 0), Value("L", "L", 0)))
    (found,) = check_product(Product("Shirt", (size,), rules=(Rule("r", 'size != "L"', "No."),)))
    assert found.details == ["L"]


SHADE = """
[attributes.width]
type = "number"
min = 0.5
max = 3
step = 0.5
unit = "m"
default = 2.5

[attributes.cloth]
default = "plain"
values = [{ id = "plain", per_m = 900 }, { id = "silk" }]

[attributes.trim]
show_if = "width > 0"
values = ["lace"]

[attributes.note]
type = "text"
max_length = 5
show_if = "width > 2"

[attributes.name]
type = "text"
max_length = 5
optional = true

[charges]
tube = { down = "width", grid = [[1, 10], [1.5, "-"], [2, 20]] }
fabric = { formula = "width * cloth.per_m" }
wide = { when = "width == 3", formula = "500" }
voucher = { when = "price > 0", formula = "-2000" }

[rules.short]
require = "length(name) <= 3"
message = "No."
"""


def test_a_free_build_is_named_by_what_it_has(tmp_path):
    (tmp_path / "product.toml").write_text("""
        [attributes]
        width = { type = "number", min = 2, max = 2, unit = "m" }
        trim = { optional = true, values = [{ id = "oak", price = 5 }] }
        extras = { max_each = 1, values = [{ id = "hook", price = 1 }] }
        note = { type = "text", max_length = 5, optional = true }
        [charges.letters]
        formula = "length(note)"
    """)
    assert [found.message for found in check_product(read_product(tmp_path))] == [
        "A build can be ordered for €0.00: Width (2 m)."
    ]


def test_ranges_defaults_and_charges_that_promise_what_no_build_has(tmp_path):
    (tmp_path / "product.toml").write_text(SHADE, encoding="utf-8")
    error, *warnings = check_product(read_product(tmp_path))
    assert (error.severity, error.kind) == ("error", "free_build")
    assert error.message.startswith("A build can be ordered for -€5.50: Width (0.5 m), ")
    assert [(found.message, *found.examples) for found in warnings] == [
        ("Width: no valid build has 1.5, 2.5 to 3 m.", "width"),
        ("Note: no valid build has it filled in.", "note"),
        ("Name: no valid build has 4 to 5 characters.", "name"),
        ("No valid build has the default of Width.", "width"),
        ("No valid build meets the 'when' of Wide.", "wide"),
        ("Cloth: per_m is missing for 1, so Fabric may have no price.", "silk"),
    ]
