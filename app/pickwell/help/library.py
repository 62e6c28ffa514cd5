"""One version of a product's help, indexed. Documents are numbered: articles first, then sheets."""

import numpy as np

from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import NONE_ID, Attribute, Product, Value
from pickwell.catalog.rulebook import Rulebook
from pickwell.help.article_search import ArticleSearch
from pickwell.help.documents import read_manual
from pickwell.help.hierarchy import Hierarchy
from pickwell.help.sheet_search import SheetSearch
from pickwell.help.sheets import sheets_of
from pickwell.help.spelling import Speller
from pickwell.help.text_index import Scores

# How much a document has to do with the selections. A broken rule outweighs all else.
BROKEN_RULE = 1.0
SELECTED_PART = 1.0
SHARED_TERMS = 0.4
SELECTED_ATTRIBUTE = 0.2


class Library:
    def __init__(self, product: Product) -> None:
        self.product = product
        manual = read_manual(product)
        self.dictionary, self.articles, self.note = manual.dictionary, manual.articles, manual.note
        self.article_rows = {article.id: row for row, article in enumerate(self.articles)}
        self.summaries = [article.summary for article in self.articles]
        self.featured = 1 / np.array([article.featured or np.inf for article in self.articles], np.float32)
        self.sheets = sheets_of(product, bool(self.articles))
        self.article_search = ArticleSearch(manual)
        self.sheet_search = SheetSearch(product, self.sheets, self.dictionary)
        self.speller = Speller(self.article_search.word_uses + self.sheet_search.word_uses)
        tags = [*(article.terms for article in self.articles), *self.sheet_search.tags]
        self.hierarchy = Hierarchy(tags, len(self.dictionary.terms), len(self.articles))
        self._part_rows = {
            (attribute.category, value.id): row
            for row, sheet in enumerate(self.sheets, len(self.articles))
            for attribute, value in [sheet.subject(product)]
            if value is not None
        }
        rules = Rulebook(product).rules if self.articles else []
        self._explained_rules = [
            (rule, self.article_rows[rule.rule.help]) for rule in rules if rule.rule.help in self.article_rows
        ]

    def __len__(self) -> int:
        return len(self.articles) + len(self.sheets)

    def terms_of(self, attribute: Attribute, value: Value | None) -> list[int]:
        """The tags of a part's sheet, or the terms in the label of an answer or an attribute."""
        if value is not None and (row := self._part_rows.get((attribute.category, value.id))) is not None:
            return self.hierarchy.terms_of(row)
        return self.dictionary.terms_in((value or attribute).label)

    def relevance(self, choices: Choices) -> Scores:
        """From 0 to 1 for each document: how much it has to do with the shopper's selections."""
        relevance = np.zeros(len(self), np.float32)
        build = choices.tolist()
        selected = {position for position, value in enumerate(build) if value != OPEN}
        terms: list[int] = []
        for position in selected:
            attribute = self.product.attributes[position]
            value = attribute.values[build[position]]
            if value.id == NONE_ID:
                continue
            if attribute.help in self.article_rows:
                relevance[self.article_rows[attribute.help]] = SELECTED_ATTRIBUTE
            if (row := self._part_rows.get((attribute.category, value.id))) is not None:
                relevance[row] = SELECTED_PART
            terms += self.terms_of(attribute, value)
        overlap = self.hierarchy.overlap(terms)
        if overlap.any():
            relevance[: len(overlap)] += SHARED_TERMS * overlap / overlap.max()
        for rule, row in self._explained_rules:
            if not selected.isdisjoint(rule.scope) and rule.check(build) == 0:
                relevance[row] = BROKEN_RULE
        return relevance
