"""What shoppers' restrictions may hold of a server's memory."""

import gc
import weakref

import pytest

from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.catalog.index import ProductIndex
from pickwell.catalog.model import Attribute, Product, Value
from pickwell.configurator.asked import Asked
from pickwell.configurator.configurator import Configurator


@pytest.mark.parametrize(("parts", "kept"), [(50, 16), (100_000, 5)])
def test_a_large_product_keeps_fewer_copies(parts, kept):
    values = tuple(Value(f"p{number}", "", number) for number in range(parts))
    product = Product("", (Attribute("part", "", "", values, category="part"),))
    configurator, index = Configurator(product), ProductIndex(product)
    copies = [
        weakref.ref(Asked(configurator, index, {}, None, {"part": [f"p{number}"]}).whole)
        for number in range(kept + 2)
    ]
    gc.collect()
    assert [copy() is not None for copy in copies] == [False] * 2 + [True] * kept


def test_an_owned_part_compiles_only_the_rules_that_it_changes():
    product = read_product(resource_folder("seed") / "pc")
    whole, index = Configurator(product), ProductIndex(product)
    slow = next(p for p in product.parts()["cpu"] if p.lead_days > 3 and p.properties["socket"] == "AM5")
    selections = {"cpu": slow.id, "delivery": "3"}
    bought, owned = (Asked(whole, index, selections, owned=ids) for ids in ([], ["cpu"]))
    assert (whole.is_valid(bought.choices), owned.whole.is_valid(owned.choices)) == (False, True)
    new = {c.cause for c in set(owned.whole.solver.constraints) - set(whole.solver.constraints)}
    rules = [whole.rulebook.rules[cause.position].rule for cause in new if cause.kind == "rule"]
    assert [rule.require for rule in rules] == ["days_to_delivery <= delivery.days"]
