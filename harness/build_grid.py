"""Purposes, budgets and variants of the demo PC on which advice is judged, and the best that CP-SAT finds."""

from dataclasses import replace

import numpy as np

from harness.oracles import Clauses, cp_sat_model, solved
from pickwell.catalog.goodness import Goodness
from pickwell.catalog.index import OPEN, ProductIndex

PURPOSES = {
    "home": {"computer_type": "standard"},
    "business": {"computer_type": "business"},
    "games": {"computer_type": "games"},
    "all-round": {"computer_type": "build_your_own"},
    "photo": {"computer_type": "standard", "graphics": "photo"},
    "video": {"computer_type": "standard", "graphics": "video"},
    "3D": {"computer_type": "standard", "graphics": "3d"},
    "music": {"computer_type": "standard", "music": "create"},
}
BUDGETS = [100 * euros for euros in (500, 750, 1_000, 1_500, 2_000, 2_500, 3_500, 5_000)]
PERIPHERALS = ("monitor", "keyboard", "mouse", "speakers", "sound_card", "network_card", "optical_drive")
SCALE = 10**5


def without_scores(product):
    """As a shop's own list has them: no scores, tiers or grades."""

    def blanked(value):
        withheld = [name for name in value.properties if "score" in name or name in ("tier", "quality")]
        return replace(value, properties={**value.properties, **dict.fromkeys(withheld)})

    attributes = (
        replace(attribute, values=tuple(map(blanked, attribute.values))) if attribute.category else attribute
        for attribute in product.attributes
    )
    return replace(product, attributes=tuple(attributes))


def row_by_row(engine, selections, budget, order=None):
    """Takes the first recommended value of each open attribute, in the page's order unless one is given."""
    selections = dict(selections)
    for id_ in order or [attribute.id for attribute in engine.product.attributes]:
        if id_ not in selections:
            reply = engine.recommend_values(selections, attributes=[id_], budget=budget, limit=1)
            selections[id_] = reply.attributes[id_][0].value
    return selections


class Judge:
    """Goodness by the product's own merits, with a search that shares nothing with the recommender."""

    def __init__(self, product):
        self._product, self._index = product, ProductIndex(product)
        self._goodness, self._clauses = Goodness(product), Clauses(product)

    def _gains(self, purpose):
        gains = [np.zeros(len(attribute.values)) for attribute in self._product.attributes]
        for valued in self._goodness.valued(self._goodness.purposes(self._index.encode(purpose).tolist())):
            gains[valued.measured.attribute] += valued.gains
        return gains

    def goodness(self, purpose, selections):
        chosen = zip(self._gains(purpose), self._index.encode(selections).tolist(), strict=True)
        return float(np.exp(sum(gains[value] for gains, value in chosen if value != OPEN)))

    def best(self, purpose, budget, selections):
        """The highest goodness of a valid build with the same system and peripherals, warnings or not."""
        same = {id_: selections[id_] for id_ in ("os", "service", *PERIPHERALS)}
        model, values, prices = cp_sat_model(self._clauses, self._index.encode(purpose | same))
        model.add(sum(price * value for price, value in zip(prices, values, strict=True)) <= budget)
        losses = np.round(-SCALE * np.concatenate(self._gains(purpose))).astype(int).tolist()
        model.minimize(sum(loss * value for loss, value in zip(losses, values, strict=True)))
        return float(np.exp(-solved(model) / SCALE))


def with_plausible_prices(product, seed):
    """The product's usual prices, give or take a sixth. Parts without one cost from about 30 to 300."""
    rng, usual = np.random.default_rng(seed), Goodness(product).usual_prices

    def priced(position, attribute):
        size = len(attribute.values)
        prices = usual.get(position, 3_000 * 10 ** rng.random(size)) * np.exp(rng.normal(0, 1 / 6, size))
        values = (
            value if value.price is not None else replace(value, price=int(price))
            for value, price in zip(attribute.values, prices, strict=True)
        )
        return replace(attribute, values=tuple(values))

    return replace(product, attributes=tuple(priced(*pair) for pair in enumerate(product.attributes)))
