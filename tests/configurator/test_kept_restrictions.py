"""What shoppers' restrictions may hold of a server's memory."""

import gc
import weakref

import pytest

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
