"""Numbers for the parts of one attribute, from the first of several formulas that their specs allow."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.evaluator import Evaluator, Floats
from pickwell.catalog.expression import Binary, Constant, Expression, Reference, references
from pickwell.catalog.lowering import as_written, lower
from pickwell.catalog.model import NONE, NONE_ID, Product, Property, Value
from pickwell.catalog.parser import Parser
from pickwell.catalog.properties import Kind, Properties
from pickwell.catalog.terms import NUMERIC, RuleError, Term, UnknownPropertyError, expect
from pickwell.catalog.units import Fold, Units

RELATIVE_PRICE = "relative_price"
"""A part's price over the median of its list, which reads the same in any currency."""
PRICES = ("price", RELATIVE_PRICE)
MODEL_NUMBER = re.compile(r"[0-9]{3,9}")
ESTIMATED, BY_PRICE, UNKNOWN = 1, 2, 3
UNKNOWN_QUANTILE = 0.1
"""A part that no formula can measure counts as one of the poorer ones."""


@dataclass(frozen=True, eq=False)
class Measured:
    attribute: str
    numbers: Floats
    """By value. Those of a quantity start with "none"."""
    doubts: NDArray[np.int8]
    """0 where the first formula gave the number. A later one has `ESTIMATED` it, or gone `BY_PRICE`."""
    from_specs: bool
    """Whether more than the price went into any number."""


class _WithRelativePrice(Properties):
    def kinds(self, attribute_id: str) -> dict[str, Kind]:
        return super().kinds(attribute_id) | {RELATIVE_PRICE: "number"}

    def column(self, attribute_id: str, name: str) -> list[Property]:
        if name != RELATIVE_PRICE:
            return super().column(attribute_id, name)
        prices = [value.price for value in self.attributes[attribute_id].values]
        median = float(np.median([price for price in prices if price and price > 0] or [1]))
        return [None if price is None else price / median for price in prices]


class _AlikeUnits(Units):
    """Folds as if a quantity had `count` units, all of one value."""

    count = 1

    def fold(self, function: Fold, term: Term) -> Term:
        whole = replace(super().fold(function, term), spread=0)
        return (
            replace(whole, node=Binary("*", Constant(self.count), whole.node)) if function == "sum" else whole
        )


class PartFormulas:
    """Evaluates merits and usual prices for each part. A quantity is read as one choice among its parts."""

    def __init__(self, product: Product) -> None:
        written = as_written(product).attributes
        single = lower(replace(product, attributes=tuple(a for a in written if not a.quantity)))
        several = (
            a if a.starts_with_none else replace(a, values=(NONE, *a.values)) for a in written if a.quantity
        )
        self._product = product = replace(product, attributes=(*single.attributes, *several))
        properties = _WithRelativePrice(product)
        self.parser, self.evaluator = Parser(product, properties), Evaluator(product, properties)

    def parse(self, formulas: Sequence[str], count: int = 1) -> tuple[str, list[Expression | None]]:
        """The one attribute that they read, and each formula, or `None` where the parts lack its column."""
        parsed: list[Expression | None] = []
        lacks = []
        parser = Parser(self._product, self.parser.properties)
        parser.units = units = _AlikeUnits(self._product, parser.properties)
        units.count = count
        for formula in formulas:
            try:
                term = parser.term(formula)
            except UnknownPropertyError as error:
                parsed.append(None)
                lacks.append(error)
            else:
                expect(term, NUMERIC, "A measure")
                parsed.append(term.node)
        self.parser.terms_read += parser.terms_read
        if lacks and not any(parsed):
            raise lacks[0]
        read = {reference.attribute for node in parsed if node for reference in references(node)}
        if len(read) != 1:
            raise RuleError("The formulas must read the specs of one attribute, and no other.")
        return read.pop(), parsed

    def measure(self, formulas: Sequence[str], count: int = 1) -> Measured | None:
        """For a quantity, measures `count` units of each value. `None` if no part can be measured."""
        id_, parsed = self.parse(formulas, count)
        attribute = self.evaluator.positions[id_]
        values = self._product.attributes[attribute].values
        is_part = np.array([value.id != NONE_ID for value in values])
        numbers, doubts = np.full(len(values), np.nan), np.full(len(values), UNKNOWN, np.int8)
        from_specs = False
        for position, node in enumerate(parsed):
            if node is None or not np.isnan(numbers).any():
                continue
            specs = [reference for reference in references(node) if reference.property not in PRICES]
            found = self.evaluator.grid(node, {attribute: np.arange(len(values))})
            reads_price = len(specs) < len(references(node))
            if specs and reads_price:
                found = self._lowest_of_twins(found, specs, values)
            new = np.isnan(numbers) & np.isfinite(found)
            numbers[new] = np.maximum(found[new], 0)
            doubts[new] = position and (BY_PRICE if reads_price else ESTIMATED)
            from_specs |= bool(specs) and bool((new & is_part).any())
        if not len(known := numbers[is_part & ~np.isnan(numbers)]):
            return None
        numbers[np.isnan(numbers)] = np.quantile(known, UNKNOWN_QUANTILE)
        if self._product.attributes[attribute].quantity:
            numbers[0] = 0
        return Measured(id_, numbers, doubts * is_part, from_specs)

    def _lowest_of_twins(self, numbers: Floats, specs: list[Reference], values: Sequence[Value]) -> Floats:
        """A higher price is no sign of a better part where a cheaper one has the same specs and model number.

        Specs alone do not tell: eight cores, or 16 GB, are sold at every speed.
        """
        models = [int(found[0]) if (found := MODEL_NUMBER.search(value.label)) else 0 for value in values]
        columns = np.nan_to_num(np.column_stack([*map(self.evaluator.column, specs), models]), nan=-1)
        twins = np.unique(columns, axis=0, return_inverse=True)[1].ravel()
        lowest = np.full(len(numbers), np.nan)
        np.fmin.at(lowest, twins, numbers)
        return lowest[twins]
