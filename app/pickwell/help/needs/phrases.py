"""Cuts a need into what it mentions: answers, attributes, parts and amounts, each wanted or not."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.catalog.model import Attribute
from pickwell.core.text.tokens import stem, words
from pickwell.help.library import Library
from pickwell.help.needs.tokens import IDLE, NEEDED, NOT, OWN, STOPS, Token, plain_tokens, root
from pickwell.help.needs.vocabulary import Measure, Options

SHORTEST_MENDED = 4
SMALL_PRODUCT = 100
"""With so few values, any word of a name is taken to mean it. In a long list, any word is in some name."""
MEDIUM_PRODUCT = 1_000
LABELS_READ = 2_000
LEAST_SHARE = 0.2
"""Of the categories that fit, the first is meant that has this share of the most matches."""
LINKS = frozenset(
    {"with", "a", "an", "the", "on", "in", "from", "by", "of", ":", "be", "should", "must", "is"}
)
LISTING = frozenset({",", "or", "and", "a", "an", "any", "the", "my"})

Kind = Literal["answer", "attribute", "parts", "amount", "idle", "unknown"]


@dataclass(slots=True)
class Phrase:
    kind: Kind
    tokens: list[Token]
    options: Options = field(default_factory=dict)
    is_model: bool = False
    """It names a model, of which there may be several versions."""
    measures: list[Measure] = field(default_factory=list)
    """The specs that the words after an amount name: "12 cores"."""
    is_refusal: bool = False
    """It means its answer because it is refused."""
    mood: str | None = None
    """`NOT` or `OWN`, if the shopper does not want it or has it already."""

    @property
    def word(self) -> str:
        return self.tokens[0].word


class PhraseReader:
    def __init__(self, library: Library, text: str) -> None:
        self._library, self._known, self._text = library, library.vocabulary, text
        self._attributes = library.product.attributes
        self._values = sum(len(attribute.values) for attribute in self._attributes)
        self._bearing = cache(self._known.bearing)
        self.mended: dict[str, str] = {}
        self._tokens = list(self._known.reword(plain_tokens(text)))

    def phrases(self) -> list[Phrase]:
        found: list[Phrase] = []
        at = 0
        while at < len(self._tokens):
            found.append(self._phrase_at(at) or self._mended_at(at) or Phrase("unknown", [self._tokens[at]]))
            at += len(found[-1].tokens)
        _set_moods(found)
        return found

    def _phrase_at(self, at: int) -> Phrase | None:
        """The longest reading. Of equal ones, an answer goes first, then an attribute, then parts."""
        known, tokens, token = self._known, self._tokens, self._tokens[at]
        readings = []
        for book in (known.refusals, known.answers)[not self._follows_not(at) :]:
            end, answer = book.find(tokens, at)
            if answer:
                options = {answer.position: known.only(*answer)}
                readings.append(Phrase("answer", tokens[at:end], options, is_refusal=book is known.refusals))
        end, named = known.names.find(tokens, at)
        if named:
            # "Lights" is the attribute, and "light" the answer.
            is_exact = known.names.find(tokens, at, exact=True)[0] == end
            phrase = Phrase("attribute", tokens[at:end], {p: known.everything(p) for p in named})
            readings.insert(
                0 if is_exact and known.answers.find(tokens, at, exact=True)[0] < end else 1, phrase
            )
        if parts := self._parts_at(at):
            readings.append(parts)
        if token.amount:
            after = at + 1 + (self._word(at + 1) == "of")
            end, measures = known.measure_names.find(tokens, after)
            if not measures or end <= known.names.find(tokens, after)[0]:
                end, measures = at + 1, []
            readings.append(Phrase("amount", tokens[at:end], measures=measures))
        elif self._is_idle(token):
            readings.append(Phrase("idle", [token]))
        return max(readings, key=lambda phrase: len(phrase.tokens), default=None)

    def _mended_at(self, at: int) -> Phrase | None:
        token = self._tokens[at]
        if len(token.word) < SHORTEST_MENDED or token.reworded:
            return None
        mended = " ".join(self._library.speller.mend(token.word))
        others = [replace(token, word=plain.word) for plain in self._known.reword(plain_tokens(mended))]
        self._tokens[at : at + 1] = others
        if mended != token.word and (phrase := self._phrase_at(at)) and phrase.kind != "parts":
            if phrase.kind != "idle":
                self.mended[self._text[token.start : token.end]] = mended
            if phrase.kind != "idle" or phrase.word in ("under", "budget", NOT):
                return phrase
        self._tokens[at : at + len(others)] = [token]
        return None

    def _follows_not(self, at: int) -> bool:
        for token in reversed(self._tokens[:at]):
            if token.word == NOT or token.word in STOPS or not self._is_idle(token):
                return token.word == NOT
        return False

    def _word(self, at: int) -> str:
        return self._tokens[at].word if 0 <= at < len(self._tokens) else ""

    def _is_idle(self, token: Token) -> bool:
        is_mark = not any(map(str.isalnum, token.word))
        return is_mark or token.word in IDLE or root(token.word) in self._known.own_names

    def _parts_at(self, start: int) -> Phrase | None:
        """The longest run of words that all describe the same values, if it is more than chance."""
        tokens, known, first = self._tokens, self._known, self._tokens[start]
        if (self._is_idle(first) and not first.amount) or (first.amount and not self._may_be_model(start)):
            return None
        best, options, at = None, None, start
        named: list[int] = []
        telling: list[Token] = []
        is_delicate = False
        while at < len(tokens):
            end, found, names = self._step(at)
            narrowed = found if options is None else _both(options, found)
            token = tokens[at]
            if token.word in ("!", "x", "×") or (token.word in LINKS and named and not telling):
                at += 1
                continue
            if token.amount and not telling and not _is_model(token):
                break
            if not narrowed or (token.amount and self._belongs_to_next(at, narrowed)):
                # "RTX 4090" is not a wish for any other RTX.
                is_other_model = not token.reworded and _is_model(token) and not self._is_round(token)
                return None if is_other_model and telling and not (best and best.is_model) else best
            options, named, at = narrowed, named + names, end
            if not names:
                telling.append(token)
                # A word with a meaning of its own counts only where a name has these very words in a row.
                is_delicate |= self._is_idle(token) or known.answers.find(tokens, at - 1)[1] is not None
            span = tokens[start:at]
            kept = self._refined(options, span, telling, is_delicate) if telling else {}
            if kept and (phrase := self._credible(kept, span, telling, named)):
                best = phrase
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

    def _refined(
        self, options: Options, span: list[Token], telling: list[Token], is_delicate: bool
    ) -> Options:
        models = [token.word for token in telling if _is_model(token) and not token.reworded]
        if not models and not is_delicate:
            return options
        if is_delicate and len(span) == 1:
            return {}
        run = _stems(" ".join(token.word for token in span))
        refined = {}
        for position, mask in options.items():
            attribute, places = self._attributes[position], np.flatnonzero(mask)[:LABELS_READ].tolist()
            if is_delicate:
                places = [place for place in places if run in _stems(attribute.values[place].label)]
            if places := _closest(attribute, places, models):
                refined[position] = self._known.only(position, *places)
        return refined

    def _credible(
        self, options: Options, span: list[Token], telling: list[Token], named: list[int]
    ) -> Phrase | None:
        is_model = any(_is_model(token) and not token.reworded for token in telling)
        if meant := {position: options[position] for position in named if position in options}:
            options = meant
        elif not is_model and (options := self._unprompted(options, span)) == {}:
            return None
        counts = {position: int(mask.sum()) for position, mask in sorted(options.items())}
        position = next(at for at, count in counts.items() if count >= LEAST_SHARE * max(counts.values()))
        is_series = len(telling) == 1 and len(telling[0].word) < 3
        return Phrase("parts", span, {position: options[position]}, is_model and not is_series)

    def _unprompted(self, options: Options, span: list[Token]) -> Options:
        """What words mean that name neither an attribute nor a model."""
        library, token = self._library, span[0]
        if answers := {at: mask for at, mask in options.items() if self._attributes[at].category is None}:
            return answers if len(answers) == 1 else {}
        for term in library.dictionary.terms_in(" ".join(each.word for each in span))[:1]:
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
            self._attributes[position].values[place].label for place in np.flatnonzero(mask)[:LABELS_READ]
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
            self._word(at - 1) in ("a", "an", "the") or self._known.names.find(self._tokens, at + 1)[1]
        )
        is_price = self._word(at - 1) in ("under", "budget", "around") or self._word(at + 1) == "budget"
        return _is_model(token) and not is_price and (bool(is_introduced) or not self._is_round(token))

    def _is_round(self, token: Token) -> bool:
        return (
            token.amount is not None and token.amount.number % 50 in (0, 49) and token.amount.number < 10**5
        )

    def _belongs_to_next(self, at: int, options: Options) -> bool:
        """Whether an amount is money, or is about the attribute that is named after it."""
        amount = self._tokens[at].amount
        _, named = self._known.names.find(self._tokens, at + 1 + (self._word(at + 1) == "of"))
        return bool(
            amount and (amount.currency or (amount.unit and named and options.keys().isdisjoint(named)))
        )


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


def _closest(attribute: Attribute, places: list[int], models: list[str]) -> list[int]:
    """Those with the models in their name: a 7600 before a 7600X, and a 5070 before a 5070 Ti."""
    if not models:
        return places
    names = {place: words(attribute.values[place].label) for place in places}

    def ends_a_spec(place: int) -> bool:
        specs = attribute.values[place].properties.values()
        return any(isinstance(spec, str) and spec.casefold().endswith(models[-1]) for spec in specs)

    places = [place for place in places if all(model in "".join(names[place]) for model in models)]
    places = [place for place in places if set(models) <= set(names[place])] or places
    return [place for place in places if ends_a_spec(place)] or places


def _set_moods(phrases: list[Phrase]) -> None:
    """ "No monitor, keyboard or mouse" refuses all three, as "monitor not needed" refuses one."""
    cue: Phrase | None = None
    listed: list[Phrase] = []
    between: list[str] = []
    for phrase in phrases:
        if phrase.kind == "idle":
            between.append(phrase.word)
            if phrase.word in (NOT, OWN):
                is_double = between[-2:] == [NOT, NOT]
                cue = None if is_double else cue if cue and cue.word == NOT else phrase
            elif phrase.word in STOPS:
                _look_back(cue, between, listed)
                cue = None
            continue
        last = listed[-1] if listed else None
        are_alike = last is not None and last.kind == phrase.kind == "attribute"
        goes_on = last is not None and LISTING.issuperset(between) and (are_alike or "or" in between)
        if cue:
            phrase.mood = None if phrase.is_refusal else cue.word
            if phrase.kind == "unknown" and cue.word == NOT:
                cue.kind = "unknown"
        elif last and (goes_on or (last.kind == "unknown" and not between and phrase.kind == "attribute")):
            phrase.mood = last.mood
            if last.mood and not goes_on:
                phrase.kind = "unknown"
        listed = [*listed, phrase] if goes_on else [phrase]
        cue, between = None, []
    _look_back(cue, between, listed)


def _look_back(cue: Phrase | None, between: list[str], listed: list[Phrase]) -> None:
    if cue and cue.word == NOT and not NEEDED.isdisjoint(between) and STOPS.isdisjoint(between[:-1]):
        for phrase in listed:
            phrase.mood = NOT
