"""What a release stored opens whole today. harness/record_release.py made the files, once and for all."""

import json
import lzma
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import text

from harness.databases import dump_rows
from harness.server import ADMIN, eventually
from harness.small_shop import write_small_shop
from pickwell.base.context import open_context
from pickwell.base.database import SQLITE_FILE, Database
from pickwell.base.errors import NotFoundError
from pickwell.catalog.formats import read_import
from pickwell.news.agents.library import hashes_of
from pickwell.news.feeds.markup import plain_text
from pickwell.news.peers.messages import Join, Recommend, Signer
from pickwell.news.reading import Reading
from pickwell.news.service import News
from pickwell.shop.backup import restore_backup
from pickwell.shop.products.service import Products
from pickwell.shop.publishing import Publishing
from pickwell.web.app import create_app

RELEASES = sorted(Path(__file__).with_name("releases").iterdir())

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@pytest.fixture(autouse=True)
def _no_background_news(monkeypatch):
    # It would ask for the recorded feeds and peer, and clean up by today's date.
    monkeypatch.setattr(News, "start", lambda _: None)


def unpacked(folder, name):
    return lzma.decompress((folder / f"{name}.xz").read_bytes())


def in_the_shape_of(old, new):
    """`new` without the fields that were added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        if "private" in old and new.get("shared") is False:  # A feed: all are private now.
            new = new | {"private": old["private"]}
        return {name: in_the_shape_of(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(in_the_shape_of, old, new))
    return new


def check_answers(client, recorded):
    """Lists keep their length, so demo products, films or articles that were seeded again would show."""
    for asked in recorded["answers"]:
        reply = client.request(*asked["request"].split(), headers=asked["headers"], json=asked["body"])
        client.cookies.clear()
        assert in_the_shape_of(asked["reply"], reply.json()) == asked["reply"], asked["request"]
    for product in ("pc", "bike"):
        cheapest = recorded[f"cheapest_{product}"]
        asked = {"product": product, "selections": cheapest["selections"]}
        completed = client.post("/configurator/complete", json=asked | {"goal": "cheapest"})
        assert completed.json()["price"] == cheapest["price"]
        assert client.post("/recommend/configurations", json=asked).json()["configurations"]
    assert client.post("/recommend/movies", json={}).json()["items"]


def check_orders_go_on(client, recorded):
    last_unit = {"product": "small", "selections": recorded["build_with_one_left"]}
    assert [client.post("/orders", json=last_unit, headers=ADMIN).status_code for _ in range(2)] == [201, 409]
    confirmed = client.post(f"/orders/{recorded['pending_order']}/confirm", headers=ADMIN)
    assert confirmed.json()["status"] == "confirmed"


def result_of(client, begun):
    def ended():
        job = client.get(f"/admin/jobs/{begun.json()['id']}", headers=ADMIN).json()
        return job["state"] != "running" and job

    job = eventually(ended, 120)
    assert job["state"] == "done", job["error"]
    return job["result"]


def install(folder, settings):
    stored = unpacked(folder, "database")
    if settings.database_url is None:
        settings.data_dir.mkdir()
        (settings.data_dir / SQLITE_FILE).write_bytes(stored)
    else:
        with psycopg.connect(settings.database_url.get_secret_value()) as database:
            database.execute(stored)


def test_released_news_is_private_and_what_was_left_behind_goes(release, database_kind, unmigrated_settings):
    install(release / database_kind, unmigrated_settings)
    with closing(Database(unmigrated_settings)) as database, database.write() as connection:
        connection.execute(text("DELETE FROM news_subscriptions WHERE reader LIKE 'client:%'"))
        queued = text(
            "INSERT INTO news_outbox (peer, nonce, queued, body) VALUES (1, :nonce, '2027-01-01', :body)"
        )
        for nonce, ttl in (("liked here", 1), ("passed on", 0)):
            body = Recommend(like=Signer(bytes(32)).sign(Join(token="t")), ttl=ttl).model_dump_json()
            connection.execute(queued, {"nonce": nonce, "body": body})
    with open_context(settings=unmigrated_settings) as context:
        stored = dump_rows(context)
        with pytest.raises(NotFoundError):
            context.get(Reading).article("stranger", "21")
    assert (len(stored["news_marks"]), stored["news_collectors"], stored["news_confirmations"]) == (4, [], [])
    kept = ["passed on", "Copper mine reopens", "Smelter strike", "New cocoa trees"]
    assert [each for each in [*kept, "liked here", "s3cret", "Rich copper"] if each in str(stored)] == kept


def test_importing_the_same_files_again_leaves_a_released_shops_stock(
    release, database_kind, unmigrated_settings, tmp_path
):
    install(release / database_kind, unmigrated_settings)
    with open_context(settings=unmigrated_settings) as context:
        live = context.get(Products).get("small")
        again = read_import(write_small_shop(tmp_path / "small"), current=live.product)
        imported, _ = context.get(Publishing).reimported(live, again)
    stock = [[part.stock for part in each.product.parts()["cpu"]] for each in (live, imported, again)]
    assert stock[0] == stock[1] != stock[2]


def test_released_articles_match_keywords_with_signs(release, database_kind, unmigrated_settings):
    install(release / database_kind, unmigrated_settings)
    title, markup = "C++26 is out", "<p>So is C<b>#</b></p><p>.NET, says AT&amp;T</p>"
    with closing(Database(unmigrated_settings)) as database, database.write() as connection:
        edit = text("UPDATE news_articles SET title = :title, html = :html, terms = :terms WHERE id = 2")
        words = hashes_of("C 26 is out", "So is C NET, says AT T").astype("<i4").tobytes()
        connection.execute(edit, {"title": title, "html": markup, "terms": words})
    with open_context(settings=unmigrated_settings) as context, context.database.read() as connection:
        terms = connection.scalar(text("SELECT terms FROM news_articles WHERE id = 2"))
    assert bytes(terms) == hashes_of(title, plain_text(markup)).astype("<i4").tobytes() != words


def test_a_released_database_opens_whole_and_stays_in_use(release, database_kind, unmigrated_settings):
    install(release / database_kind, unmigrated_settings)
    recorded = json.loads(unpacked(release / database_kind, "answers.json"))
    with TestClient(create_app(unmigrated_settings)) as client:
        check_answers(client, recorded)
        check_orders_go_on(client, recorded)

        sales = "/admin/uploads?kind=orders&product=small&filename=sales.csv"
        preview = result_of(client, client.post(sales, content=recorded["sales_file"], headers=ADMIN))
        assert not preview["can_apply"], "the sales that were imported are no longer recognised"
        beliefs = client.get("/admin/genesis/products/small", headers=ADMIN).json()["nodes"]
        result_of(client, client.post("/admin/products/small/rollback", json={"version": 1}, headers=ADMIN))
        assert client.get("/admin/genesis/products/small", headers=ADMIN).json()["nodes"] == beliefs
        settings = client.get("/admin/products/small", headers=ADMIN).json()
        assert (settings["vat_percent"], settings["cart_link"]) == (19, "https://other.example/c/{items}")
        fast = client.app.state.context.get(Products).get("small").product.parts()["cpu"][1]
        assert (fast.id, fast.stock, fast.shop_id) == ("fast", 0, "112")
        prices = {v["id"]: v["price"] for v in client.get("/products/small/attributes/cpu").json()["values"]}
        assert prices["fast"] == 25_000


@pytest.mark.parametrize("made_on", ["sqlite", "postgresql"])
def test_a_released_backup_restores_into_either_database(release, made_on, unmigrated_settings, tmp_path):
    (tmp_path / "backup").write_bytes(unpacked(release / made_on, "backup"))
    with open_context(settings=unmigrated_settings) as context:
        restore_backup(context.database, tmp_path / "backup", replace=False)
    recorded = json.loads(unpacked(release / made_on, "answers.json"))
    with TestClient(create_app(unmigrated_settings)) as client:
        check_answers(client, recorded)
        check_orders_go_on(client, recorded)
