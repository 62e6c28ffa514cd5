"""What a need asks of each attribute, and the reply that follows, with an account of every word."""

from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from typing import Annotated

import numpy as np
from pydantic import Field

from pickwell.base.arrays import Mask
from pickwell.base.results import Result
from pickwell.catalog.model import Attribute, Product, Selection, Value
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.replies import CheckReply
from pickwell.help.needs.phrases import Phrase
from pickwell.help.needs.tokens import NOT, OVER, OWN, UNDER, Token, root

FEW_PARTS = 3
"""Of so few that match, one is selected. More are left open, as `among`."""
FITTING_WORK = 400_000
"""Some 20 ms, to find which of them fit."""
QUALIFIERS = {OVER: "at least ", UNDER: "at most "}

Check = Callable[..., CheckReply]
"""The engine's `check`."""


class Understood(Result):
    attribute: Annotated[str | None, Field(description="`null` for the budget.")]
    label: str
    words: Annotated[str, Field(description="The part of the text that says so.")]


class SelectionsReply(Result):
    selections: dict[str, Selection]
    budget: int | None
    unused: Annotated[list[str], Field(description="The words that it made nothing of.")]
    among: Annotated[dict[str, list[str]], Field(description="Where the words leave several values open.")]
    owned: Annotated[list[str], Field(description="The selections that the shopper has already.")]
    understood: list[Understood]
    notes: Annotated[list[str], Field(description="Each reading that the words did not settle.")]


@dataclass(slots=True)
class Wish:
    allowed: Mask
    phrases: list[Phrase]

    @property
    def is_refusal(self) -> bool:
        return any(phrase.mood == NOT for phrase in self.phrases)

    @property
    def count(self) -> int | None:
        amounts = (phrase.counted.tokens[0].amount for phrase in self.phrases if phrase.counted)
        return next((int(amount.number) for amount in amounts if amount), None)

    def counts_apart_from(self, other: "Wish") -> bool:
        """As in "two benches and four chairs", or "a bench and four chairs"."""
        return any(
            one.count and (two.count or (one.count > 1 and any(p.has_article for p in two.phrases)))
            for one, two in ((self, other), (other, self))
        )


class Wishes:
    def __init__(self, product: Product, text: str, keywords: Container[str]) -> None:
        self._product, self._text, self._keywords = product, text, keywords
        self._wishes: dict[int, list[Wish]] = {}
        """One for a choice, and for a quantity one for each kind of unit."""
        self._stated: dict[int, tuple[Selection, str, list[Phrase]]] = {}
        self.sums: list[tuple[int, Phrase, str | None]] = []
        """What may be the budget, each with a note if that is a guess."""
        self.notes: list[str] = []
        self._deadline = Deadline(FITTING_WORK)

    def concern(self, position: int) -> bool:
        return position in self._wishes or position in self._stated

    def rule_out(self, position: int, allowed: Mask) -> bool:
        return any(not (wish.allowed & allowed).any() for wish in self._wishes.get(position, ()))

    def state(
        self, position: int, selection: Selection, label: str, phrases: list[Phrase], note: str | None = None
    ) -> None:
        """A whole selection, such as a number or a text. The first stands."""
        if not self.concern(position):
            self._stated[position] = selection, label, phrases
            self.use(*phrases, note=note)

    def add(self, position: int, allowed: Mask, *phrases: Phrase, note: str | None = None) -> bool:
        """Joins the attribute's other wishes, unless it contradicts them."""
        if not allowed.any() or position in self._stated:
            return False
        attribute, wish = self._product.attributes[position], Wish(allowed, list(phrases))
        wishes = self._wishes.setdefault(position, [])
        for earlier in wishes:
            both = _joined(attribute, earlier.allowed, allowed)
            are_apart = earlier.counts_apart_from(wish) or earlier.is_refusal != wish.is_refusal
            if both.any() and not (attribute.quantity and are_apart):
                earlier.allowed, earlier.phrases = both, earlier.phrases + wish.phrases
                break
        else:
            if wishes and not attribute.quantity:
                first, second = self._meant(wishes[0]), self._meant(wish)
                self.notes.append(f"{attribute.label} cannot be both “{first}” and “{second}”.")
                return False
            wishes.append(wish)
        self.use(*phrases, *(phrase.counted for phrase in phrases if phrase.counted), note=note)
        return True

    def use(self, *phrases: Phrase, note: str | None = None) -> None:
        for phrase in phrases:
            phrase.is_used = True
        self.notes += [note] if note else []

    def said(self, phrases: list[Phrase]) -> str:
        runs: list[list[Token]] = []
        for phrase in sorted(phrases, key=lambda phrase: phrase.tokens[0].start):
            is_next = runs and not self._text[runs[-1][-1].end : phrase.tokens[0].start].strip()
            runs += [[*runs.pop(), *phrase.tokens] if is_next else phrase.tokens]
        return ", ".join(self._text[run[0].start : run[-1].end] for run in runs)

    def _meant(self, wish: Wish) -> str:
        """Its words, each with its own "not" or bound: "AMD, not Intel"."""
        groups: dict[str, list[Phrase]] = {"": []}
        for phrase in wish.phrases:
            bound = "" if phrase.tokens[0].reworded else QUALIFIERS.get(phrase.bound or "", "")
            groups.setdefault("not " if phrase.mood == NOT else bound, []).append(phrase)
        ordered = sorted(groups.items(), key=lambda group: group[0] == "not ")
        return ", ".join(words + self.said(phrases) for words, phrases in ordered if phrases)

    def reply(self, phrases: list[Phrase], check: Check) -> SelectionsReply:
        attributes, stated = self._product.attributes, self._stated
        selections = {attributes[position].id: selection for position, (selection, _, _) in stated.items()}
        found = {position: (label, told) for position, (_, label, told) in stated.items()}
        among: dict[str, list[str]] = {}
        # What is certain comes first, so that what is picked fits it.
        for position, wishes in sorted(self._wishes.items(), key=lambda item: item[1][0].allowed.sum() > 1):
            labels = [self._settle(attributes[position], wish, selections, among, check) for wish in wishes]
            found[position] = ", ".join(labels), [phrase for wish in wishes for phrase in wish.phrases]
        understood = [
            Understood(
                attribute=attributes[at].id, label=f"{attributes[at].label}: {label}", words=self.said(told)
            )
            for at, (label, told) in sorted(found.items())
        ]
        budget = None
        if self.sums:
            budget, phrase, note = max(self.sums, key=lambda sum_: (sum_[2] is None, sum_[0]))
            self.use(phrase, note=note)
            label = f"Budget: {self._product.show_price(budget)}"
            understood.append(Understood(attribute=None, label=label, words=self.said([phrase])))
        return SelectionsReply(
            selections=selections,
            budget=budget,
            unused=list(dict.fromkeys(self._unused(phrases))),
            among=among,
            owned=[attributes[at].id for at, (_, told) in found.items() if _is_owned(attributes[at], told)],
            understood=understood,
            notes=list(dict.fromkeys(self.notes)),
        )

    def _settle(
        self,
        attribute: Attribute,
        wish: Wish,
        selections: dict[str, Selection],
        among: dict[str, list[str]],
        check: Check,
    ) -> str:
        """Puts the wish in `selections` or in `among`, and returns its label."""
        values = [attribute.values[place] for place in np.flatnonzero(wish.allowed).tolist()]
        # `among` cannot ask for a unit where none is needed.
        needs_unit = attribute.quantity and (wish.count or not attribute.quantity.least)
        # A maker's cheapest part is seldom the one to advise, however few there are.
        is_broad = any(
            phrase.is_everywhere or root(token.word) in self._keywords
            for phrase in wish.phrases
            for token in phrase.tokens
        )
        is_narrow = (len(values) <= FEW_PARTS and not is_broad) or any(
            phrase.is_model for phrase in wish.phrases
        )
        if len(values) > 1 and not wish.is_refusal and (needs_unit or (attribute.category and is_narrow)):
            values = [self._pick(attribute, values, wish, selections, check)]
        if len(values) > 1 or (attribute.quantity and wish.is_refusal):
            among[attribute.id] = [*among.get(attribute.id, ()), *(value.id for value in values)]
            return f"{self._meant(wish)} ({len(values):,} to choose from)"
        (value,), count, earlier = values, wish.count or 1, selections.get(attribute.id)
        units = earlier if isinstance(earlier, dict) else {}
        count = min(count + units.get(value.id, 0), attribute.most_of_one)
        selections[attribute.id] = units | {value.id: count} if attribute.quantity else value.id
        return f"{count} × " * (count > 1) + value.label + " (yours)" * _is_owned(attribute, wish.phrases)

    def _pick(
        self,
        attribute: Attribute,
        values: list[Value],
        wish: Wish,
        selections: dict[str, Selection],
        check: Check,
    ) -> Value:
        valid: set[str] = set()
        with suppress(DeadlineError):
            checked = check(selections, attributes=[attribute.id], deadline=self._deadline)
            valid.update(checked.attributes[attribute.id].valid)

        def order(value: Value) -> tuple[bool, float, int]:
            return value.id not in valid, inf if value.price is None else value.price, len(value.label)

        best = min(values, key=order)
        which = "the cheapest that fits" if best.id in valid and best.price is not None else "one of them"
        self.notes.append(
            f"{len(values):,} parts match “{self.said(wish.phrases)}”. {best.label} is {which}."
        )
        return best

    def _unused(self, phrases: list[Phrase]) -> Iterator[str]:
        for phrase in phrases:
            is_covered = (
                phrase.kind == "attribute" and not phrase.mood and any(map(self.concern, phrase.options))
            )
            # Without a sum, "a budget PC" asks for something that is not met.
            is_idle = phrase.kind == "idle" and (phrase.word != "budget" or self.sums)
            if not is_idle and not phrase.is_used and not is_covered:
                yield from self.said([phrase]).split()


def _is_owned(attribute: Attribute, phrases: list[Phrase]) -> bool:
    return attribute.category is not None and all(p.mood == OWN and p.is_model for p in phrases)


def _joined(attribute: Attribute, one: Mask, other: Mask) -> Mask:
    if attribute.about_shopper and not attribute.quantity and one.sum() == other.sum() == 1:
        for first, second in ((one, other), (other, one)):
            if _covers(attribute.values[int(first.argmax())], attribute.values[int(second.argmax())]):
                return first
    return one & other


def _covers(one: Value, other: Value) -> bool:
    """Whether one answer demands all that the other does, and more: a PC for video will do for photos."""
    pairs = [(spec, other.properties.get(name)) for name, spec in one.properties.items()]
    differing = [(a, b) for a, b in pairs if a != b]
    return bool(differing) and all(
        isinstance(a, int | float) and isinstance(b, int | float) and not isinstance(a, bool) and a > b
        for a, b in differing
    )
