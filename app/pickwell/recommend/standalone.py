"""An engine that keeps its profiles in memory, for scripts: what `pickwell.load` returns."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from pickwell.base.errors import ConflictError
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_import, read_product
from pickwell.catalog.index import ProductIndex
from pickwell.catalog.model import Product
from pickwell.catalog.wording import listing
from pickwell.configurator.configurator import Configurator
from pickwell.genesis.network import to_pgmpy
from pickwell.genesis.prior_file import read_network
from pickwell.help.library import Library
from pickwell.help.needs.reading import read_needs
from pickwell.help.needs.wishes import SelectionsReply
from pickwell.recommend.batch import ConfigurationBatch, cell_of
from pickwell.recommend.engine import Engine
from pickwell.recommend.questions import Algorithm
from pickwell.recommend.recommender import ProductFacts, Recommender
from pickwell.recommend.sales import read_sales
from pickwell.recommend.sales.recognition import Marks, new_rows
from pickwell.recommend.training import artificial_profiles, with_artificial, with_sales, with_structure
from pickwell.tables.text import DateOrder, Stated
from pickwell.tables.writer import Cell, csv_bytes

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork

DEFAULT_TEMPLATE = resource_folder("seed") / "pc"


def open_product(path: Path, template: Path | None) -> "StandaloneEngine":
    rules = read_product(template or DEFAULT_TEMPLATE) if path.is_file() else None
    imported = read_import(path, rules)
    if left_out := [sheet.title for sheet in imported.sheets if sheet.lists_parts and not sheet.category]:
        cause = f"no category is named {listing(left_out)}, so those parts are left out."
        warnings.warn(f"{path.name}: {cause} See the product's import_notes.", stacklevel=3)
    return StandaloneEngine(imported.product, imported.notes)


class StandaloneEngine(Engine):
    """Samples and fits when it is first asked for a recommendation, so that checks never wait for that."""

    def __init__(self, product: Product, import_notes: Sequence[str] = ()) -> None:
        super().__init__(Configurator(product), ProductIndex(product), self._trained_for)
        self.import_notes = list(import_notes)
        """What the reader left out or assumed."""
        self._facts = ProductFacts(product)
        self._sales: list[ConfigurationBatch] = []
        self._imports: list[Marks] = []
        self._trained: Recommender | None = None

    @property
    def belief_net(self) -> "DiscreteBayesianNetwork":
        """The prior that the artificial profiles are sampled from."""
        return to_pgmpy(read_network(self.product))

    def recommend_selections(self, text: str) -> SelectionsReply:
        """The requirements, parts and budget that a need in plain words asks for."""
        return read_needs(self._library, self.product, text, self.check)

    def learn(
        self,
        sales: str | PathLike[str] | Iterable[Mapping[str, Cell | Mapping[str, int]]],
        *,
        dates: DateOrder | None = None,
        encoding: str | None = None,
    ) -> int:
        """Adds past sales, from a file or from rows with a file's columns, and returns how many were new."""
        stated = Stated(encoding, dates)
        if isinstance(sales, str | PathLike):
            files, from_rows = read_sales(self.product, Path(sales), stated=stated), False
        elif rows := list(sales):
            columns = list(dict.fromkeys(column for row in rows for column in row))
            cells = (map(row.get, columns) for row in rows)
            written = (
                [cell_of(cell) if isinstance(cell, Mapping) else cell for cell in row] for row in cells
            )
            table = csv_bytes([columns, *written])
            files, from_rows = read_sales(self.product, table, "sales", stated), True
        else:
            return 0
        count = 0
        for file in files:
            # A script that passes the same rows again, without order numbers, reports further sales.
            is_new, marks = new_rows(file, [] if from_rows and file.known_by != "number" else self._imports)
            self._imports.append(marks)
            self._sales.append(file.batch.take(is_new))
            count += len(self._sales[-1])
        if count:
            self._trained = None
        return count

    @cached_property
    def _library(self) -> Library:
        return Library(self.product, self._configurator.rulebook)

    @cached_property
    def _seeded(self) -> Recommender:
        empty = Recommender.empty(self._facts)
        try:
            return with_artificial(empty, artificial_profiles(self._configurator))
        except ConflictError:
            # No build is valid, which each question then explains for itself.
            return empty

    def _trained_for(self, algorithm: Algorithm) -> Recommender:
        if self._trained is None:
            sales = ConfigurationBatch.concatenate(self._sales)
            self._trained = with_sales(self._seeded, sales, self._configurator)
        if algorithm == "bayesian_network" and self._trained.structure is None:
            self._trained = with_structure(self._trained)
        return self._trained
