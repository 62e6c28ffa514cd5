from dataclasses import replace
from pathlib import Path

import pytest

from pickwell.catalog.formats import read_product
from pickwell.catalog.gaps import Gaps
from pickwell.catalog.model import NONE, Attribute, Product, Rule, Value
from pickwell.catalog.rulebook import Rulebook
from pickwell.catalog.stock import with_edits
from pickwell.configurator.configurator import Configurator

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def demo():
    return read_product(ROOT / "seed/pc")


@pytest.fixture(scope="module")
def shop(demo):
    return read_product(ROOT / "tests/cases/products/small-shop.xlsx", demo)


def test_a_complete_catalogue_leaves_nothing_out(demo):
    gaps = Gaps(Rulebook(demo))
    assert not gaps.rules | gaps.left_out | gaps.figures


def test_a_shops_list_loses_its_empty_rows_and_the_questions_that_it_cannot_act_on(shop):
    gaps = Gaps(Rulebook(shop))
    assert gaps.questions == {"delivery", "min_quality", "music"}
    assert gaps.left_out - gaps.questions == {"sound_card", "network_card", "optical_drive"}
    assert gaps.figures == {"performance_value", "days_to_delivery"}
    with_lead_times = with_edits(shop, {("cpu", "00101"): {"lead_days": 9}})
    assert "delivery" not in Gaps(Rulebook(with_lead_times)).questions


def test_the_shopper_gets_one_line_on_what_the_whole_list_lacks(shop):
    configurator = Configurator(shop)
    notes = configurator.describe(configurator.cheapest(configurator.solver.no_choices)).notes
    (note,) = (note for note in notes if note.severity == "not_checked")
    assert note.message.startswith(
        "Power supply format, slots of the case, PCIe slots of the motherboard and "
    )
    assert (note.attributes, note.rule) == ((), None)
    assert "Memory channels: A kit of two is faster." in [note.message for note in notes]


def test_the_gravest_gaps_block_parts_that_every_build_has_and_no_other_rule_matches():
    def parts(id_, *more):
        return Attribute(id_, id_, "All", (*more, Value("a", "A", 1, {"size": 1, "depth": None})), id_)

    need = Attribute("need", "Need", "All", (Value("a", "A", 0, {"depth": 1}),), about_shopper=True)
    rules = (
        Rule("checked", "box.size == lid.size", "No."),
        Rule("advice", "box.depth == shelf.depth", "No.", "warning"),
        Rule("wish", "box.depth >= need.depth", "No."),
        Rule("second", "box.depth == lid.depth", "No."),
        Rule("extra", "label.depth <= box.depth", "No."),
        Rule("only", "box.depth <= shelf.depth", "No."),
    )
    attributes = (need, parts("box"), parts("lid"), parts("shelf"), parts("label", NONE))
    gaps = Gaps(Rulebook(Product("Shelf", attributes, rules=rules)))
    assert [rules[at].id for at in gaps.gravest_first] == ["only", "extra", "second", "wish", "advice"]


@pytest.mark.parametrize(
    ("rule", "is_gap"),
    [
        ("box.size > 1", False),
        ("box.depth > 1", True),
        ("if box.size > 1 then box.depth > 1", True),
        ("box.size > 1 and box.depth > 1", True),
        ("box.size > 2 or box.size > 1 and box.depth > 1", False),
        ("(if box.size > 1 then box.depth else 3) > box.size", False),
    ],
)
def test_a_rule_that_some_parts_pass_and_others_fail_is_no_gap(rule, is_gap):
    boxes = tuple(Value(f"b{size}", "Box", 1, {"size": size, "depth": None}) for size in (1, 2, 3))
    product = Product("Shelf", (Attribute("box", "Box", "All", boxes, "box"),))
    assert bool(Gaps(Rulebook(replace(product, rules=(Rule("r", rule, "No."),)))).rules) == is_gap


def test_a_question_is_left_out_though_its_rules_range_over_many_units(demo):
    shop = read_product(ROOT / "tests/catalog/formats/wholesaler.csv", demo)
    assert "min_quality" in Gaps(Rulebook(shop)).questions
