"""Finds runs of words that describe some values: "RTX 5070", "Noctua cooler", "linen"."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.catalog.model import Attribute
from pickwell.core.text.tokens import stem, words
from pickwell.help.dictionary import phrase_of
from pickwell.help.library import Library
from pickwell.help.needs.tokens import Token, root, word_at
from pickwell.help.needs.vocabulary import Options

SMALL_PRODUCT = 100
"""With so few values, any word of a name is taken to mean it. In a long list, any word is in some name."""
MEDIUM_PRODUCT = 1_000
LONGEST_NAME = 16
MEASURES_CROSSED = 2
LABELS_PER_STEP = 400
LABELS_PER_TEXT = 3_000
"""These bound the time that a text can take. Words that fit more parts say too little to be told apart."""
LEAST_SHARE = 0.2
"""Of the categories that fit, the first is meant that has this share of the most matches."""
FINE_SUMS, COARSE_STEP = 3_000, 500
"""Above the first, budgets go in such steps, and 7600 is rather a model."""
LINKS = frozenset(
    {"with", "a", "an", "the", "on", "in", "from", "by", "of", ":", "be", "should", "must", "is"}
)


class Description(NamedTuple):
    tokens: list[Token]
    options: Options
    is_model: bool


class PartFinder:
    def __init__(self, library: Library, text: str, tokens: list[Token]) -> None:
        self._library, self._known, self._text, self._tokens = library, library.vocabulary, text, tokens
        self._attributes = library.product.attributes
        self._values = sum(len(attribute.values) for attribute in self._attributes)
        self._bearing = cache(self._known.bearing)
        self._labels_left = LABELS_PER_TEXT

    def at(self, start: int, reach: int = MEASURES_CROSSED) -> Description | None:
        """The longest run of words that all describe the same values, if it is more than chance."""
        tokens, known, first = self._tokens, self._known, self._tokens[start]
        if (self._known.is_idle(first) and not first.amount) or (
            first.amount and not self._may_be_model(start)
        ):
            return None
        best, options, at = None, None, start
        named: list[int] = []
        telling: list[Token] = []
        trailing: Options | None = None  # What the words after the last noun fit on their own.
        at_noun: Description | None = None
        is_delicate = False
        while at < min(len(tokens), start + LONGEST_NAME) and self._labels_left > 0:
            end, found, names = self._step(at)
            narrowed = found if options is None else _both(options, found)
            token = tokens[at]
            if token.word in ("!", "x", "×") or (token.word in LINKS and named and not telling):
                at += 1
                continue
            is_outside = token.quote or (root(token.word) in known.own_names and not names)
            is_repeated = any(token.word == earlier.word for earlier in telling) and token.word.isalpha()
            if is_outside or is_repeated:
                break
            if token.amount and not telling and not _is_model(token):
                # After a noun, only a figure that continues a name does: "Windows 11".
                if token.amount.unit or not narrowed:
                    break
                is_delicate = True
            if self._amount_end(at) > at + 1:
                narrowed = {}  # The "8 core" of an "AMD 8 core CPU" is in no name.
            if not narrowed and not token.amount:
                # In "a card with an Intel processor", the brand goes with the noun after it.
                if trailing and _both(trailing, found) and not self._is_listed(start, end, names):
                    return at_noun
                # "Intel graphics card" is no wish for an Intel processor, even where there is no such card.
                if at == start + 1 and not named and any(self._attributes[p].category for p in names):
                    return best if best and best.is_model else None
            if narrowed and self._is_sum(at, narrowed, telling):
                break
            if not narrowed or (token.amount and self._belongs_to_next(at, narrowed)):
                if options and not named and (meant := _both(options, self._after_amounts(at, reach))):
                    span = tokens[start:at]
                    if kept := self._refined(meant, span, telling, is_delicate):
                        return self._credible(kept, span, telling, [*kept])
                # "RTX 4090" is not a wish for any other RTX.
                is_other_model = not token.reworded and _is_model(token) and not _is_round(token)
                return None if is_other_model and telling and not (best and best.is_model) else best
            options, named, at = narrowed, named + names, end
            if not names:
                telling.append(token)
                if named:
                    trailing = found if trailing is None else _both(trailing, found)
                # A word with a meaning of its own counts only where a name has these very words in a row.
                is_delicate |= self._known.is_idle(token) or known.answers.find(tokens, at - 1)[1] is not None
            span = tokens[start:at]
            kept = self._refined(options, span, telling, is_delicate) if telling else {}
            if kept and (phrase := self._credible(kept, span, telling, named)):
                best = phrase
            if names:
                trailing, at_noun = None, best
        return best

    def _step(self, at: int) -> tuple[int, Options, list[int]]:
        """Where the next description ends, the values that it fits, and the attributes that it names."""
        known, tokens, library = self._known, self._tokens, self._library
        end, named = known.names.find(tokens, at)
        spelt = self._bearing(tokens[at].word)
        if named:
            wholes = {position: known.everything(position) for position in named}
            # "Cooler Master" makes cases too.
            return end, (spelt if end == at + 1 else {}) | wholes, named
        end, flags = known.flags.find(tokens, at)
        if flags:
            having = {position: known.column(position, name) == 1 for position, name in flags}
            return end, (spelt if end == at + 1 else {}) | having, []
        if terms := library.dictionary.named_in(tokens[at].word):
            tagged = known.of_sheets(library.clusters.having(terms)[len(library.articles) :])
            spelt = spelt | {position: mask | spelt.get(position, False) for position, mask in tagged.items()}
        return at + 1, spelt, []

    def _amount_end(self, at: int) -> int:
        """Of a measure, such as "165 Hz" or "8 core". `at` if none stands there."""
        if at >= len(self._tokens) or not (amount := self._tokens[at].amount):
            return at
        if amount.unit:
            return at + 1
        end, measures = self._known.measured(self._tokens, at)
        return end if measures and not _is_model(self._tokens[at]) else at

    def _after_amounts(self, at: int, reach: int) -> Options:
        """What the measures here are about, as are the words before them: a "1440p 165 Hz monitor"."""
        end = at
        while (further := self._amount_end(end)) > end:
            end = further
        if not reach or end in (at, len(self._tokens)):
            return {}
        if named := self._known.names.find(self._tokens, end)[1]:
            return {position: self._known.everything(position) for position in named}
        following = self.at(end, reach - 1)
        return following.options if following else {}

    def _refined(
        self, options: Options, span: list[Token], telling: list[Token], is_delicate: bool
    ) -> Options:
        """Reads the names themselves, where having all the words is not enough."""
        models = [token.word for token in telling if _is_model(token) and not token.reworded]
        sizes = ["".join(words(token.word)) for token in telling if token.amount and token.amount.unit]
        if not (models or sizes or is_delicate):
            return options
        if is_delicate and len(span) == 1:
            return {}
        run = _stems(" ".join(token.word for token in span))
        refined: Options = {}
        for position, mask in options.items():
            attribute, places = self._attributes[position], np.flatnonzero(mask).tolist()
            if len(places) > LABELS_PER_STEP:
                refined |= {} if is_delicate else {position: mask}
                continue
            self._labels_left -= len(places)
            if is_delicate:
                places = [place for place in places if run in _stems(attribute.values[place].label)]
            if places := _closest(attribute, places, models, sizes):
                refined[position] = self._known.only(position, *places)
        return refined

    def _credible(
        self, options: Options, span: list[Token], telling: list[Token], named: list[int]
    ) -> Description | None:
        is_model = any(_is_model(token) and not token.reworded for token in telling)
        if meant := {position: options[position] for position in named if position in options}:
            options = meant
        elif named and span[-1] is not telling[-1] and not is_model:
            return None  # A "Noctua case" is no case fan.
        elif not is_model and (options := self._unprompted(options, span)) == {}:
            return None
        counts = {position: int(mask.sum()) for position, mask in sorted(options.items())}
        position = next(at for at, count in counts.items() if count >= LEAST_SHARE * max(counts.values()))
        # "AM5" and "i7" are kinds, of which the dictionary knows.
        is_kind = len(telling) == 1 and (len(telling[0].word) < 3 or self._term_in(telling) is not None)
        return Description(span, {position: options[position]}, is_model and not is_kind)

    def _term_in(self, span: list[Token]) -> int | None:
        """The first term that is there by its own name or a proper one: "Ryzen", but not "quiet"."""
        dictionary = self._library.dictionary
        stems = phrase_of(" ".join(token.word for token in span))
        for term, start, end in dictionary.mentions(stems):
            name = dictionary.terms[term]
            spellings = [name, *(text for text in dictionary.synonyms[name] if not text.islower())]
            if stems[start:end] in map(phrase_of, spellings):
                return term
        return None

    def _unprompted(self, options: Options, span: list[Token]) -> Options:
        """What words mean that name neither an attribute nor a model."""
        library, token = self._library, span[0]
        if answers := {at: mask for at, mask in options.items() if self._attributes[at].category is None}:
            return answers if len(answers) == 1 else {}
        if (term := self._term_in(span)) is not None:
            homes, name = library.lineage.homes[term], library.dictionary.terms[term]
            if not homes and not name.islower():
                return options
            subject_of = library.dictionary.subject_of
            if own := {
                at: mask for at, mask in options.items() if subject_of(self._attributes[at].label) in homes
            }:
                return own
        if len(options) != 1 or (token.reworded and len(span) == 1):
            return {}
        ((position, mask),) = options.items()
        labels = [
            self._attributes[position].values[place].label for place in np.flatnonzero(mask)[:LABELS_PER_STEP]
        ]
        is_maker = len(labels) > 1 and all(words(label)[:1] == [token.word] for label in labels)
        is_capital = token.start > 0 and self._text[token.start].isupper() and not self._text.isupper()
        is_credible = (
            len(span) > 1
            or is_maker
            or self._known.flags.find(span, 0)[1] is not None
            or (self._values <= MEDIUM_PRODUCT and is_capital)
            or (self._values <= SMALL_PRODUCT and not library.needs)
        )
        return options if is_credible else {}

    def _may_be_model(self, at: int) -> bool:
        token = self._tokens[at]
        is_introduced = (
            word_at(self._tokens, at - 1) in ("a", "an", "the")
            or self._known.names.find(self._tokens, at + 1)[1]
        )
        is_price = (
            word_at(self._tokens, at - 1) in ("under", "budget", "around")
            or word_at(self._tokens, at + 1) == "budget"
        )
        return _is_model(token) and not is_price and (bool(is_introduced) or not _is_round(token))

    def _is_listed(self, start: int, end: int, names: list[int]) -> bool:
        """Whether each noun stands before its own words, as in "CPU Intel GPU NVIDIA"."""
        after = end + (word_at(self._tokens, end) == ":")
        return (
            self._known.names.find(self._tokens, start)[1] is not None
            and all(token.word != "with" for token in self._tokens[start:end])
            and self._describes(after, {position: self._known.everything(position) for position in names})
        )

    def _describes(self, at: int, options: Options) -> bool:
        """Whether a word that is no noun stands here, and fits some of these values."""
        if at >= len(self._tokens) or self._known.is_idle(self._tokens[at]):
            return False
        _, found, names = self._step(at)
        return not names and bool(_both(options, found))

    def _is_sum(self, at: int, options: Options, telling: list[Token]) -> bool:
        """A likely budget names a part only beside a word of its name, other than the maker's."""
        token = self._tokens[at]
        if token.amount is None or token.amount.unit or not token.word.isdigit() or not _is_round(token):
            return False
        if token.amount.number > FINE_SUMS and token.amount.number % COARSE_STEP:
            return False
        if telling and (before := telling[-1]) is self._tokens[at - 1]:
            makers = (words(self._attributes[p].values[m.argmax()].label)[:1] for p, m in options.items())
            if root(before.word) not in self._known.signs and [before.word] not in makers:
                return False
        return not self._describes(at + 1, options)

    def _belongs_to_next(self, at: int, options: Options) -> bool:
        """Whether an amount is money, or is about the attribute that is named after it."""
        amount = self._tokens[at].amount
        _, named = self._known.names.find(self._tokens, at + 1 + (word_at(self._tokens, at + 1) == "of"))
        return bool(
            amount and (amount.currency or (amount.unit and named and options.keys().isdisjoint(named)))
        )


def _is_round(token: Token) -> bool:
    return token.amount is not None and token.amount.number % 50 in (0, 49) and token.amount.number < 10**5


def _is_model(token: Token) -> bool:
    """Whether it may be a model's number. "5600G" and "265K" read as amounts too."""
    if token.amount is None:
        return not token.word.isalpha() and token.word.isalnum()
    is_plain = token.word.removesuffix("k").removesuffix("g").isdigit()
    return is_plain and len(token.word.rstrip("kg")) >= 3


def _stems(text: str) -> str:
    return f" {' '.join(map(stem, words(text)))} "


def _both(one: Options, other: Options) -> Options:
    masks: dict[int, Mask] = {at: one[at] & other[at] for at in one.keys() & other.keys()}
    return {position: mask for position, mask in masks.items() if mask.any()}


def _closest(attribute: Attribute, places: list[int], models: list[str], sizes: list[str]) -> list[int]:
    """Those with the models in their name: a 7600 before a 7600X, and a 5070 before a 5070 Ti."""
    names = {place: words(attribute.values[place].label) for place in places}

    def ends_a_spec(place: int) -> bool:
        specs = attribute.values[place].properties.values()
        return any(isinstance(spec, str) and spec.casefold().endswith(models[-1]) for spec in specs)

    for size in sizes:
        # The "2" and "TB" of a 1 TB M.2 drive are not its size.
        places = [at for at in places if size in (*names[at], *map("".join, pairwise(names[at])))] or places
    places = [place for place in places if all(model in "".join(names[place]) for model in models)]
    places = [place for place in places if set(models) <= set(names[place])] or places
    return [place for place in places if models and ends_a_spec(place)] or places
