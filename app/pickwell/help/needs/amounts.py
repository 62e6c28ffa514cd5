"""Finds what each amount in a need is: money, a count, a measure, an answer's size or a part's spec."""

from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from pickwell.base import limits
from pickwell.base.arrays import Mask
from pickwell.catalog.evaluator import Floats
from pickwell.catalog.model import Product
from pickwell.help.needs.phrases import Phrase
from pickwell.help.needs.tokens import NOT, OVER, OWN, STOPS, UNDER, Amount, unit_named
from pickwell.help.needs.vocabulary import Measure, Scale, Vocabulary
from pickwell.help.needs.wishes import Wishes
from pickwell.tables.numbers import currency_marks, unit_key

TOLERANCE = 0.025
"""A 23.8 inch screen is a 24 inch one, and 2,048 GB are 2 TB."""
PLAUSIBLE_RATIO = 4
LEAST_BARE_BUDGET = 50
MONEY_CUES = {"budget", "around"}
COUNT_LINKS = {"x", "×", "of", "additional"}
TIMES = (["x"], ["×"], ["by"], ["*"])


class AmountReader:
    def __init__(self, product: Product, known: Vocabulary, phrases: list[Phrase], wishes: Wishes) -> None:
        self._product, self._known, self._phrases, self._wishes = product, known, phrases, wishes
        self._unnamed: list[tuple[Amount, str | None, Phrase]] = []

    def read(self) -> None:
        found = [
            (at, phrase.tokens[0].amount)
            for at, phrase in enumerate(self._phrases)
            if phrase.kind == "amount"
        ]
        for at, amount in found:
            if amount and not self._read_count(at, amount):
                self._read_amount(at, amount)
        # These take what the others have left.
        for unnamed in self._unnamed:
            self._measure_alone(*unnamed)

    def _read_count(self, at: int, amount: Amount) -> bool:
        """As in "2 monitors", or "two 27 inch monitors"."""
        after, later = self._beside(at, 1)
        while later and later.kind == "amount" and later.tokens[0].amount and later.tokens[0].amount.unit:
            _, later = self._beside(self._phrases.index(later), 1)
        if amount.unit or amount.currency or amount.number % 1 or not later or not {*after} <= COUNT_LINKS:
            return False
        for position in later.options:
            attribute = self._product.attributes[position]
            if attribute.quantity and 0 < amount.number <= attribute.most_of_one:
                later.counted = self._phrases[at]
                return True
        return False

    def _read_amount(self, at: int, amount: Amount) -> None:
        phrase, (before, earlier), (after, later) = (
            self._phrases[at],
            self._beside(at, -1),
            self._beside(at, 1),
        )
        is_joined = after in (["-"], ["–"], ["to"]) or (after == ["and"] and "between" in before)
        if is_joined and later and later.kind == "amount" and not amount.unit:
            # Of a range, the upper end counts.
            self._wishes.use(phrase)
            return
        is_dimension = after in TIMES or before in TIMES
        if after in TIMES and later and (following := later.tokens[0].amount):
            # In "120 x 150 cm", both are centimetres.
            amount = amount._replace(unit=amount.unit or following.unit)
        bound = next((word for word in (*before, *after[:1]) if word in (UNDER, OVER)), None)
        if bound and NOT in before:
            bound, phrase.mood = UNDER if bound == OVER else OVER, None
        phrase.bound = bound
        is_money = not amount.unit and bool(amount.currency or MONEY_CUES & {*before[:2], *after[:1]})
        if not is_money and (
            self._measure(phrase.measures, amount, bound, [phrase])
            or any(self._measure_subject(subject, amount, bound, phrase) for subject in self._subjects(at))
        ):
            return
        if phrase.mood == NOT and amount.unit and later and later.kind == "attribute" and not after:
            later.kind = "unknown"  # "No 27 inch monitor" does not ask for a monitor.
        # It may count what the next word names: "144 fps", "up to 3 screens", "my 12 year old".
        is_count = not amount.unit and amount.number < LEAST_BARE_BUDGET
        is_doubtful = bool(later and not after and (later.kind == "unknown" or is_count))
        if (
            is_count
            and not is_money
            and before[:1] == ["for"]
            and not is_doubtful
            and self._read_headcount(amount, phrase)
        ):
            return
        if amount.unit or is_dimension:
            if not (is_doubtful and amount.unit and amount.unit.dimension == "day"):
                self._unnamed.append((amount, bound, phrase))
        elif bound != OVER:
            ends_range = bool(earlier and earlier.kind == "amount" and {"-", "–", "to", "and"} & {*before})
            is_cued = bool(is_money or bound or ends_range or MONEY_CUES & {*before, *after})
            is_round = amount.number % (10 if "for" in before else 50) == 0 or amount.number % 100 >= 99
            is_likely = is_round and amount.number >= LEAST_BARE_BUDGET
            if amount.currency or is_cued + is_likely + (not is_doubtful) >= 2:
                self._read_money(amount, phrase, is_cued or "for" in before)

    def _read_headcount(self, amount: Amount, phrase: Phrase) -> bool:
        """ "A table for six", where the product asks the shopper for just one plain number."""
        attributes = self._product.attributes
        asked = [at for at, a in enumerate(attributes) if a.about_shopper and a.number and not a.number.unit]
        return len(asked) == 1 and self._set_number(asked[0], amount, [phrase])

    def _subjects(self, at: int) -> Iterator[Phrase]:
        """What an amount may be about: "32 GB of RAM", or else "RAM: 32 GB"."""
        (before, earlier), (after, later) = self._beside(at, -1), self._beside(at, 1)
        is_labelled = earlier and earlier.kind == "attribute" and not earlier.is_used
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
        product, said = self._product, self._wishes.said([phrase])
        units = int(amount.number * Decimal(10) ** product.decimals)
        if units <= limits.PRICE_MINOR_UNITS:
            note = None if is_certain else f"Read “{said}” as the budget."
            if amount.currency and unit_key(amount.currency) not in currency_marks(product.currency):
                note = f"Read “{said}” as {product.show_price(units)}, without converting it."
            self._wishes.sums.append((units, phrase, note))

    def _measure_subject(self, subject: Phrase, amount: Amount, bound: str | None, phrase: Phrase) -> bool:
        known, told = self._known, [phrase, subject] if subject.kind == "attribute" else [phrase]
        if subject.mood == OWN or subject.kind == "answer":
            return False
        for position in subject.options:
            if self._set_number(position, amount, told):
                return True
            category = self._product.attributes[position].category
            measures = [
                measure._replace(position=position)
                for measure in known.measures
                if measure.is_shown and self._product.attributes[measure.position].category == category
            ]
            for at in (position, *known.kin.get(position, ())):
                if scale := known.scales.get(at):
                    is_met = self._step(at, scale, amount, told)
                    if subject.kind == "parts" and not subject.mood and scale.bound == OVER:
                        alike = [m for m in measures if m.unit and m.unit.dimension == scale.unit.dimension]
                        is_met |= bool(alike) and self._keep_large_enough(subject, alike[0], amount, phrase)
                    if is_met:
                        return True
            if amount.unit and self._measure(measures, amount, bound, told):
                return True
        return False

    def _keep_large_enough(self, subject: Phrase, measure: Measure, amount: Amount, phrase: Phrase) -> bool:
        """ "A 2 TB SSD" is not met by a small SSD and a large hard disk."""
        if not (amount.unit and measure.unit and amount.unit.dimension == measure.unit.dimension):
            return False
        large = subject.options[measure.position] & (self._sizes(measure) >= amount.size * (1 - TOLERANCE))
        if not large.any():
            said = self._wishes.said
            self._wishes.notes.append(f"No single “{said([subject])}” has “{said([phrase])}”.")
            return False
        subject.options = {measure.position: large}
        self._wishes.use(phrase)
        return True

    def _measure_alone(self, amount: Amount, bound: str | None, phrase: Phrase) -> None:
        """An amount that says nothing of what it measures goes where that size is usual."""
        attributes = self._product.attributes
        numbers = [at for at, a in enumerate(attributes) if a.number and not self._wishes.concern(at)]
        for at in numbers:
            note = f"Read “{self._wishes.said([phrase])}” as {attributes[at].label.lower()}."
            if self._set_number(at, amount, [phrase], note):
                return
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
        if self._measure(measures, amount, bound, [phrase]) and phrase.is_used:
            label = attributes[measures[0].position].label.lower()
            self._wishes.notes.append(f"Read “{self._wishes.said([phrase])}” as a wish for the {label}.")

    def _set_number(self, position: int, amount: Amount, told: list[Phrase], note: str | None = None) -> bool:
        attribute = self._product.attributes[position]
        if (number := attribute.number) is None or told[0].mood == NOT:
            return False
        unit, size = unit_named(number.unit), amount.number
        if amount.unit:
            if unit is None or unit.dimension != amount.unit.dimension:
                return False
            size *= amount.unit.factor / unit.factor
        steps = (size - number.lowest) / number.step
        if not number.lowest <= size <= number.highest:
            span = f"{number.at(0):,} to {number.at(number.count - 1):,} {number.unit}".strip()
            self._wishes.notes.append(f"{attribute.label} goes from {span}.")
            return True
        nearest = number.at(min(round(steps), number.count - 1))
        label = f"{nearest:,} {number.unit}".strip()
        self._wishes.state(
            position, nearest, label, told, f"The nearest step is {label}." if steps % 1 else note
        )
        return True

    def _step(self, position: int, scale: Scale, amount: Amount, told: list[Phrase]) -> bool:
        """Selects the answer that meets the amount. A bare number is in the unit of the answers' labels."""
        if told[0].mood == NOT or (amount.unit and amount.unit.dimension != scale.unit.dimension):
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
        note = (
            f"The nearest choice that meets “{self._wishes.said(told)}” is {attribute.values[place].label}."
        )
        self._wishes.add(position, self._known.only(position, place), *told, note=None if exact else note)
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
        is_refused = told[0].mood == NOT
        if bound is None and not is_refused and not allowed.any():
            bound, note = (
                OVER,
                f"Nothing has exactly “{self._wishes.said(told)}”, so it is read as a minimum.",
            )
        if bound:
            allowed |= sizes > amount.size if bound == OVER else sizes < amount.size
        if is_refused:
            for phrase in told:
                phrase.mood = NOT
        if not self._wishes.add(measure.position, ~allowed if is_refused else allowed, *told, note=note):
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
