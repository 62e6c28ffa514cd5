"""Finds spec sheets by a part's name, SKU, category and the specs that are words."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain, count
from operator import methodcaller
from secrets import token_hex

import numpy as np
from scipy.sparse import csr_array, vstack

from pickwell.base.arrays import Mask
from pickwell.base.caching import cached_method
from pickwell.catalog.model import Attribute, Product, Property, Value
from pickwell.catalog.rulebook import PublicColumns
from pickwell.core.text.tfidf import count_terms, growing_vocabulary
from pickwell.core.text.tokens import stem, words
from pickwell.help.dictionary import Dictionary
from pickwell.help.hierarchy import Lineage
from pickwell.help.query import pieces
from pickwell.help.sheets import Sheets
from pickwell.help.text_index import Field, Scores, TextIndex

NAME_WEIGHT = 3.0
PARTS_AT_ONCE = 20_000
BREAK = token_hex(8)
"""A word that no text has. It stands between texts that are cut into words together."""

flatten = chain.from_iterable


def _token(word: str) -> str:
    """Model numbers and SKUs have no endings to cut."""
    return stem(word) if word.isalpha() else word


def _tokens(word: str) -> list[str]:
    return [stem(word)] if word.isalpha() else [word, *map(_token, pieces(word))]


class SheetSearch:
    def __init__(
        self,
        product: Product,
        sheets: Sheets,
        dictionary: Dictionary,
        lineage: Lineage,
        public: PublicColumns,
    ) -> None:
        reader = _Reader(product, sheets, dictionary, lineage, public)
        self._index = TextIndex(
            [Field(reader.names, NAME_WEIGHT), Field(reader.details, 1.0)], reader.vocabulary
        )
        self.word_uses, self.tags = reader.word_uses, reader.tags
        self._categories = reader.sole_categories()

    def scores(self, query_words: Iterable[str]) -> Scores:
        query: dict[str, float] = {}
        for word in query_words:
            token = _token(word)
            query |= dict.fromkeys([token] if token in self._index else _tokens(word), 1.0)
        return self._index.scores(query)

    def implied_terms(self, query_words: Iterable[str]) -> list[int]:
        """The category of each word that stands in the names of one kind of part, as "5080" does."""
        return [self._categories[token] for token in map(_token, query_words) if token in self._categories]

    def lacks(self, word: str) -> bool:
        return word.isalpha() and stem(word) not in self._index

    def having(self, word: str) -> Mask:
        """The sheets with this word, or with all its pieces."""
        found, *with_pieces = map(self._index.having, _tokens(word))
        if with_pieces:
            for mask in with_pieces[1:]:
                with_pieces[0] &= mask
            found |= with_pieces[0]
        return found


class _Reader:
    """Counts the tokens of each sheet, and notes its words and tags on the way.

    Python runs once for each different word and set of specs, of which a long list has far fewer than parts.
    """

    def __init__(
        self,
        product: Product,
        sheets: Sheets,
        dictionary: Dictionary,
        lineage: Lineage,
        public: PublicColumns,
    ) -> None:
        self._dictionary, self.vocabulary = dictionary, growing_vocabulary()
        self.word_uses: Counter[str] = Counter()
        self.tags: list[tuple[int, ...]] = []
        self._name_tokens: defaultdict[int, set[str]] = defaultdict(set)
        self._tags_of, self._terms_in = cache(lineage.of_sheet), cache(dictionary.terms_in)
        self._spec_tokens, self._named_in = cached_method(self._read_spec), cache(dictionary.named_in)
        self._tokens = cache(_tokens)
        blocks = [(csr_array((0, 0), dtype=np.float32),) * 2]
        for position, first in sheets.runs:
            attribute = product.attributes[position]
            if first is None:
                blocks.append(self._read(attribute, [Value(attribute.id, attribute.label)], frozenset()))
                continue
            for start in range(first, len(attribute.values), PARTS_AT_ONCE):
                parts = attribute.values[start : start + PARTS_AT_ONCE]
                blocks.append(self._read(attribute, parts, public[attribute.category]))
        self.names, self.details = (
            csr_array(vstack([self._widened(block) for block in field]))
            for field in zip(*blocks, strict=True)
        )

    def sole_categories(self) -> dict[str, int]:
        uses = Counter(flatten(self._name_tokens.values()))
        return {
            token: term for term, tokens in self._name_tokens.items() for token in tokens if uses[token] == 1
        }

    def _read(
        self, attribute: Attribute, parts: Sequence[Value], public: frozenset[str]
    ) -> tuple[csr_array, csr_array]:
        """The counts of their names and of their details."""
        category, found = self._dictionary.subject_of(attribute.label), _words_of([p.label for p in parts])
        uses = Counter(found)
        del uses[BREAK]
        self.word_uses.update(uses)
        if category is not None:
            self._name_tokens[category].update(flatten(map(self._tokens, uses)))
        names = self._counts(found, len(parts), self._tokens).sign()

        specs, kinds = _worded_specs(parts, public)
        of_category = self._spec_tokens(attribute.label)
        of_kinds = count_terms(
            (of_category.union(*map(self._spec_tokens, own)) for own in specs), self.vocabulary
        )
        of_ids = self._counts(_words_of([part.id for part in parts]), len(parts), lambda word: [_token(word)])

        @cache
        def tags(kind: int, name: str) -> tuple[int, ...]:
            return self._tags_of(
                category, (*flatten(map(self._terms_in, specs[kind])), *self._named_in(name))
            )

        # Without their other words, thousands of names are the same.
        in_terms = " ".join(filter({BREAK, *self._dictionary.name_words}.__contains__, found))
        self.tags += map(tags, kinds, in_terms.split(BREAK))
        return names, self._widened(of_kinds)[np.array(kinds)] + of_ids

    def _read_spec(self, spec: str) -> set[str]:
        found = words(spec)
        self.word_uses.update(found)
        return set(flatten(map(self._tokens, found)))

    def _counts(self, found: list[str], texts: int, tokens_of: Callable[[str], list[str]]) -> csr_array:
        """For the words of so many texts."""
        different = growing_vocabulary()
        columns = np.fromiter(map(different.__getitem__, [BREAK, *found]), np.int32)
        rows = np.cumsum(columns == 0, dtype=np.int32) - 1
        by_word = csr_array((np.ones(len(rows), np.float32), (rows, columns)), (texts, len(different)))
        return by_word @ count_terms([(), *map(tokens_of, list(different)[1:])], self.vocabulary)

    def _widened(self, counts: csr_array) -> csr_array:
        counts.resize(counts.shape[0], len(self.vocabulary))
        return counts


def _words_of(texts: list[str]) -> list[str]:
    # One sign such as "®" would send all of them down the slow path.
    return words(f" {BREAK} ".join([text if text.isascii() else " ".join(words(text)) for text in texts]))


def _worded_specs(parts: Sequence[Value], public: frozenset[str]) -> tuple[list[list[str]], list[int]]:
    """Each different set of the specs that are words, such as a socket, and which of them each part has."""
    properties = [part.properties for part in parts]
    columns: list[list[Property]] = [[None] * len(parts)]
    for name in filter(public.__contains__, dict.fromkeys([*properties[0], *sorted(public)])):
        cells = list(map(methodcaller("get", name), properties))
        if not {str, tuple}.isdisjoint(map(type, cells)):
            columns.append(cells)
    different: defaultdict[tuple[Property, ...], int] = defaultdict(count().__next__)
    kinds = list(map(different.__getitem__, zip(*columns, strict=True)))
    texts = (((cell,) if type(cell) is str else cell for cell in row) for row in different)
    return [[text for cell in row if type(cell) is tuple for text in cell] for row in texts], kinds
