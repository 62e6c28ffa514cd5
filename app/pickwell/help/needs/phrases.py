"""Cuts a need into what it mentions: answers, attributes, parts and amounts, each wanted or not."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise, product
from typing import Literal

from pickwell.help.library import Library
from pickwell.help.needs.parts import PartFinder
from pickwell.help.needs.tokens import (
    ANY,
    FORMER,
    MINDED,
    NEEDED,
    NOT,
    OVER,
    OWN,
    QUOTE,
    STOPS,
    UNDER,
    Token,
    plain_tokens,
)
from pickwell.help.needs.vocabulary import Measure, Options

SHORTEST_MENDED = 4
ARTICLES = frozenset({"a", "an", "any", "the", "my"})
LISTING = ARTICLES | {",", "or", "and"}

Kind = Literal["answer", "attribute", "parts", "amount", "idle", "unknown"]


@dataclass(slots=True, eq=False)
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
    """`NOT`, `OWN` or `ANY`, if the shopper does not want it, has it already or does not mind."""
    bound: str | None = None
    """`UNDER` or `OVER`, if the amount is a limit or a minimum."""
    counted: "Phrase | None" = None
    """The amount that says how many."""
    has_article: bool = False
    """It follows "a" or "an", and so is not among the "four chairs" of the same need."""
    is_everywhere: bool = False
    """It holds for every kind of part that it can describe, as "all AMD" does."""
    is_used: bool = False

    @property
    def word(self) -> str:
        return self.tokens[0].word


class PhraseReader:
    def __init__(self, library: Library, text: str) -> None:
        self._library, self._known, self._text = library, library.vocabulary, text
        self.mended: dict[str, str] = {}
        has_text = any(attribute.kind == "text" for attribute in library.product.attributes)
        self._tokens = list(self._known.reword(plain_tokens(text if has_text else QUOTE.sub(r" \1 ", text))))

    def phrases(self) -> list[Phrase]:
        found = self._read()
        tokens = [token for meant in self._in_context(found) for token in meant]
        if tokens != self._tokens:
            self._tokens = tokens
            found = self._read()
        return found

    def _read(self) -> list[Phrase]:
        self._parts = PartFinder(self._library, self._text, self._tokens)
        found: list[Phrase] = []
        at = 0
        while at < len(self._tokens):
            found.append(self._phrase_at(at) or self._mended_at(at) or Phrase("unknown", [self._tokens[at]]))
            at += len(found[-1].tokens)
        for before, phrase in pairwise(found):
            phrase.has_article = before.word in ("a", "an")
        _drop_comparisons(found)
        _set_moods(found)
        _drop_overruled_amounts(found)
        self._join_alternatives(found)
        return found

    def _in_context(self, phrases: list[Phrase]) -> Iterator[list[Token]]:
        """Each phrase's tokens. What "Cyberpunk at 1440p" leaves over is read as in "Games at 1440p"."""
        attributes = self._library.product.attributes
        wanted = (phrase.options for phrase in phrases if phrase.kind == "answer" and not phrase.mood)
        labels = [attributes[at].values[mask.argmax()].label for own in wanted for at, mask in own.items()]
        for at, phrase in enumerate(phrases):
            token, beside = phrase.tokens[0], phrases[max(at - 1, 0) : at + 2]
            # In "a 1440p 165 Hz monitor", it goes with the amount.
            is_spec = (amount := beside[-1].tokens[0].amount) and amount.unit
            is_left = phrase.kind == "unknown" and token.reworded and not phrase.mood and not is_spec
            for label, first in product(labels if is_left else (), (token, beside[0].tokens[-1])):
                said = f"{label} {self._text[first.start : token.end]}"
                meant = list(self._known.reword(plain_tokens(said)))
                if all(new.reworded and (new.start, new.end) == (0, len(said)) for new in meant):
                    yield [replace(new, start=token.start, end=token.end) for new in meant]
                    break
            else:
                yield phrase.tokens

    def _join_alternatives(self, phrases: list[Phrase]) -> None:
        """ "AMD or NVIDIA card" is one wish, about the attribute that fits both."""
        said = [phrase for phrase in phrases if phrase.kind != "idle" or phrase.word not in ARTICLES]
        group: list[Phrase] = []
        for one, link, other in zip(said, said[1:], said[2:], strict=False):
            if link.word != "or" or not one.kind == other.kind == "parts" or one.mood != other.mood:
                continue
            # "No NVIDIA or Intel" refuses each where it is at home.
            if one.mood == NOT and len(other.tokens) == 1:
                continue
            first, second = (
                (self._known.bearing(phrase.word) if len(phrase.tokens) == 1 else {}) | phrase.options
                for phrase in (one, other)
            )
            shared = [at for at in (*other.options, *one.options) if at in first and at in second]
            if shared:
                group = [*group, other] if one in group else [one, other]
                for phrase in group:
                    phrase.options = {shared[0]: first[shared[0]] | second[shared[0]]}

    def _phrase_at(self, at: int) -> Phrase | None:
        """The longest reading. Of equal ones, an answer goes first, then an attribute, then parts."""
        known, tokens, token = self._known, self._tokens, self._tokens[at]
        if token.quote:
            return Phrase("unknown", [token])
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
        if parts := self._parts.at(at):
            readings.append(Phrase("parts", *parts))
        if token.amount:
            end, measures = known.measured(tokens, at)
            readings.append(Phrase("amount", tokens[at:end], measures=measures))
        elif self._known.is_idle(token):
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
            if token.word == NOT or token.word in STOPS or not self._known.is_idle(token):
                return token.word == NOT
        return False


def _drop_comparisons(phrases: list[Phrase]) -> None:
    """A part to be bettered is not wanted, and "at least" means nothing before a model."""
    cue: Phrase | None = None
    for phrase in phrases:
        if phrase.kind == "idle":
            cue = phrase if phrase.word in (FORMER, OVER, UNDER) else None if phrase.word in STOPS else cue
            continue
        if cue and cue.word == FORMER and phrase.kind in ("parts", "attribute", "unknown"):
            cue.kind, phrase.kind, phrase.options = "unknown", "unknown", {}
        elif cue and phrase.is_model:
            cue.kind = "unknown"
        cue = None


def _drop_overruled_amounts(phrases: list[Phrase]) -> None:
    """An amount that "4K gaming" only implies gives way to a model, and to a refusal of the part or words."""
    for phrase in phrases:
        if phrase.kind == "amount" and phrase.tokens[0].reworded:
            start, measured = phrase.tokens[0].start, {measure.position for measure in phrase.measures}
            about_part = (other for other in phrases if measured & other.options.keys())
            is_settled = any(p.is_model or (p.kind == "attribute" and p.mood) for p in about_part)
            if is_settled or any(p.mood and p.tokens[0].start == start for p in phrases):
                phrase.kind = "idle"


def _refusal(phrase: Phrase, between: list[str]) -> str:
    """ "Intel does not matter" refuses nothing."""
    return ANY if phrase.kind == "parts" and not MINDED.isdisjoint(between) else NOT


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
            phrase.mood = None if phrase.is_refusal else OWN if cue.word == OWN else _refusal(phrase, between)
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
            phrase.mood = _refusal(phrase, between)
