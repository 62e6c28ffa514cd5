from time import sleep
from urllib.parse import quote

import pytest
from pydantic import TypeAdapter

from harness import real_products
from pickwell.base.errors import FileError
from pickwell.catalog.formats import read_product
from pickwell.catalog.model import Value
from pickwell.help.replies import HelpDocument, HelpResults
from pickwell.shop.help import Help
from pickwell.shop.products.service import Products
from pickwell.shop.publishing import Publishing
from tests.help.shop import DOCUMENTS, KETTLES, article, shop


def publish(client, name, product):
    return client.app.state.context.get(Publishing).publish(name, product, "Test")


def found(client, **query):
    reply = client.get("/help", params=query)
    assert reply.status_code == 200
    return [document.id for document in TypeAdapter(HelpResults).validate_json(reply.content).documents]


def test_every_document_that_is_listed_can_be_read(client):
    listed = found(client, product="bike")
    assert len(listed) > 50
    for id_ in listed:
        reply = client.get(f"/help/{quote(id_, safe='')}", params={"product": "bike"})
        assert TypeAdapter(HelpDocument).validate_json(reply.content).id == id_


def test_selections_are_repeated_and_results_are_paged(client):
    selected = ["cpu:ryzen-5-9600x", "motherboard:msi-b650-tomahawk-wifi"]
    assert found(client, selected=selected, limit=1) == ["bios-update"]
    assert found(client, q="memory", limit=2, offset=3) == found(client, q="memory")[3:5]


@pytest.mark.parametrize(
    ("address", "status", "nearest"),
    [
        ("/help?product=pcc", 404, "pc"),
        ("/help?selected=cpus:x", 422, "cpu"),
        ("/help?selected=cpu:ryzen-5-760", 422, "ryzen-5-7600"),
        ("/help?selected=cpu", 422, None),
        ("/help?q=" + "a" * 501, 422, None),
        ("/help/bios-updat", 404, "bios-update"),
        ("/help/part:cpu:ryzen-5-760", 404, "ryzen-5-7600"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_input_is_named(client, address, status, nearest):
    reply = client.get(address)
    assert (reply.status_code, reply.json().get("nearest")) == (status, nearest)
    assert reply.json()["field"]


def test_a_newly_imported_part_is_findable_at_once(client):
    publish(client, "kitchen", shop())
    assert found(client, product="kitchen", q="zephyr") == []
    publish(client, "kitchen", shop(kettles=(*KETTLES, Value("z/9", "Zephyr 9", 100, {"litres": 3}))))
    assert found(client, product="kitchen", q="zephyr") == ["part:kettle:z/9"]
    assert client.get("/help/part:kettle:z%2F9?product=kitchen").json()["title"] == "Zephyr 9"


def test_a_new_version_is_indexed_before_anyone_asks(client, monkeypatch):
    live = publish(client, "early", shop())
    help_ = client.app.state.context.get(Help)
    monkeypatch.setattr(help_, "_indexers", None)
    assert help_.library(live).result().product.label == "Kitchen"


def test_a_start_ends_with_every_index_built(client, monkeypatch):
    context, indexed = client.app.state.context, []
    monkeypatch.setattr(context.changes, "subscribe", lambda *_: None)
    monkeypatch.setattr("pickwell.shop.help._index", lambda live, _: sleep(0.02) or indexed.append(live.name))
    with Help(context).running():
        assert indexed == context.get(Products).names()


def test_the_hierarchy_beside_an_article_follows_the_selections(client):
    def beside(*selected):
        return client.get("/help/processor-socket", params={"selected": selected}).json()

    assert beside()["subject"]["term"] == "socket"
    assert {topic["term"] for topic in beside()["narrow_topics"]} == {"AM4", "AM5", "LGA1700", "LGA1851"}
    marks = [(topic["term"], topic["selected"]) for topic in beside("cpu:core-ultra-5-225")["narrow_topics"]]
    assert marks[0] == ("LGA1851", True) and not any(selected for _, selected in marks[1:])


def test_a_need_becomes_selections_and_a_budget(client):
    reply = client.post(
        "/recommend/selections", json={"text": "quiet purple PC for Blender under 1,500"}
    ).json()
    assert reply["selections"] == {"noise": "quiet", "graphics": "3d"}
    assert (reply["budget"], reply["unused"]) == (150_000, ["purple"])
    assert client.post("/recommend/selections", json={"product": "bike", "text": ""}).json()["budget"] is None
    assert client.post("/recommend/selections", json={"text": "a" * 501}).json()["field"] == "text"


def test_help_describes_and_follows_numbers_tick_boxes_and_texts(client, tmp_path):
    for name in ("blind", "camper", "trophy"):
        publish(client, name, read_product(getattr(real_products, name)(tmp_path / name)))
    for name, attribute, selected, words in (
        ("blind", "width", ["width:1200", "remote:none"], "From 400 to 3,000 mm, in steps of 1."),
        ("camper", "accessories", ["accessories:awning", "accessories:solar"], "Take 0 to 6 in all."),
        ("trophy", "plaque", ["plaque:Hello"], "up to 40 characters"),
    ):
        asked = {"product": name, "selected": selected}
        assert found(client, q=attribute, **asked)[0] == f"attribute:{attribute}"
        assert words in client.get(f"/help/attribute:{attribute}", params=asked).json()["html"]
    front = client.get("/help", params={"product": "blind", "selected": "width:1200"}).json()
    assert [topic["term"] for topic in front["narrow_topics"] if topic["selected"]] == ["Width"]


def test_a_late_request_for_an_old_version_does_not_evict_the_new_index(client):
    help_ = client.app.state.context.get(Help)
    old, new = (publish(client, "raced", shop(kettles=KETTLES[:count])) for count in (1, 2))
    library = help_.library(new)
    assert len(help_.library(old).result().sheets) == len(library.result().sheets) - 1
    assert help_.library(new) is library


def test_a_sheet_follows_the_stock(client):
    context = client.app.state.context
    publish(client, "stocked", shop(kettles=(Value("k", "K", 1, {"litres": 3}, stock=1),)))
    assert "<td>yes</td>" in client.get("/help/part:kettle:k?product=stocked").json()["html"]
    with context.database.write() as connection:
        context.get(Products).adjust_stock(connection, "stocked", {("kettle", "k"): -1})
    assert "<td>no</td>" in client.get("/help/part:kettle:k?product=stocked").json()["html"]


def test_an_attribute_without_an_article_has_an_overview(client):
    publish(client, "plain", shop(documents={}))
    assert found(client, product="plain", q="use") == ["attribute:use"]
    assert "<li>Tea</li><li>Coffee</li>" in client.get("/help/attribute:use?product=plain").json()["html"]


def test_faulty_help_is_refused_on_import(client):
    with pytest.raises(FileError, match=r"help/x\.md, line 3"):
        publish(client, "faulty", shop(DOCUMENTS | {"help/x.md": article("X", ["milk"])}))
    assert client.get("/help?product=faulty").status_code == 404
