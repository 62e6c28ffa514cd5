"""What a product's words mean in a need, from its labels, its specs and its dictionary."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.base.caching import cached_method
from pickwell.catalog.evaluator import Floats
from pickwell.catalog.formats.specs import unit_of
from pickwell.catalog.model import NONE_ID, Attribute, Product
from pickwell.catalog.properties import property_kinds
from pickwell.core.text.tokens import STOP_WORDS, stem, words
from pickwell.help.needs.tokens import (
    ADJECTIVES,
    IDLE,
    NOT,
    OVER,
    UNDER,
    UNITS,
    Phrasebook,
    Rewording,
    Token,
    Unit,
    plain_tokens,
    root,
    unit_named,
    word_at,
)

if TYPE_CHECKING:
    from pickwell.help.library import Library

LEAST_BRAND_SHARE = 0.015
"""A word in fewer of a category's names, such as "RAM", is there by chance."""

Options = dict[int, Mask]
"""By attribute position, the values that some words leave."""


class Answer(NamedTuple):
    position: int
    place: int


class Measure(NamedTuple):
    """A spec of parts that is a number."""

    position: int
    property: str
    unit: Unit | None
    is_shown: bool


class Scale(NamedTuple):
    """Answers that are amounts, such as "Under 9 kg" or "165 to 175 cm"."""

    unit: Unit
    bound: str | None
    """`UNDER` for limits and `OVER` for minimums."""
    steps: dict[int, tuple[float, float]]
    """Each answer's least and greatest amount."""


class Vocabulary:
    def __init__(self, library: "Library") -> None:
        product, dictionary = library.product, library.dictionary
        self._attributes, self._search = product.attributes, library.sheet_search
        self.signs: dict[str, list[list[str]]] = {}
        """For each word of a keyword, the names that imply it: a GeForce is an NVIDIA."""
        for keyword, signs in product.keywords.items():
            for word in words(keyword):
                self.signs.setdefault(root(word), []).extend(filter(None, map(words, signs)))
        self.reword = Rewording(library.wordings, plain_tokens)
        top = [] if library.lineage.root is None else [dictionary.terms[library.lineage.root]]
        own_names = [product.label, *top, *(name for term in top for name in dictionary.synonyms[term])]
        self.own_names = {root(word) for name in own_names for word in words(name)}
        """What the product as a whole is called."""
        self.answers: Phrasebook[Answer] = Phrasebook()
        self.refusals: Phrasebook[Answer] = Phrasebook()
        """What asks for an answer by being refused, as "loud" does."""
        self.names: Phrasebook[list[int]] = Phrasebook()
        self.measure_names: Phrasebook[list[Measure]] = Phrasebook()
        self.flags: Phrasebook[list[tuple[int, str]]] = Phrasebook()
        self.measures: list[Measure] = []
        self.scales: dict[int, Scale] = {}
        self.kin: dict[int, list[int]] = {}
        """For the first attribute of a category, the scales about it: "Minimum RAM size" for the memory."""
        self._answer_words: defaultdict[str, list[Answer]] = defaultdict(list)
        self._first_sheets: dict[int, int] = {}
        self.column = cached_method(self._column)
        categories = set()
        for position, attribute in enumerate(product.attributes):
            if attribute.category is None:
                self._read_answers(library, position, attribute)
            elif attribute.category not in categories:
                categories.add(attribute.category)
                self._read_parts(library, position, attribute)
        self._read_names(library, product)

    def follow(self, product: Product) -> None:
        """Lets go of the earlier version, which has the same words and specs."""
        self._attributes = product.attributes

    def is_idle(self, token: Token) -> bool:
        is_mark = not any(map(str.isalnum, token.word))
        return is_mark or token.word in IDLE or root(token.word) in self.own_names

    def measured(self, tokens: list[Token], at: int) -> tuple[int, list[Measure]]:
        """Where an amount ends, and the specs that the words after it name: "12 cores"."""
        after = at + 1 + (word_at(tokens, at + 1) == "of")
        end, measures = self.measure_names.find(tokens, after)
        return (end, measures) if measures and end > self.names.find(tokens, after)[0] else (at + 1, [])

    def everything(self, position: int) -> Mask:
        """All of an attribute's values but "none"."""
        values = self._attributes[position].values
        mask = np.ones(len(values), np.bool_)
        mask[:1] = [value.id != NONE_ID for value in values[:1]]
        return mask

    def only(self, position: int, *places: int) -> Mask:
        mask = np.zeros(len(self._attributes[position].values), np.bool_)
        mask[list(places)] = True
        return mask

    def bearing(self, text: str) -> Options:
        """The values that have all these words in their name or specs."""
        if not (found := words(text)):
            return {}
        options = self.of_sheets(np.logical_and.reduce([self._having(word) for word in found]))
        for position, place in set.intersection(*(set(self._answer_words.get(stem(w), ())) for w in found)):
            options.setdefault(position, self.only(position))[place] = True
        return options

    def of_sheets(self, sheets: Mask) -> Options:
        options = {}
        for position, first in self._first_sheets.items():
            mask, skipped = self.only(position), int(self._attributes[position].starts_with_none)
            mask[skipped:] = sheets[first : first + len(mask) - skipped]
            if mask.any():
                options[position] = mask
        return options

    def _having(self, word: str) -> Mask:
        sheets = self._search.having(word)
        for sign in self.signs.get(root(word), ()):
            sheets = sheets | np.logical_and.reduce([self._search.having(part) for part in sign])
        return sheets

    def _column(self, position: int, name: str) -> Floats:
        cells = (value.properties.get(name) for value in self._attributes[position].values)
        return np.array([cell if isinstance(cell, int | float) else np.nan for cell in cells], np.float64)

    def _read_answers(self, library: "Library", position: int, attribute: Attribute) -> None:
        if scale := _scale(attribute):
            self.scales[position] = scale
        stated, dictionary = library.needs.get(attribute.id, {}), library.dictionary
        labels = (attribute.label, *(value.label for value in attribute.values))
        uses = Counter(term for label in labels for term in dictionary.terms_in(label))
        uses.update(term for term, homes in enumerate(library.lineage.homes) if term in homes)
        for place, value in enumerate(attribute.values):
            answer, label = Answer(position, place), value.label
            phrases = [*stated.get(value.id, ()), f"{label} {attribute.label}", f"{attribute.label} {label}"]
            # Where the dictionary says what asks for an answer, a label such as "Good" alone does not.
            if not stated and value.id != NONE_ID and not (scale and place in scale.steps):
                for word in {*words(label), *words(value.id)}:
                    self._answer_words[stem(word)].append(answer)
                # A term's synonyms count, unless the term is about more than this answer.
                for term in dictionary.named_in(label):
                    phrases += dictionary.synonyms[dictionary.terms[term]] if uses[term] == 1 else ()
            for phrase in phrases:
                tokens = list(self.reword(plain_tokens(phrase)))
                if tokens and tokens[0].word == NOT:
                    self.refusals.add(tokens[1:], answer)
                self.answers.add(tokens, answer)

    def _read_parts(self, library: "Library", position: int, attribute: Attribute) -> None:
        if (last := library.sheets.number(position, len(attribute.values) - 1)) is None:
            return
        self._first_sheets[position] = last + 1 - int(self.everything(position).sum())
        shown, kinds = {spec.property: spec for spec in attribute.specs}, property_kinds(attribute.values)
        for name in dict.fromkeys([*shown, *sorted(library.public[attribute.category])]):
            spec = shown.get(name)
            unit = unit_of(name, spec.unit if spec else "")
            plain = [word for word in words(name) if word not in STOP_WORDS and word != unit.casefold()]
            phrases = [" ".join(plain), *(_with_synonyms(library, spec.label) if spec else ())]
            if kinds.get(name) == "number":
                self.measures.append(measure := Measure(position, name, unit_named(unit), spec is not None))
                for phrase in phrases:
                    if measure not in (known := self.measure_names.add(plain_tokens(phrase), [])):
                        known.append(measure)
            elif kinds.get(name) == "yes/no":
                for phrase in phrases:
                    self.flags.add(plain_tokens(phrase), []).append((position, name))

    def _read_names(self, library: "Library", product: Product) -> None:
        def name(position: int, text: str, *, shared: bool) -> None:
            tokens = list(self.reword(plain_tokens(text)))
            is_telling = not all(map(self.is_idle, tokens))
            if is_telling or text == attributes[position].label:
                named = self.names.add(tokens, [])
                if position not in named and (shared or not named):
                    named.append(position)

        attributes, dictionary = product.attributes, library.dictionary
        subjects = [dictionary.subject_of(attribute.label) for attribute in attributes]
        for position, attribute in enumerate(attributes):
            for text in (
                attribute.label,
                attribute.id.replace("_", " "),
                *product.aliases.get(attribute.id, ()),
            ):
                if text == attribute.label or not self._is_brand(position, text):
                    name(position, text, shared=False)
        for position in self._first_sheets:
            if (term := subjects[position]) is not None:
                for text in _with_synonyms(library, dictionary.terms[term]):
                    if text == dictionary.terms[term] or not self._is_brand(position, text):
                        name(position, text, shared=False)
            aliases = {
                stem(word)
                for text in product.aliases.get(attributes[position].id, ())
                for word in words(text)
            }
            self.kin[position] = [
                at
                for at in self.scales
                if (term is not None and subjects[at] == term)
                or aliases & {*map(stem, words(attributes[at].label))}
            ]
        for position, attribute in enumerate(attributes):
            if position not in self.scales or not any(position in kin for kin in self.kin.values()):
                found = [word for word in words(attribute.label) if word not in IDLE]
                is_measured = position in self.scales or attribute.number is not None
                if attribute.number and attribute.number.unit.casefold() not in UNITS:
                    found += words(attribute.number.unit)
                for word in found if is_measured else () if attribute.about_shopper else found[-1:]:
                    for text in (word, *ADJECTIVES.get(word, "").split()):
                        name(position, text, shared=is_measured)

    def _is_brand(self, position: int, text: str) -> bool:
        """ "Ryzen" may stand for processors in a search, but in a need it asks for some of them."""
        said = " ".join(token.word for token in self.reword(plain_tokens(text)))
        having = self.bearing(said).get(position) if position in self._first_sheets else None
        return having is not None and LEAST_BRAND_SHARE <= having.sum() / self.everything(position).sum() < 1


def _with_synonyms(library: "Library", text: str) -> Iterator[str]:
    yield text
    if (term := library.dictionary.meaning(text)) is not None:
        yield library.dictionary.terms[term]
        yield from library.dictionary.synonyms[library.dictionary.terms[term]]


def _scale(attribute: Attribute) -> Scale | None:
    steps, units, said = {}, [], {token.word for token in plain_tokens(attribute.label)}
    for place, value in enumerate(attribute.values):
        tokens = plain_tokens(value.label)
        amounts = [token.amount for token in tokens if token.amount]
        if amounts and (unit := amounts[-1].unit):
            steps[place] = (amounts[0]._replace(unit=amounts[0].unit or unit).size, amounts[-1].size)
            units.append(unit)
            said.update(token.word for token in tokens if token.word != NOT)
    if (
        attribute.quantity
        or len({unit.dimension for unit in units}) != 1
        or 2 * len(steps) < len(attribute.values)
    ):
        return None
    return Scale(units[0], next((bound for bound in (UNDER, OVER) if bound in said), None), steps)
