"""What the API promises of checks, repairs and recommendations, held against its own replies alone."""

import random
from itertools import combinations

import pytest

from pickwell.recommend.questions import ALGORITHMS


class Shopper:
    """Clicks valid values at random."""

    def __init__(self, client, product, seed):
        self.client, self.product, self.random = client, product, random.Random(seed)
        described = client.get(f"/products/{product}").json()["attributes"]
        self.attributes = [attribute["id"] for attribute in described if attribute["settable"]]
        self.facts = {attribute["id"] for attribute in described if attribute.get("about_shopper")}
        self.defaults = {a["id"]: a["default"] for a in described if a.get("default") is not None}
        self.quantities = {attribute["id"] for attribute in described if attribute.get("kind") == "quantity"}
        self.selections, self.budget = {}, None
        if seed % 2 and (price := self.check({})["price"]):
            self.budget = round(price * self.random.uniform(1.2, 4))
        for attribute in self.random.sample(self.attributes, self.random.randint(1, 10)):
            state = self.check(self.selections, attributes=[attribute])["attributes"][attribute]
            if state["valid"]:
                self.selections = self.clicked(attribute, self.random.choice(state["valid"]))

    def clicked(self, attribute, value):
        """The selections after a click. A quantity gains the value, at the lowest count that fits."""
        if attribute not in self.quantities:
            return self.selections | {attribute: value}
        state = self.check(self.selections, attributes=[], details={attribute: [value]})["attributes"]
        ranges = state[attribute]["details"][value]["quantities"] or [[1, 1]]
        return self.selections | {attribute: self.selections.get(attribute, {}) | {value: ranges[0][0]}}

    def post(self, path, selections, **fields):
        body = {"product": self.product, "selections": selections, "budget": self.budget, **fields}
        reply = self.client.post(path, json=body)
        assert reply.status_code == 200, (body, reply.text)
        return reply.json()

    def check(self, selections, **fields):
        return self.post("/configurator/check", selections, **fields)

    def lowest_price(self, selections):
        """What price differences compare. A check's price may be higher, for the product's defaults."""
        return self.post("/configurator/complete", selections, goal="cheapest")["price"]

    def fits(self, selections):
        return self.check(selections, attributes=[])["consistent"]


def whole(build):
    return build["selections"] | build["assumed"]


def check_keeps_its_promises(shopper, states):
    selections = shopper.selections
    # A check keeps the product's defaults even at a price.
    kept = {id_: value for id_, value in shopper.defaults.items() if states[id_]["default"] == value}
    cheapest = shopper.post("/configurator/complete", kept | selections, goal="cheapest")
    assert {id_: state["default"] for id_, state in states.items()} == whole(cheapest)
    assert list(states) == shopper.attributes
    assert shopper.check(selections, attributes=[])["price"] == cheapest["price"]
    for id_ in [*selections][:2] + shopper.random.sample(shopper.attributes, 3):
        state = states[id_]
        total = shopper.client.get(f"/products/{shopper.product}/attributes/{id_}").json()["total"]
        assert (
            len({*state["valid"], *state["incompatible"]})
            == len(state["valid"] + state["incompatible"])
            == total
        )
        assert state["selected"] == selections.get(id_, {} if id_ in shopper.quantities else None)
        for verdict in filter(state.get, ("valid", "incompatible")):
            switched = shopper.clicked(id_, shopper.random.choice(state[verdict]))
            assert shopper.fits(switched) == (verdict == "valid")


def pins(selections):
    """What a repair can give up one by one: a quantity has an entry for each value that it names."""
    return {
        (id_, value): count
        for id_, selection in selections.items()
        for value, count in (selection.items() if isinstance(selection, dict) else [(None, selection)])
    }


def joined(pins):
    selections = {}
    for (id_, value), count in pins.items():
        selections[id_] = count if value is None else selections.get(id_, {}) | {value: count}
    return selections


def is_minimal_conflict(shopper, members):
    fewer = combinations(members, len(members) - 1)
    return not shopper.fits(joined(dict(members))) and all(shopper.fits(joined(dict(some))) for some in fewer)


def repair_keeps_its_promises(shopper, states):
    misfits = [id_ for id_, state in states.items() if state["incompatible"]]
    filled = [id_ for id_ in misfits if id_ in shopper.quantities and id_ in shopper.selections]
    for id_ in dict.fromkeys(filled + shopper.random.sample(misfits, min(2, len(misfits)))):
        value = shopper.random.choice(states[id_]["incompatible"])
        keep = {id_: {value: 1} if id_ in shopper.quantities else value}
        wanted = pins(shopper.selections) | pins(keep)
        reply = shopper.post("/configurator/repair", shopper.selections, keep=keep)
        assert reply["conflicts"]
        assert bool(reply["repairs"]) == shopper.fits(keep)
        for conflict in reply["conflicts"]:
            named = [pin for pin in wanted.items() if pin[0][0] in conflict["attributes"]]
            assert any(
                is_minimal_conflict(shopper, members)
                for size in range(len(named), 0, -1)
                for members in combinations(named, size)
                if {pin[0][0] for pin in members} == set(conflict["attributes"])
            )
        before, ranks = shopper.lowest_price(shopper.selections), []
        for repair in reply["repairs"]:
            after = pins(joined(wanted) | repair["changes"])
            given_up = {pin for pin, count in wanted.items() if after.get(pin) != count}
            assert {id_ for id_, _ in given_up} == repair["changes"].keys()
            assert given_up.isdisjoint(pins(keep))
            assert repair["price"] == shopper.lowest_price(joined(after))
            assert repair["price_difference"] == (None if before is None else repair["price"] - before)
            for spared in given_up:
                assert not shopper.fits(
                    joined({p: n for p, n in wanted.items() if p not in given_up - {spared}})
                )
            ranks.append((len(given_up), repair["price"] or 0))
        assert ranks == sorted(ranks)


def recommend_keeps_its_promises(shopper, states, algorithm):
    selections = shopper.selections
    by_default = shopper.post("/recommend/values", selections, algorithm=algorithm)["attributes"]
    assert by_default.keys() == states.keys() - selections.keys()
    asked = [*selections][:2] + shopper.random.sample(sorted(by_default), 2)
    fields = {"algorithm": algorithm, "limit": 100_000}
    for id_, ranked in shopper.post("/recommend/values", selections, attributes=asked, **fields)[
        "attributes"
    ].items():
        scores = [found["score"] for found in ranked]
        others = {other: value for other, value in selections.items() if other != id_}
        valid = set(states[id_]["valid"])
        if id_ in shopper.quantities:
            # Advice replaces the units, and may be to have none.
            valid = set(shopper.check(others, attributes=[id_])["attributes"][id_]["valid"])
            valid |= {"none"} if shopper.fits(others | {id_: "none"}) else set()
        assert {found["value"] for found in ranked} == valid
        assert scores == sorted(scores, reverse=True)
        assert sum(scores) == pytest.approx(1)
        alone = shopper.post("/recommend/values", others, attributes=[id_], **fields)["attributes"][id_]
        assert scores == pytest.approx([found["score"] for found in alone], abs=1e-5)
    builds = shopper.post("/recommend/configurations", selections, algorithm=algorithm)["configurations"]
    assert len({repr(build["selections"]) for build in builds}) == len(builds) > 0
    for build in [*builds, shopper.post("/configurator/complete", selections, goal="popular")]:
        assert sorted(whole(build)) == sorted(shopper.attributes)
        assert build["assumed"].keys() == shopper.facts - selections.keys()
        for id_, selection in selections.items():
            built = build["selections"][id_]
            assert built.items() >= selection.items() if id_ in shopper.quantities else built == selection
        checked = shopper.check(whole(build), attributes=[])
        assert (checked["consistent"], checked["price"]) == (True, build["price"])


@pytest.mark.parametrize("product", ["pc", "bike"])
def test_the_replies_keep_the_promises(client, product):
    for seed, algorithm in enumerate(ALGORITHMS):
        shopper = Shopper(client, product, seed)
        states = shopper.check(shopper.selections)["attributes"]
        check_keeps_its_promises(shopper, states)
        repair_keeps_its_promises(shopper, states)
        recommend_keeps_its_promises(shopper, states, algorithm)


def test_adding_to_a_filled_quantity_is_repaired_as_promised(client):
    shopper = Shopper(client, "pc", 0)
    shopper.selections = {
        "motherboard": "msi-a520m-a-pro",
        "case": "cooler-master-q300l",
        "memory": {"vengeance-lpx-16gb-ddr4": 1},
        "second_drive": {"kingston-a400-480gb": 4},
    }
    states = shopper.check(shopper.selections)["attributes"]
    assert states["memory"]["incompatible"]
    assert states["second_drive"]["incompatible"]
    repair_keeps_its_promises(shopper, states)
