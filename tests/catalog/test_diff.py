from dataclasses import fields, replace
from decimal import Decimal

from harness import real_products
from pickwell.catalog.diff import diff_products
from pickwell.catalog.formats import read_product
from pickwell.catalog.model import Charge, Merit, Product, Purpose, Table
from tests.catalog.samples import write_folder


def test_changes_are_listed_and_counted(tmp_path):
    changes = {
        "parts/cpu.csv": ("c2,Two,99,,LGA1700,no,65", "c3,\x1b[31mThree,99,,LGA1700,no,65"),
        "parts/card.csv": ("500,336.5", ",300"),
        "product.toml": ("<= board", "< board"),
    }
    diff = diff_products(read_product(write_folder(tmp_path)), read_product(write_folder(tmp_path, changes)))
    assert diff.lines() == [
        "- part cpu/c2 (Two)",
        "+ part cpu/c3 ( [31mThree)",
        "~ part card/g1 (Long): price €500.00 -> on request",
        "~ part card/g1 (Long): Size (mm) 336.5 -> 300",
        "~ rule length: require card.length_mm <= board.max_card_mm -> card.length_mm < board.max_card_mm",
    ]
    assert diff.lines(1) == ["- part cpu/c2 (Two)", "... and 4 more changes"]
    assert diff.summary()[:3] == [
        "1 part removed (cpu 1)",
        "1 part added (cpu 1)",
        "1 part changed (price 1, Size (mm) 1)",
    ]


def test_a_new_product_is_summed_up_by_category(tmp_path):
    summary = diff_products(None, read_product(write_folder(tmp_path))).summary()
    assert summary == ["4 attributes added", "5 parts added (cpu 2, board 2, card 1)", "4 rules added"]


def test_no_change_goes_unnoticed(tmp_path):
    """An import without differences stores nothing, so a blind spot here would lose an edit."""
    product = read_product(write_folder(tmp_path))
    use, cpu, board, card = product.attributes
    edits = [
        *(
            (name, "x")
            for name in ("label", "description", "performance", "price_note", "credit", "cart_link")
        ),
        ("currency", "USD"),
        ("vat_percent", Decimal(9)),
        ("groups", product.groups[::-1]),
        ("computed", ()),
        ("charges", (Charge("fee", "Fee", "1"),)),
        ("rules", product.rules[::-1]),
        ("tables", (Table("t", ("cpu",), ((0,),)),)),
        ("documents", {"help/sockets.md": "x"}),
        ("published", {"cpu": ("colour",)}),
        ("published", {"cpu": ("colour",)}),
        ("merits", (Merit("speed", ("cpu.price",), "more"),)),
        ("purposes", (Purpose("any", "true", {}, {}),)),
        ("least_gain_percent", 5),
        ("usual_prices", {"cpu": "cpu.price"}),
        ("aliases", {}),
        ("spellings", {"AM5": ("x",)}),
        ("from_names", {"cpu.socket": {"AM5": ("AM5",)}}),
        ("keywords", {"AMD": ("Ryzen",)}),
        ("attributes", (use, replace(cpu, values=cpu.values[::-1]), board, card)),
        ("attributes", (use, cpu, board, replace(card, values=card.values[1:]))),
        ("attributes", (use, cpu, board, replace(card, specs=()))),
    ]
    assert {name for name, _ in edits} == {field.name for field in fields(Product)}
    assert not diff_products(product, product)
    for name, setting in edits:
        assert diff_products(product, replace(product, **{name: setting})), name


def test_ranges_limits_defaults_and_grids_are_shown_by_their_settings(tmp_path):
    def lines(text, *edits):
        products = []
        for old, new in (("", ""), *edits):
            (tmp_path / "product.toml").write_text(text := text.replace(old, new, 1), encoding="utf-8")
            products.append(read_product(tmp_path))
        return diff_products(products[0], products[-1]).lines()

    assert lines(real_products.BLIND, ("max = 3000", "max = 2800"), ("19.50", "21"), ("31]", '"-"]')) == [
        "~ attribute width: max 3000 -> 2800",
        "~ charge tube: price at 2000 €19.50 -> €21.00",
        "~ charge tube: price at 3000 €31.00 -> not offered",
    ]
    assert lines(real_products.CAMPER, ("max_each = 1", "max_each = 2"), ('["table"]', "{ solar = 2 }")) == [
        "~ attribute accessories: default 1 of table -> 2 of solar",
        "~ attribute accessories: max_each 1 -> 2",
    ]
