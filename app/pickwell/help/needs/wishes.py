"""From the phrases of a need to selections and a budget, with an account of every word."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from math import inf
from typing import Annotated

import numpy as np
from pydantic import Field

from pickwell.base import limits
from pickwell.base.arrays import Mask
from pickwell.base.errors import InvalidInputError
from pickwell.base.results import Result
from pickwell.catalog.evaluator import Floats
from pickwell.catalog.model import NONE_ID, Attribute, Product, Value
from pickwell.configurator.replies import CheckReply
from pickwell.help.library import Library
from pickwell.help.needs.phrases import Phrase, PhraseReader
from pickwell.help.needs.tokens import NOT, OVER, OWN, STOPS, UNDER, Amount, Token
from pickwell.help.needs.vocabulary import Measure, Scale
from pickwell.tables.numbers import currency_marks, unit_key

FEW_PARTS = 3
"""Of so few that match, one is selected. More are left open, as `among`."""
TOLERANCE = 0.025
"""A 23.8 inch screen is a 24 inch one, and 2,048 GB are 2 TB."""
PLAUSIBLE_RATIO = 4
LEAST_BARE_BUDGET = 50
MONEY_CUES = {"budget", "around"}
NO_IDS = (NONE_ID, "no", "false")
YES_IDS = ("yes", "true")

Check = Callable[..., CheckReply]
"""The engine's `check`."""


class Understood(Result):
    attribute: Annotated[str | None, Field(description="`null` for the budget.")]
    label: str
    words: Annotated[str, Field(description="The part of the text that says so.")]


class SelectionsReply(Result):
    selections: dict[str, str]
    budget: int | None
    unused: Annotated[list[str], Field(description="The words that it made nothing of.")]
    among: Annotated[dict[str, list[str]], Field(description="Where the words leave several values open.")]
    understood: list[Understood]
    notes: Annotated[list[str], Field(description="Each reading that the words did not settle.")]


@dataclass(slots=True)
class Wish:
    allowed: Mask
    phrases: list[Phrase] = field(default_factory=list)


def read_needs(library: Library, product: Product, text: str, check: Check) -> SelectionsReply:
    """`product` is the library's, but with today's stock."""
    if not isinstance(text, str) or len(text) > limits.QUERY_CHARACTERS:
        raise InvalidInputError(
            f"Write a need in at most {limits.QUERY_CHARACTERS} characters.", field="text"
        )
    return _Reading(library, product, text).reply(check)


class _Reading:
    def __init__(self, library: Library, product: Product, text: str) -> None:
        self._product, self._known, self._text = product, library.vocabulary, text
        reader = PhraseReader(library, text)
        self._phrases = reader.phrases()
        self._notes = [f"Read “{typed}” as “{mended}”." for typed, mended in reader.mended.items()]
        self._wishes: dict[int, Wish] = {}
        self._sums: list[tuple[int, Phrase, str | None]] = []
        self._used: set[int] = set()
        """The `id` of each phrase that has been given a meaning."""
        for at, phrase in enumerate(self._phrases):
            if phrase.kind == "amount" and (amount := phrase.tokens[0].amount):
                self._read_amount(at, amount)
        # What is wanted comes first, so that "no video editing, but photos" keeps the photos.
        for phrase in sorted(self._phrases, key=lambda phrase: phrase.mood == NOT):
            if phrase.kind in ("answer", "parts") or (
                phrase.kind == "attribute" and id(phrase) not in self._used
            ):
                self._read_mention(phrase)

    def reply(self, check: Check) -> SelectionsReply:
        selections: dict[str, str] = {}
        among, labels = {}, {}
        for position, wish in sorted(self._wishes.items(), key=lambda item: item[1].allowed.sum() > 1):
            attribute = self._product.attributes[position]
            values = [attribute.values[place] for place in np.flatnonzero(wish.allowed).tolist()]
            is_wanted = attribute.category is not None and all(p.mood != NOT for p in wish.phrases)
            if (
                len(values) > 1
                and is_wanted
                and (len(values) <= FEW_PARTS or any(p.is_model for p in wish.phrases))
            ):
                checked = check(selections, attributes=[attribute.id]).attributes[attribute.id]
                values = [self._pick(values, set(checked.valid or ()), wish)]
            if len(values) == 1:
                selections[attribute.id], labels[position] = values[0].id, values[0].label
            else:
                among[attribute.id] = [value.id for value in values]
                refusal = "not " * any(phrase.mood == NOT for phrase in wish.phrases)
                labels[position] = f"{refusal}{self._said(wish.phrases)} ({len(values):,} to choose from)"
        understood = [
            Understood(
                attribute=attribute.id,
                label=f"{attribute.label}: {labels[at]}",
                words=self._said(wish.phrases),
            )
            for at, wish in sorted(self._wishes.items())
            for attribute in [self._product.attributes[at]]
        ]
        budget = None
        if self._sums:
            budget, phrase, note = max(self._sums, key=lambda found: (found[2] is None, found[0]))
            self._use(phrase, note)
            label = f"Budget: {self._product.show_price(budget)}"
            understood.append(Understood(attribute=None, label=label, words=self._said([phrase])))
        return SelectionsReply(
            selections=selections,
            budget=budget,
            unused=list(dict.fromkeys(self._unused())),
            among=among,
            understood=understood,
            notes=self._notes,
        )

    def _unused(self) -> Iterator[str]:
        for phrase in self._phrases:
            is_covered = (
                phrase.kind == "attribute" and not phrase.mood and phrase.options.keys() & self._wishes
            )
            if phrase.kind != "idle" and id(phrase) not in self._used and not is_covered:
                yield from self._said([phrase]).split()

    def _pick(self, values: list[Value], valid: Collection[str], wish: Wish) -> Value:
        def order(value: Value) -> tuple[bool, float, int]:
            return value.id not in valid, inf if value.price is None else value.price, len(value.label)

        best = min(values, key=order)
        which = "the cheapest that fits" if best.id in valid and best.price is not None else "one of them"
        self._notes.append(
            f"{len(values):,} parts match “{self._said(wish.phrases)}”. {best.label} is {which}."
        )
        return best

    def _read_mention(self, phrase: Phrase) -> None:
        position, allowed = next(iter(phrase.options.items()))
        attribute = self._product.attributes[position]
        nothing = _having(attribute, NO_IDS)
        if phrase.kind == "attribute":
            if phrase.mood and nothing.any():
                self._wish(position, nothing, phrase)
            elif phrase.mood == NOT and (free := _having(attribute, ["any"])).any():
                self._wish(position, free, phrase)
            elif not phrase.mood and (attribute.values[0].id == NONE_ID or _having(attribute, YES_IDS).any()):
                self._wish(position, ~nothing, phrase)
        elif phrase.mood == NOT:
            is_refusal = phrase.kind == "answer" and nothing.any() and position not in self._wishes
            self._wish(position, nothing if is_refusal else ~allowed, phrase)
        elif phrase.mood != OWN or attribute.category is None:
            self._wish(position, allowed, phrase)

    def _wish(self, position: int, allowed: Mask, *phrases: Phrase, note: str | None = None) -> bool:
        """Joins the attribute's other wishes, unless it contradicts them."""
        attribute = self._product.attributes[position]
        earlier = self._wishes.get(position, Wish(np.ones_like(allowed)))
        both = earlier.allowed & allowed
        if not both.any() and attribute.about_shopper and earlier.allowed.sum() == allowed.sum() == 1:
            one, other = (attribute.values[int(mask.argmax())] for mask in (earlier.allowed, allowed))
            both = allowed if _covers(other, one) else earlier.allowed if _covers(one, other) else both
        if not both.any():
            if earlier.phrases:
                said, first = self._said(list(phrases)), self._said(earlier.phrases)
                self._notes.append(f"{attribute.label} cannot be both “{first}” and “{said}”.")
            return False
        self._wishes[position] = Wish(both, [*earlier.phrases, *phrases])
        self._used.update(map(id, phrases))
        self._use(phrases[0], note)
        return True

    def _use(self, phrase: Phrase, note: str | None = None) -> None:
        self._used.add(id(phrase))
        if note:
            self._notes.append(note)

    def _said(self, phrases: list[Phrase]) -> str:
        runs: list[list[Token]] = []
        for phrase in sorted(phrases, key=lambda phrase: phrase.tokens[0].start):
            is_next = runs and not self._text[runs[-1][-1].end : phrase.tokens[0].start].strip()
            runs += [[*runs.pop(), *phrase.tokens] if is_next else phrase.tokens]
        return ", ".join(self._text[run[0].start : run[-1].end] for run in runs)

    def _read_amount(self, at: int, amount: Amount) -> None:
        phrase, (before, earlier), (after, later) = (
            self._phrases[at],
            self._beside(at, -1),
            self._beside(at, 1),
        )
        is_joined = after in (["-"], ["–"], ["to"]) or (after == ["and"] and "between" in before)
        if is_joined and later and later.kind == "amount" and not amount.unit:
            # Of a range, the upper end counts.
            self._use(phrase)
            return
        bound = next((word for word in (*before, *after[:1]) if word in (UNDER, OVER)), None)
        if bound and NOT in before:
            bound = UNDER if bound == OVER else OVER
        is_money = not amount.unit and bool(amount.currency or MONEY_CUES & {*before[:2], *after[:1]})
        if not is_money and (
            self._measure(phrase.measures, amount, bound, [phrase])
            or any(self._measure_subject(subject, amount, bound, phrase) for subject in self._subjects(at))
        ):
            return
        # It may count what the next word names: "144 fps", or "my 12 year old".
        is_doubtful = bool(later and not after and later.kind == "unknown")
        if amount.unit:
            if not (is_doubtful and amount.unit.dimension == "day"):
                self._measure_alone(amount, bound, phrase)
        elif bound != OVER:
            ends_range = bool(earlier and earlier.kind == "amount" and {"-", "–", "to", "and"} & {*before})
            is_cued = bool(is_money or bound or ends_range or MONEY_CUES & {*before, *after})
            is_round = amount.number % (10 if "for" in before else 50) == 0 or amount.number % 100 >= 99
            is_likely = is_round and amount.number >= LEAST_BARE_BUDGET
            if amount.currency or is_cued + is_likely + (not is_doubtful) >= 2:
                self._read_money(amount, phrase, is_cued or "for" in before)

    def _subjects(self, at: int) -> Iterator[Phrase]:
        """What an amount may be about: "32 GB of RAM", or else "RAM: 32 GB"."""
        (before, earlier), (after, later) = self._beside(at, -1), self._beside(at, 1)
        is_labelled = earlier and earlier.kind == "attribute" and id(earlier) not in self._used
        # In "RAM 64 GB storage 4 TB", each name goes with the amount after it.
        is_list = is_labelled and any(phrase.kind == "amount" for phrase in self._phrases[at + 2 : at + 3])
        if later and after in ([], ["of"], ["in"]) and not is_list:
            yield later
        if earlier and not earlier.is_model and not {"for", "and"} & {*before}:
            yield earlier

    def _beside(self, at: int, step: int) -> tuple[list[str], Phrase | None]:
        """The idle words on one side of a phrase, nearest first, and the next phrase of the same clause."""
        idle: list[str] = []
        for phrase in self._phrases[at + 1 :] if step > 0 else reversed(self._phrases[:at]):
            if phrase.kind != "idle":
                return idle, phrase
            if phrase.word in STOPS and phrase.word != "with":
                break
            idle.append(phrase.word)
        return idle, None

    def _read_money(self, amount: Amount, phrase: Phrase, is_certain: bool) -> None:
        product, said = self._product, self._said([phrase])
        units = int(amount.number * Decimal(10) ** product.decimals)
        if units <= limits.PRICE_MINOR_UNITS:
            note = None if is_certain else f"Read “{said}” as the budget."
            if amount.currency and unit_key(amount.currency) not in currency_marks(product.currency):
                note = f"Read “{said}” as {product.show_price(units)}, without converting it."
            self._sums.append((units, phrase, note))

    def _measure_subject(self, subject: Phrase, amount: Amount, bound: str | None, phrase: Phrase) -> bool:
        known, told = self._known, [phrase, subject] if subject.kind == "attribute" else [phrase]
        if subject.mood == OWN or subject.kind == "answer":
            return False
        for position in subject.options:
            for at in (position, *known.kin.get(position, ())):
                if (scale := known.scales.get(at)) and self._step(at, scale, amount, told):
                    return True
            category = self._product.attributes[position].category
            measures = [
                measure._replace(position=position)
                for measure in known.measures
                if measure.is_shown and self._product.attributes[measure.position].category == category
            ]
            if amount.unit and self._measure(measures, amount, bound, told):
                return True
        return False

    def _measure_alone(self, amount: Amount, bound: str | None, phrase: Phrase) -> None:
        """An amount that says nothing of what it measures goes where that size is usual."""
        fits = {
            at: max(min(low for low, _ in scale.steps.values()) / amount.size, amount.size / most, 1)
            for at, scale in self._known.scales.items()
            if amount.unit and amount.size and scale.unit.dimension == amount.unit.dimension
            if (most := max(high for _, high in scale.steps.values()))
        }
        for at in sorted(fits, key=fits.__getitem__)[:1]:
            if fits[at] <= PLAUSIBLE_RATIO and self._step(at, self._known.scales[at], amount, [phrase]):
                return
        measures = [
            m
            for m in self._known.measures
            if m.is_shown and m.unit == amount.unit and self._equal(m, amount).any()
        ]
        self._measure(measures, amount, bound, [phrase])

    def _step(self, position: int, scale: Scale, amount: Amount, told: list[Phrase]) -> bool:
        """Selects the answer that meets the amount. A bare number is in the unit of the answers' labels."""
        if amount.unit and amount.unit.dimension != scale.unit.dimension:
            return False
        size = (amount if amount.unit else amount._replace(unit=scale.unit)).size
        low, high = size * (1 - TOLERANCE), size * (1 + TOLERANCE)
        steps = sorted(scale.steps.items(), key=lambda step: step[1], reverse=scale.bound != OVER)
        exact = [
            place for place, (least, most) in steps if least <= size <= most or low <= least == most <= high
        ]
        meeting = [
            place
            for place, (least, most) in steps
            if (scale.bound == OVER and least > size)
            or (scale.bound == UNDER and most < size <= PLAUSIBLE_RATIO * most)
        ]
        if not exact and not (meeting and amount.unit):
            return False
        attribute, place = self._product.attributes[position], (exact or meeting)[0]
        note = f"The nearest choice that meets “{self._said(told)}” is {attribute.values[place].label}."
        self._wish(position, self._known.only(position, place), *told, note=None if exact else note)
        return True

    def _measure(
        self, measures: list[Measure], amount: Amount, bound: str | None, told: list[Phrase]
    ) -> bool:
        dimension = amount.unit and amount.unit.dimension
        alike = [m for m in measures if (m.unit and m.unit.dimension) == dimension]
        if not alike or len({measure.position for measure in alike}) > 1:
            return False
        measure = min(alike, key=lambda measure: not self._equal(measure, amount).any())
        allowed, sizes, note = self._equal(measure, amount), self._sizes(measure), None
        if bound is None and not allowed.any():
            bound, note = OVER, f"Nothing has exactly “{self._said(told)}”, so it is read as a minimum."
        if bound:
            allowed |= sizes > amount.size if bound == OVER else sizes < amount.size
        if not self._wish(measure.position, allowed, *told, note=note):
            # The name alone would ask for any such part.
            for phrase in told:
                phrase.kind = "unknown"
        return True

    def _sizes(self, measure: Measure) -> Floats:
        return self._known.column(measure.position, measure.property) * float(
            measure.unit.factor if measure.unit else 1
        )

    def _equal(self, measure: Measure, amount: Amount) -> Mask:
        return np.asarray(abs(self._sizes(measure) - amount.size) <= TOLERANCE * amount.size)


def _having(attribute: Attribute, ids: Collection[str]) -> Mask:
    mask = np.zeros(len(attribute.values), np.bool_)
    # Among parts, only the first can be "none".
    for place, value in enumerate(attribute.values[: 1 if attribute.category else None]):
        mask[place] = value.id.casefold() in ids
    return mask


def _covers(one: Value, other: Value) -> bool:
    """Whether one answer demands all that the other does, and more: a PC for video will do for photos."""
    pairs = [(spec, other.properties.get(name)) for name, spec in one.properties.items()]
    differing = [(a, b) for a, b in pairs if a != b]
    return bool(differing) and all(
        isinstance(a, int | float) and isinstance(b, int | float) and not isinstance(a, bool) and a > b
        for a, b in differing
    )
