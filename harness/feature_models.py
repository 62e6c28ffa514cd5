"""The public feature models, each beside the DIMACS file that is its oracle."""

import numpy as np
from pysat.formula import CNF

from pickwell.catalog.formats import read_product
from pickwell.catalog.formats.prices import read_price_list
from pickwell.catalog.index import OPEN
from pickwell.catalog.lowering import Variable
from pickwell.catalog.model import NONE_ID
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.kernels.exploring import VALID

MODELS = ("pc-richmond", "financial-services", "ecos", "automotive", "freebsd")


class FeatureModel:
    """`literals[variable][value]` is the oracle's literal for one of the configurator's values."""

    def __init__(self, data, name):
        folder = data / "features"
        product = read_product(folder / f"{name}.uvl")
        if (prices := folder / f"{name}-prices.csv").exists():
            product = read_price_list(prices, product).product
        self.configurator = Configurator(product)
        self.product = self.configurator.product
        formula = CNF(from_file=folder / f"{name}.dimacs")
        self.clauses, self.top = formula.clauses, formula.nv
        named = (comment.split(maxsplit=2) for comment in formula.comments)
        # UVL allows no full stop in a name, so its files have commas.
        self._features = {feature.strip('"').replace(".", ","): int(number) for _, number, feature in named}
        self.literals = [self._literals(variable) for variable in self.configurator.product.attributes]

    def _literals(self, variable):
        if isinstance(variable, Variable):
            feature = self._features[variable.source.values[variable.place].id]
            return [-feature, feature]
        features = [self._features[value.id] for value in variable.values if value.id != NONE_ID]
        if len(features) == len(variable.values):
            return features
        self.top += 1
        self.clauses += [[self.top, *features], *([-self.top, -feature] for feature in features)]
        return [self.top, *features]

    def assumed(self, choices, without=()):
        return [self.literals[a][v] for a, v in enumerate(choices.tolist()) if v != OPEN and a not in without]


def free_clicks(configurator, rng, most):
    """The selections before and after each click on a random value, of a variable that has a choice left."""
    choices, starts = configurator.solver.no_choices, np.array(configurator.solver.value_start)
    for _ in range(most + 1):
        yield choices
        valid = configurator.valid_values(choices, switch=False).verdicts == VALID
        if not len(free := np.flatnonzero(np.add.reduceat(valid, starts[:-1]) > 1)):
            return
        variable, choices = rng.choice(free), choices.copy()
        choices[variable] = rng.choice(np.flatnonzero(valid[starts[variable] : starts[variable + 1]]))
