from dataclasses import replace

import pytest

from pickwell.base.context import open_context
from pickwell.base.errors import ConflictError, FileError, InvalidInputError
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.shop.products.service import Products
from pickwell.shop.publishing import Publishing
from pickwell.shop.recommendations.service import Recommendations
from pickwell.shop.recommendations.snapshot import pack_sales
from pickwell.shop.reseeding import Genesis
from tests.genesis.desks import desk

OAK = ("top", "oak")


def with_oak(**changes):
    product = desk()
    use, top, *rest = product.attributes
    top = replace(top, values=(*top.values[:-1], replace(top.values[-1], **changes)))
    return replace(product, attributes=(use, top, *rest))


def counts(context):
    with context.database.read() as connection:
        stored = context.get(Recommendations).stored_counts(connection, "desk")
    return stored.real, stored.artificial


def sell_oak(context, units):
    with context.database.write() as connection:
        context.get(Products).adjust_stock(connection, "desk", {OAK: -units})


def oak_left(context):
    return context.get(Products).get("desk").product.attributes[1].values[-1].stock


def test_a_product_comes_back_whole_in_another_process_with_its_profiles(context):
    context.get(Publishing).publish("desk", desk(), "First")
    with open_context(settings=context.settings) as other:
        assert other.get(Products).get("desk").product == desk()
        assert counts(other) == (0, 2_000)


def test_a_faulty_or_stale_import_changes_nothing(context):
    publishing = context.get(Publishing)
    publishing.publish("desk", desk(), "First")
    with pytest.raises(FileError, match=r"prior\.toml, line 1"):
        publishing.publish("desk", desk("[nodes.x"), "Faulty")
    with pytest.raises(ConflictError, match="changed meanwhile"):
        publishing.publish("desk", with_oak(price=1), "Stale", expected_version=0)
    with pytest.raises(InvalidInputError, match="name"):
        publishing.publish("../desk", desk(), "Misnamed")
    assert [version.note for version in context.get(Products).versions("desk")] == ["First"]


def test_sales_come_off_the_stock_and_stay_off_after_a_rollback(context):
    context.get(Publishing).publish("desk", with_oak(stock=5), "Counted 5")
    sell_oak(context, 2)
    assert oak_left(context) == 3
    context.get(Publishing).publish("desk", with_oak(stock=50), "Counted wrongly")
    sell_oak(context, 1)
    assert oak_left(context) == 49
    assert context.get(Publishing).roll_back("desk", 1).version == 3
    assert oak_left(context) == 2


def test_a_sale_made_during_an_edit_is_not_forgotten(context):
    live = context.get(Publishing).publish("desk", with_oak(stock=5), "Counted 5")
    sell_oak(context, 2)
    context.get(Publishing).revise(live, replace(live.product, label="Table"), "Renamed")
    assert oak_left(context) == 3


def test_the_last_unit_is_sold_once_even_from_a_stale_snapshot(context):
    context.get(Publishing).publish("desk", with_oak(stock=1), "One left")
    with open_context(settings=context.settings) as other:
        assert oak_left(other) == 1
        sell_oak(context, 1)
        with pytest.raises(ConflictError, match="out of stock"):
            sell_oak(other, 1)
    live = context.get(Products).get("desk")
    assert not live.configurator.is_valid(live.index.encode({"top": "oak"}))


def test_a_version_is_compiled_once_and_a_sale_does_not_compile_it_again(context):
    context.get(Publishing).publish("desk", with_oak(stock=4), "Counted 4")
    held = context.get(Products).get("desk")
    published = context.get(Publishing).publish("desk", with_oak(stock=5), "Counted 5")
    sell_oak(context, 1)
    assert context.get(Products).get("desk").configurator is published.configurator
    assert published.configurator is not held.configurator
    assert oak_left(context) == 4


def test_reseeding_replaces_artificial_profiles_and_keeps_real_ones(context):
    context.get(Publishing).publish("desk", desk(), "First")
    with context.database.write() as connection:
        sales = ConfigurationBatch.from_selections([{"top": "oak"}] * 3)
        context.get(Recommendations).add_sales(connection, "desk", pack_sales(sales))
    assert context.get(Genesis).reseed("desk", 150, seed=3) == 150
    assert counts(context) == (3, 150)
    context.get(Publishing).publish("desk", with_oak(id="ash"), "Another top")
    assert counts(context) == (3, 150)
    assert context.get(Genesis).reseed("desk", 0) == 0
    assert counts(context) == (3, 0)
