import pytest

from pickwell.web.routes.products.schemas import OptionPage, ProductReply, ValuePage

MEMORY = "/products/pc/attributes/memory"


@pytest.fixture(scope="module")
def kits(client):
    return client.get(MEMORY).json()["values"]


def ids(values):
    return [value["id"] for value in values]


def test_a_product_lists_settable_and_computed_attributes_with_the_legend(client):
    product = ProductReply.model_validate(client.get("/products/pc").json())
    settable = [attribute for attribute in product.attributes if attribute.settable]
    assert len(settable) == 30
    assert sum(attribute.group == "Requirements" for attribute in settable) == 10
    assert "total_ram_gb" in {attribute.id for attribute in product.attributes if not attribute.settable}
    assert product.legend == {
        "selected": "yellow",
        "default": "blue",
        "valid": "green",
        "incompatible": "orange",
    }
    assert ids(client.get("/products").json()["products"]) == ["bike", "blind", "pc"]


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ({"q": "CRUCIAL ddr5"}, lambda kit, p: "Crucial" in kit["label"] and p["type"] == "DDR5"),
        ({"q": "192gb"}, lambda kit, p: p["capacity_gb"] == 192),
        (
            {"filter": ["capacity_gb>=64", "type=ddr4"]},
            lambda kit, p: p["capacity_gb"] >= 64 and p["type"] == "DDR4",
        ),
        ({"q": "8gb"}, lambda kit, p: p["capacity_gb"] == 8 or "× 8 GB" in kit["label"]),
        ({"filter": "modules=1|4"}, lambda kit, p: p["modules"] in (1, 4)),
        ({"filter": "type!=DDR5"}, lambda kit, p: p["type"] != "DDR5"),
        ({"filter": "price<10000"}, lambda kit, p: kit["price"] < 10000),
    ],
)
def test_search_and_filters(client, kits, query, wanted):
    page = client.get(MEMORY, params=query).json()
    assert ValuePage.model_validate(page).total == len(page["values"]) > 0
    assert page["values"] == [kit for kit in kits if wanted(kit, kit["properties"])]


def test_a_maker_finds_all_its_parts_and_a_sort_outranks_the_colours(client):
    cards = "/products/pc/attributes/video_card"
    every = client.get(cards).json()["values"]
    for maker, ranges in (("amd", ["Radeon"]), ("nvidia", ["GeForce", "RTX"]), ("intel", ["Arc"])):
        made = [card for card in every if any(name in card["label"] for name in ranges)]
        assert client.get(f"{cards}/ids", params={"q": maker}).json() == ids(made) != []
    request = {"sort": "-length_mm", "budget": 60_000, "limit": 1}
    (longest,) = client.post(f"{cards}/options", json=request).json()["values"]
    assert longest["properties"]["length_mm"] == max(c["properties"].get("length_mm", 0) for c in every)
    assert longest["state"] == "incompatible"


def test_a_product_is_compressed_only_for_clients_that_ask(client):
    packed, plain = (
        client.get("/products/pc", headers={"Accept-Encoding": name}) for name in ("br, gzip", "br")
    )
    assert (packed.headers["content-encoding"], plain.headers.get("content-encoding")) == ("gzip", None)
    assert packed.content == plain.content


def test_pages_of_a_sorted_list_join_up(client, kits):
    pages = [
        client.get(MEMORY, params={"sort": "-price", "offset": at, "limit": 4}) for at in range(0, 40, 4)
    ]
    assert [kit for page in pages for kit in page.json()["values"]] == sorted(
        kits, key=lambda kit: -kit["price"]
    )


@pytest.mark.parametrize(
    ("path", "status", "nearest"),
    [
        ("/products/PCs", 404, "pc"),
        ("/products/pc/attributes/memroy", 422, "memory"),
        (f"{MEMORY}?sort=capacity", 422, "capacity_gb"),
        (f"{MEMORY}?filter=capacity_gb>lots", 422, None),
        (f"{MEMORY}?filter=type>4", 422, None),
        (f"{MEMORY}?filter=stock>3", 422, "score"),
        (f"{MEMORY}?limit=501", 422, None),
    ],
)
def test_a_bad_request_names_the_field_and_the_nearest_value(client, path, status, nearest):
    reply = client.get(path)
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/problem+json")
    assert reply.json()["field"] and reply.json()["value"]
    assert reply.json().get("nearest") == nearest


def test_options_put_the_default_first_then_what_fits_and_price_each(client):
    request = {"selections": {"cpu": "ryzen-5-7600"}}
    check = client.post("/configurator/check", json=request).json()
    options = OptionPage.model_validate(client.post(f"{MEMORY}/options", json=request).json()).values
    memory = check["attributes"]["memory"]
    (default,) = memory["default"]
    others = [id_ for id_ in memory["valid"] if id_ != default]
    assert [option.id for option in options] == [default, *others, *memory["incompatible"]]
    for option in options[:3]:
        selections = request["selections"] | {"memory": option.id}
        price = client.post(
            "/configurator/complete", json={"selections": selections, "goal": "cheapest"}
        ).json()["price"]
        assert (option.build_price, option.price_difference) == (price, price - check["price"])
    assert (options[-1].state, options[-1].build_price) == ("incompatible", None)


def test_a_look_up_leaves_out_what_the_product_no_longer_has(client):
    found = client.post("/products/pc/values", json={"cpu": ["gone", "ryzen-5-7600"], "floppy": ["a"]}).json()
    assert {attribute: ids(values) for attribute, values in found.items()} == {"cpu": ["ryzen-5-7600"]}
