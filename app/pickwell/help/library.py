"""One version of a product's help, indexed. Documents are numbered: articles first, then sheets."""

from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np

from pickwell.catalog.lowering import Variables
from pickwell.catalog.model import Attribute, Product, Value
from pickwell.catalog.rulebook import ParsedRule, Rulebook, public_columns
from pickwell.help.article_search import ArticleSearch
from pickwell.help.catalogue_terms import categories_of, parents_from_catalogue
from pickwell.help.documents import read_manual
from pickwell.help.hierarchy import Clusters, Lineage
from pickwell.help.needs.vocabulary import Vocabulary
from pickwell.help.query import Speller
from pickwell.help.sheet_search import SheetSearch
from pickwell.help.sheets import Sheets


class Library:
    def __init__(self, product: Product, rulebook: Rulebook | None = None) -> None:
        """The product's `rulebook`, if it is at hand, spares compiling the rules again."""
        manual = read_manual(product)
        self.dictionary, self.articles, self.note = manual.dictionary, manual.articles, manual.note
        self.article_rows = {article.id: row for row, article in enumerate(self.articles)}
        self.summaries = [article.summary for article in self.articles]
        self.featured = 1 / np.array([article.featured or np.inf for article in self.articles], np.float32)
        self.own_articles, self.needs, self.wordings = manual.own_articles, manual.needs, manual.wordings
        self.lineage = Lineage(
            len(self.dictionary.terms),
            categories_of(product, self.dictionary),
            [manual.parents, *parents_from_catalogue(product, self.dictionary)],
            [article.terms for article in self.articles[: self.own_articles]],
        )
        self.sheets = Sheets(product, bool(self.own_articles))
        self.article_search = ArticleSearch(manual, product)
        self.public = public_columns(product)
        self.sheet_search = SheetSearch(product, self.sheets, self.dictionary, self.lineage, self.public)
        self.speller = Speller(self.article_search.word_uses + self.sheet_search.word_uses)
        tags = [
            *(self.lineage.with_ancestors(article.terms) for article in self.articles),
            *self.sheet_search.tags,
        ]
        self.clusters = Clusters(tags, len(self.dictionary.terms), len(self.articles))
        self._label_terms = {
            (position, place): self.lineage.with_ancestors(self.dictionary.named_in(value.label))
            for position, attribute in enumerate(product.attributes)
            if attribute.category is None and self.own_articles
            for place, value in enumerate(attribute.values)
        }
        self._follow(product, rulebook)
        self.vocabulary = Vocabulary(self)

    def revised(self, product: Product, rulebook: Rulebook | None = None) -> Self:
        """The library of a later version. A change of prices, stock or rules needs no new index."""
        if not _same_words(self.product, product) or public_columns(product) != self.public:
            return type(self)(product, rulebook)
        library = copy(self)
        library._follow(product, rulebook)
        library.vocabulary.follow(product)
        return library

    def terms_of(self, position: int, place: int | None) -> list[int]:
        """The tags of a part's sheet, or the terms in the label of an answer or an attribute."""
        if place is None:
            return self.dictionary.terms_in(self.product.attributes[position].label)
        if (sheet := self.sheets.number(position, place)) is not None:
            return self.clusters.terms_of(len(self.articles) + sheet)
        return self._label_terms.get((position, place), [])

    def subject(self, row: int) -> tuple[Attribute, Value | None]:
        """What the sheet in this row is about."""
        position, place = self.sheets.subject(row - len(self.articles))
        attribute = self.product.attributes[position]
        return attribute, None if place is None else attribute.values[place]

    def _follow(self, product: Product, rulebook: Rulebook | None) -> None:
        self.product, self.variables = product, Variables(product.attributes)
        rows = self.article_rows
        self.explained_rules: dict[int, list[ParsedRule]] = {}
        for parsed in (rulebook or Rulebook(product)).rules if self.own_articles else ():
            if parsed.rule.help in rows:
                self.explained_rules.setdefault(rows[parsed.rule.help], []).append(parsed)
        guides = [rows[attribute.help] for attribute in product.attributes if attribute.help in rows]
        self.about_choices = np.zeros(len(rows), np.bool_)
        """The articles that explain a rule or an attribute."""
        self.about_choices[[*self.explained_rules, *guides]] = True


def _same_words(one: Product, other: Product) -> bool:
    def outline(product: Product) -> object:
        attributes = [(replace(a, values=()), len(a.values)) for a in product.attributes]
        return attributes, product.label, product.documents, product.aliases, product.keywords

    return outline(one) == outline(other) and all(
        old.id == new.id and old.label == new.label and old.properties == new.properties
        for before, after in zip(one.attributes, other.attributes, strict=True)
        for old, new in zip(before.values, after.values, strict=True)
    )
