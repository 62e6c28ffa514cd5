"""Purposes, budgets and variants of the demo PC on which advice is judged, and the best that CP-SAT finds."""

from dataclasses import replace

import numpy as np

from harness.oracles import Clauses, cp_sat_model, solved
from harness.workloads import with_single_units
from pickwell.catalog.goodness import Goodness
from pickwell.catalog.index import ProductIndex
from pickwell.catalog.measures import PartFormulas
from pickwell.catalog.model import NONE_ID
from pickwell.recommend.recommender import ProductFacts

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
            for first in reply.attributes[id_]:
                selections[id_] = first.value if first.selection is None else first.selection
    return selections


def shaken(product, seed):
    """A list that nobody tuned on: prices move by about a fifth, and a third of each category is gone."""
    rng, parts = np.random.default_rng(seed), {}
    for category, values in product.parts().items():
        kept = (
            values
            if category in ("os", "service")
            else [values[v] for v in np.sort(rng.permutation(len(values))[len(values) // 3 :])]
        )
        parts[category] = [
            replace(v, price=int(round(v.price * np.exp(rng.normal(0, 0.2)), -2))) for v in kept
        ]
    attributes = (
        replace(a, values=(*a.values[: a.values[0].id == NONE_ID], *parts[a.category])) if a.category else a
        for a in product.attributes
    )
    return replace(product, attributes=tuple(attributes))


def only(selection):
    """The id in a selection of one value."""
    return selection if isinstance(selection, str) else next(iter(selection), NONE_ID)


class Judge:
    """Goodness by the product's own merits, with a search that shares nothing with the recommender."""

    def __init__(self, product):
        single = with_single_units(product)
        self._whole, self._single = (
            (ProductIndex(form), ProductFacts(form).menu, Goodness(form)) for form in (product, single)
        )
        self._clauses = Clauses(single)

    @staticmethod
    def _gains(form, purpose):
        index, menu, goodness = form
        gains = np.zeros(menu.layout.values)
        for valued in goodness.valued(goodness.purposes(menu.facets.read(index.encode(purpose)))):
            gains[menu.layout.span(valued.facet)] += valued.gains
        return gains

    def goodness(self, purpose, selections):
        index, menu, _ = self._whole
        gains = np.append(self._gains(self._whole, purpose), 0)
        return float(np.exp(gains[menu.layout.flat(menu.picks(index.encode(selections)))].sum()))

    def best(self, purpose, budget, selections):
        """The highest goodness of a valid build with one kit, and the same system and peripherals."""
        same = {id_: only(selections[id_]) for id_ in ("os", "service", *PERIPHERALS)}
        model, values, prices = cp_sat_model(self._clauses, self._single[0].encode(purpose | same))
        model.add(sum(price * value for price, value in zip(prices, values, strict=True)) <= budget)
        losses = np.round(-SCALE * self._gains(self._single, purpose)).astype(int).tolist()
        model.minimize(sum(loss * value for loss, value in zip(losses, values, strict=True)))
        return float(np.exp(-solved(model) / SCALE))


def with_plausible_prices(product, seed):
    """The product's usual prices, give or take a sixth. Parts without one cost from about 30 to 300."""
    rng, formulas, of_category = np.random.default_rng(seed), PartFormulas(product), {}

    def priced(attribute):
        size, formula = len(attribute.values), product.usual_prices.get(attribute.id)
        usual = (
            100 * formulas.measure([formula]).numbers[-size:] if formula else 3_000 * 10 ** rng.random(size)
        )
        prices = of_category.setdefault(
            attribute.category or attribute.id, usual * np.exp(rng.normal(0, 1 / 6, size))
        )
        values = (
            value if value.price is not None else replace(value, price=int(price))
            for value, price in zip(attribute.values, prices, strict=True)
        )
        return replace(attribute, values=tuple(values))

    return replace(product, attributes=tuple(map(priced, product.attributes)))
