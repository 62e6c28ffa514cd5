"""Says in a sentence why a build has a part, and why it leaves money unspent."""

from math import expm1, inf, isnan

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.catalog.goodness import Valued
from pickwell.catalog.measures import BY_PRICE, UNKNOWN
from pickwell.catalog.model import NONE_ID, Product
from pickwell.catalog.rulebook import show
from pickwell.recommend.menu import Menu
from pickwell.recommend.needs import LEADING_WEIGHT, Needs
from pickwell.recommend.value_layout import Floats

NOTICEABLE = 0.02
"""A part must be this much better to be named as the next step."""
MERITS_NAMED = 2
FAR = 4
"""Above this ratio, a percentage says little."""
LITTLE = 0.05
NO_SPECS = "a likely gain that the shop's list lacks the specs to show"
NOT_NEEDED = "Nothing that you asked for needs one."


class PartReason:
    """Sets one part against the best cheaper one, and against the cheapest that is better."""

    def __init__(self, menu: Menu, needs: Needs, facet: int, pick: int, charges: Floats | None) -> None:
        """`charges` are those that depend on this part, by offer."""
        span = menu.layout.span(facet)
        self._menu, self._facet, self._value, self._prices = menu, facet, pick, menu.prices[span]
        self._merits = [(chance, valued) for chance, valued in needs.merits if valued.facet == facet]
        self._gains = needs.goodness[span] - needs.goodness[span][pick]
        self._extra = needs.list_prices[span] - needs.list_prices[span][pick]
        self._is_charged = charges is not None
        if charges is not None:
            self._prices, self._extra = self._prices + charges, self._extra + charges - charges[pick]
        self._usable, self._weight = ~needs.is_avoided[span], needs.weights[facet]
        self._codes, counts = menu.codes[span], menu.counts[span]
        if (bundle := menu.facets.bundles.get(facet)) and (bundle.in_slots or menu.has_stated_counts[facet]):
            self._usable &= (counts == max(counts[pick], bundle.counts[0])) | (counts == 0)

    def sentence(self, swappable: Mask, valid: Mask) -> str:
        """`swappable` values suit the rest of the build, and `valid` ones fit the shopper's own choices."""
        swappable, valid = swappable & self._usable, valid & self._usable
        if self._is_charged:
            # The charges are only known with the rest of the build as it is.
            self._prices = np.where(swappable | (np.arange(len(valid)) == self._value), self._prices, np.nan)
        if self._merits:
            return f"{self._over_cheaper(swappable, valid)}; {self._under_dearer(swappable, valid)}."
        if self._is_none(self._value):
            return NOT_NEEDED
        return f"{self._without_rival(swappable)}."

    def _is_none(self, pick: int) -> bool:
        return self._menu.facets.product.attributes[self._facet].values[int(self._codes[pick])].id == NONE_ID

    def _label(self, pick: int) -> str:
        return self._menu.label(self._facet, pick)

    def _without_rival(self, swappable: Mask) -> str:
        facets = self._menu.facets
        if self._codes[self._value] == facets.defaults[self._facet] and not self._merits:
            return "It is the shop's standard" + ", so enter your own if it differs" * (
                self._facet in facets.numbers
            )
        if facets.is_box[self._facet] and not self._merits:
            return "Shoppers like you tend to take it" if swappable[0] else "Your other choices call for it"
        if (swappable & (self._extra < 0)).any():
            return "Shoppers like you tend to prefer it to the cheaper ones"
        least = "simplest" if isnan(self._prices[self._value]) else "cheapest"
        return f"It is the {least} that suits your needs and the other parts"

    def _over_cheaper(self, swappable: Mask, valid: Mask) -> str:
        if self._is_none(self._value):
            return "The build does well without one"
        # A leading part is worth changing others for, and a minor one is not.
        pools = [swappable, valid] if self._weight >= LEADING_WEIGHT else [swappable]
        other = _first(1e-12 * self._extra - self._gains, (self._extra < 0) & (self._gains < 0), *pools)
        if other is None:
            return self._without_rival(swappable)
        name = "going without" if self._is_none(other) else self._label(other)
        start = f"For {money} more than" if (money := self._money(other)) else "Compared with"
        return f"{start} {name}, it gives {self._advantages(self._value, other)}"

    def _under_dearer(self, swappable: Mask, valid: Mask) -> str:
        better = (self._extra > 0) & (self._gains > NOTICEABLE * self._weight)
        other = _first(self._extra - 1e-3 * self._gains, better, swappable, valid)
        if other is None:
            return "no other would add much for your needs"
        money = self._money(other)
        terms = [f" for {money} more"] * bool(money) + [", with other parts changed"] * (not swappable[other])
        return f"{self._label(other)} would give {self._advantages(other, self._value)}{''.join(terms)}"

    def _money(self, other: int) -> str | None:
        """Usual prices are guesses, and are never quoted."""
        gap = abs(self._prices[self._value] - self._prices[other])
        return None if isnan(gap) else self._menu.facets.written.show_price(int(gap))

    def _advantages(self, better: int, worse: int) -> str:
        gains: dict[str, float] = {}
        for chance, valued in self._merits:
            gain = chance * float(valued.gains[better] - valued.gains[worse])
            if gain > 0 and (words := _worded(valued, better, worse)):
                gains[words] = gains.get(words, 0) + gain
        return " and ".join(sorted(gains, key=lambda words: -gains[words])[:MERITS_NAMED]) or NO_SPECS


def _first(keys: Floats, wanted: Mask, *pools: Mask) -> int | None:
    """The wanted value with the lowest key, from the first pool that has any."""
    for pool in pools:
        if len(found := np.flatnonzero(wanted & pool)):
            return int(found[keys[found].argmin()])
    return None


def _worded(valued: Valued, better: int, worse: int) -> str:
    """Empty where it would state a figure or a feature that is only a stand-in."""
    this, other = valued.measured.numbers[[better, worse]].tolist()
    doubt, words = valued.measured.doubts[[better, worse]].max(), valued.merit.better
    if doubt == UNKNOWN or (doubt == BY_PRICE and ("{this}" in words or "{other}" in words)):
        return ""
    if doubt == BY_PRICE:
        return words.replace("{percent}", "probably") + " (going by the price)" * ("{percent}" not in words)
    ratio = this / other if other else inf
    more = "far" if ratio > FAR else f"{'an estimated ' if doubt else ''}{max(ratio - 1, 0.01):.0%}"
    return words.replace("{percent}", more).replace("{this}", show(this)).replace("{other}", show(other))


def unspent_note(product: Product, unspent: int, gain: float) -> str:
    """`gain` is what the best build within the budget has over this one."""
    left, better = f"{product.show_price(unspent)} of the budget is left", expm1(gain)
    if better < 0.005:
        return f"{left}, as nothing that it could buy is known to be noticeably better for your needs."
    only = "only " if better <= LITTLE else ""
    return f"{left}. Spending more would make the build {only}about {better:.0%} better for your needs."
