"""Finds spec sheets by a part's name, SKU, category and the specs that are words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain

from pickwell.base.arrays import Mask
from pickwell.catalog.model import Attribute, Product, Value
from pickwell.catalog.rulebook import PublicColumns
from pickwell.core.text.tokens import stem, words
from pickwell.help.dictionary import Dictionary
from pickwell.help.hierarchy import Lineage
from pickwell.help.query import pieces
from pickwell.help.sheets import Sheets, descriptions
from pickwell.help.text_index import Field, Scores, TextIndex

NAME_WEIGHT = 3.0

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
        self._index = TextIndex([Field(reader.names(), NAME_WEIGHT), Field(reader.details(), 1.0)])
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
    """Gives the tokens of each sheet, names before details, and notes its words and tags on the way."""

    def __init__(
        self,
        product: Product,
        sheets: Sheets,
        dictionary: Dictionary,
        lineage: Lineage,
        public: PublicColumns,
    ) -> None:
        self._product, self._sheets, self._dictionary, self._public = product, sheets, dictionary, public
        self.word_uses: Counter[str] = Counter()
        self.tags: list[tuple[int, ...]] = []
        self._named_terms: list[tuple[int, ...]] = []
        self._name_tokens: defaultdict[int, set[str]] = defaultdict(set)
        self._lineage = lineage
        self._categories = [dictionary.subject_of(attribute.label) for attribute in product.attributes]

    def names(self) -> Iterator[Iterable[str]]:
        tokens_of, is_in_a_term = cache(_tokens), self._dictionary.name_words.__contains__

        # Without their other words, thousands of names are the same.
        @cache
        def terms_named(name: tuple[str, ...]) -> tuple[int, ...]:
            return tuple(mention.term for mention in self._dictionary.namings(name))

        for position, subjects in self._subjects():
            names = [words(subject.label) for subject in subjects]
            self.word_uses.update(flatten(names))
            if (term := self._categories[position]) is not None:
                self._name_tokens[term].update(flatten(map(tokens_of, set(flatten(names)))))
            for name in names:
                self._named_terms.append(terms_named(tuple(filter(is_in_a_term, name))))
                yield set(flatten(map(tokens_of, name)))

    def details(self) -> Iterator[Iterable[str]]:
        # Thousands of parts repeat a few hundred specs.
        @cache
        def tokens_of(spec: str) -> set[str]:
            found = words(spec)
            self.word_uses.update(found)
            return set(flatten(map(_tokens, found)))

        tags_of, terms_of = cache(self._lineage.of_sheet), cache(self._dictionary.terms_in)
        named_terms = iter(self._named_terms)
        for position, subjects in self._subjects():
            of_category = tokens_of(self._product.attributes[position].label)
            public = self._public[self._product.attributes[position].category]
            for subject in subjects:
                specs = descriptions(subject, public) if isinstance(subject, Value) else []
                traits = (*flatten(map(terms_of, specs)), *next(named_terms))
                self.tags.append(tags_of(self._categories[position], traits))
                yield [*of_category.union(*map(tokens_of, specs)), *map(_token, words(subject.id))]

    def sole_categories(self) -> dict[str, int]:
        uses = Counter(flatten(self._name_tokens.values()))
        return {
            token: term for term, tokens in self._name_tokens.items() for token in tokens if uses[token] == 1
        }

    def _subjects(self) -> Iterator[tuple[int, Iterable[Attribute | Value]]]:
        for position, first in self._sheets.runs:
            attribute = self._product.attributes[position]
            yield position, [attribute] if first is None else attribute.values[first:]
