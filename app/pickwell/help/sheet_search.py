"""Finds spec sheets by a part's name, SKU, category and the specs that are words."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

import numpy as np

from pickwell.catalog.model import Product
from pickwell.help.dictionary import Dictionary
from pickwell.help.hierarchy import Mask
from pickwell.help.sheets import Sheet, descriptions
from pickwell.help.spelling import pieces
from pickwell.help.text_index import Field, Scores, TextIndex
from pickwell.text.tokens import stem, words

NAME_WEIGHT = 3.0


class SheetSearch:
    def __init__(self, product: Product, sheets: list[Sheet], dictionary: Dictionary) -> None:
        self.word_uses: Counter[str] = Counter()
        self.tags: list[list[int]] = []
        # Thousands of parts repeat a few hundred specs.
        spec_tokens, spec_terms = cache(self._tokens), cache(dictionary.terms_in)
        # The last term says what a part is: a "processor cooler" is no processor.
        categories = [dictionary.terms_in(attribute.label)[-1:] for attribute in product.attributes]
        category_terms = {term for sheet in sheets for term in categories[sheet.attribute]}
        self._categories_of_token: defaultdict[str, set[int]] = defaultdict(set)
        names, details = [], []
        for sheet in sheets:
            attribute, value = sheet.subject(product)
            name, sku = (value or attribute).label, (value or attribute).id
            specs = list(descriptions(value)) if value else []
            traits = {term: None for spec in specs for term in spec_terms(spec)}
            traits |= {mention.term: None for mention in dictionary.namings(words(name))}
            self.tags.append(
                categories[sheet.attribute] + [term for term in traits if term not in category_terms]
            )
            names.append(self._tokens(name))
            for token in names[-1]:
                self._categories_of_token[token].update(categories[sheet.attribute])
            tokens = {token: None for spec in (attribute.label, *specs) for token in spec_tokens(spec)}
            details.append([*tokens, *map(stem, words(sku))])
        self._index = TextIndex([Field(names, NAME_WEIGHT), Field(details, 1.0)])
        self._sheets = len(sheets)

    def scores(self, query_words: Iterable[str]) -> Scores:
        query: dict[str, float] = {}
        for word in query_words:
            query |= dict.fromkeys(map(stem, [word] if stem(word) in self._index else pieces(word)), 1.0)
        return self._index.scores(query)

    def implied_terms(self, query_words: Iterable[str]) -> list[int]:
        """The category of each word that stands in the names of one kind of part, as "5080" does."""
        found = (self._categories_of_token.get(stem(word), ()) for word in query_words)
        return [term for terms in found if len(terms) == 1 for term in terms]

    def having_all(self, query_words: Iterable[str]) -> Mask:
        found = np.ones(self._sheets, np.bool_)
        for word in set(query_words):
            whole = self._index.having_all([stem(word)])
            found &= whole if word.isalpha() else whole | self._index.having_all(map(stem, pieces(word)))
        return found

    def _tokens(self, text: str) -> list[str]:
        found = words(text)
        self.word_uses.update(found)
        split = [piece for word in found if not word.isalpha() for piece in pieces(word)]
        return list(dict.fromkeys(map(stem, found + split)))
