import time
from dataclasses import replace
from decimal import Decimal

import pytest

from pickwell.base.context import open_context
from pickwell.base.errors import ConflictError, FileError, InvalidInputError
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import Imported, read_product
from pickwell.genesis.editing import with_probabilities
from pickwell.genesis.prior_file import read_network
from pickwell.recommend import recommender
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.shop import sampling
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
    with context.get(Products).selling("desk") as (connection, _):
        context.get(Products).adjust_stock(connection, "desk", {OAK: -units})


def oak_left(context):
    return context.get(Products).get("desk").product.attributes[1].values[-1].stock


def test_a_product_comes_back_whole_in_another_process_with_its_profiles(context):
    context.get(Publishing).publish("desk", desk(), "First")
    with open_context(settings=context.settings) as other:
        assert other.get(Products).get("desk").product == desk()
        assert counts(other) == (0, 2_000)


def test_a_product_whose_sampling_is_slow_goes_live_and_a_server_brings_its_profiles(context, monkeypatch):
    monkeypatch.setattr(sampling, "PUBLISHING_SECONDS", 0)
    context.get(Publishing).publish("desk", desk(), "First")
    assert (context.get(Products).get("desk").version, counts(context)) == (1, (0, 0))
    monkeypatch.setattr(sampling, "artificial_profiles", None)  # Not in the process that answers requests.
    with open_context(settings=context.settings) as server, server.running(sampling.Sampling):
        given_up = time.monotonic() + 60
        while server.get(sampling.Sampling).owed() and time.monotonic() < given_up:
            time.sleep(0.05)
    assert counts(context) == (0, 2_000)


def test_a_server_reads_the_prior_before_the_first_shopper_asks_for_advice(context, monkeypatch):
    monkeypatch.setattr(sampling, "PUBLISHING_SECONDS", 0)
    context.get(Publishing).publish("pc", read_product(resource_folder("seed") / "pc"), "First")
    with context.running(Products, Recommendations):
        monkeypatch.setattr(recommender, "read_prior", None)
        reply = context.get(Recommendations).engine("pc").recommend_configurations({}, budget=100_000, n=1)
    assert 50_000 < reply.configurations[0].price <= 100_000


def test_a_new_price_leaves_the_profiles_that_are_owed_to_a_server(context, monkeypatch):
    with monkeypatch.context() as slow:
        slow.setattr(sampling, "PUBLISHING_SECONDS", 0)
        context.get(Publishing).publish("desk", desk(), "First")
    assert context.get(Publishing).publish("desk", with_oak(price=950), "Dearer").version == 2
    assert (context.get(sampling.Sampling).owed(), counts(context)) == ({"desk": 2_000}, (0, 0))


def test_a_reseeding_settles_the_profiles_that_were_owed(context, monkeypatch):
    monkeypatch.setattr(sampling, "PUBLISHING_SECONDS", 0)
    context.get(Publishing).publish("desk", desk(), "First")
    assert context.get(sampling.Sampling).owed() == {"desk": 2_000}
    context.get(Genesis).reseed("desk", 7)
    assert (context.get(sampling.Sampling).owed(), counts(context)) == ({}, (0, 7))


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


def test_a_rollback_leaves_stock_shop_ids_and_settings_alone(context):
    publishing, products = context.get(Publishing), context.get(Products)
    publishing.publish("desk", with_oak(stock=5, price=100), "Counted 5")
    sell_oak(context, 2)
    assert oak_left(context) == 3
    publishing.publish("desk", with_oak(stock=0, shop_id="77", price=999), "Sold out, and a wrong price")
    settings = {"label": "Table", "vat_percent": Decimal("8.1"), "cart_link": "https://shop.example/{items}"}
    publishing.change_settings("desk", **settings)
    assert publishing.roll_back("desk", 1).version == 3
    expected = replace(with_oak(stock=0, shop_id="77", price=100), **settings)
    with open_context(settings=context.settings) as other:
        assert products.get("desk").product == other.get(Products).get("desk").product == expected


def test_a_part_that_comes_back_finds_its_stock_and_shop_id(context):
    context.get(Publishing).publish("desk", with_oak(stock=1, shop_id="77"), "One left")
    sell_oak(context, 1)
    context.get(Publishing).publish("desk", with_oak(id="ash"), "Another top")
    assert context.get(Publishing).roll_back("desk", 1).product == with_oak(stock=0, shop_id="77")


def test_a_rollback_keeps_edited_beliefs_but_not_imported_ones(context):
    def prior(use, taste, tastes='"plain", "fine"'):
        return desk(
            f"[nodes.use]\nstates = {[value.id for value in desk().attributes[0].values]}\nweights = {use}\n"
            f"[nodes.taste]\nstates = [{tastes}]\nweights = {taste}\n"
        )

    def beliefs(live):
        return [node.rows[0].tolist() for node in read_network(live.product)]

    publishing = context.get(Publishing)
    publishing.publish("desk", prior([1, 1], [1, 1], '"low", "high"'), "Other tastes")
    live = publishing.publish("desk", prior([1, 1], [1, 1]), "First")
    publishing.revise(live, with_probabilities(live.product, "taste", [[1, 3]]), "Edited", ["taste"])
    publishing.publish("desk", prior([1, 0], [1, 0]), "A mistake")
    assert beliefs(publishing.roll_back("desk", 2)) == [[0.5, 0.5], [0.25, 0.75]]
    assert beliefs(publishing.roll_back("desk", 1)) == [[0.5, 0.5], [0.5, 0.5]]
    assert "no place for the edits of taste" in context.get(Products).versions("desk")[0].note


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


def test_a_version_is_compiled_once_whatever_becomes_of_its_stock(context):
    def state():
        live = context.get(Products).get("desk")
        assert live.configurator.rulebook is published.configurator.rulebook
        return live.version, oak_left(context), live.configurator.is_valid(live.index.encode({"top": "oak"}))

    published = context.get(Publishing).publish("desk", with_oak(stock=5), "Counted 5")
    sell_oak(context, 1)
    assert context.get(Products).get("desk").configurator is published.configurator
    sell_oak(context, 4)
    assert state() == (1, 0, False)
    context.get(Publishing).publish("desk", with_oak(stock=9), "Counted 9")
    assert state() == (1, 9, True)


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


def test_an_import_sets_only_the_stock_figures_that_are_new(context):
    publishing = context.get(Publishing)

    def left_after_import(stock):
        live = context.get(Products).get("desk")
        imported, stated = publishing.reimported(live, Imported(with_oak(stock=stock)))
        publishing.revise(live, imported.product, "Again", stated=stated)
        return oak_left(context)

    publishing.publish("desk", with_oak(stock=3), "First")
    sell_oak(context, 2)
    assert [left_after_import(3), left_after_import(5)] == [1, 5]
    sell_oak(context, 1)
    assert [left_after_import(5), left_after_import(3), left_after_import(None)] == [4, 3, None]
