"""Reads a need from start to end."""

from collections.abc import Collection

import numpy as np

from pickwell.base import limits
from pickwell.base.arrays import Mask
from pickwell.base.errors import InvalidInputError
from pickwell.catalog.model import NONE_ID, Attribute, Product
from pickwell.help.library import Library
from pickwell.help.needs.amounts import AmountReader
from pickwell.help.needs.phrases import Phrase, PhraseReader
from pickwell.help.needs.tokens import ANY, NOT, OWN, WHOLLY_AFTER, WHOLLY_BEFORE
from pickwell.help.needs.vocabulary import Vocabulary
from pickwell.help.needs.wishes import Check, SelectionsReply, Wishes

NO_IDS = (NONE_ID, "no", "false")
YES_IDS = ("yes", "true")
LEAST_MAKERS_SHARE = 0.1
"""Of a category's parts. In fewer, a maker's name is rather a feature's: a monitor with "AMD FreeSync"."""


def read_needs(library: Library, product: Product, text: str, check: Check) -> SelectionsReply:
    """`product` is the library's, but with today's stock."""
    if not isinstance(text, str) or len(text) > limits.QUERY_CHARACTERS:
        raise InvalidInputError(
            f"Write a need in at most {limits.QUERY_CHARACTERS} characters.", field="text"
        )
    reader, wishes = PhraseReader(library, text), Wishes(product, text, library.vocabulary.signs)
    phrases = reader.phrases()
    wishes.notes += [f"Read “{typed}” as “{mended}”." for typed, mended in reader.mended.items()]
    AmountReader(product, library.vocabulary, phrases, wishes).read()
    _read_quotes(product, phrases, wishes)
    # What is wanted comes first, so that "no video editing, but photos" keeps the photos.
    for phrase in sorted(phrases, key=lambda phrase: phrase.mood == NOT):
        for position, allowed in list(phrase.options.items())[:1]:
            if phrase.mood == ANY:
                wishes.use(phrase)
            elif phrase.kind in ("answer", "parts"):
                for at, mask in _places(product, position, allowed, phrase, wishes):
                    _read_values(product.attributes[at], at, mask, phrase, wishes)
            elif phrase.kind == "attribute" and not phrase.is_used:
                _read_name(product.attributes[position], position, phrase, wishes)
    _read_makers(product, library.vocabulary, phrases, wishes)
    return wishes.reply(phrases, check)


def _read_makers(product: Product, known: Vocabulary, phrases: list[Phrase], wishes: Wishes) -> None:
    """ "All AMD" and "no AMD" hold for each kind of part that nothing else is said of, and "AMD" for one."""
    said = ["", *(phrase.word for phrase in phrases), ""]
    for before, phrase, after in zip(said, phrases, said[2:], strict=False):
        if phrase.kind != "parts" or len(phrase.tokens) > 1 or phrase.is_model or not phrase.is_used:
            continue
        if phrase.mood in (OWN, ANY) or (phrase.mood != NOT and "or" in (before, after)):
            continue
        others = {
            at: mask
            for at, mask in known.bearing(phrase.word).items()
            if product.attributes[at].category
            and mask.mean() >= LEAST_MAKERS_SHARE
            and not wishes.concern(at)
        }
        phrase.is_everywhere = phrase.mood == NOT or before in WHOLLY_BEFORE or after in WHOLLY_AFTER
        for at, mask in others.items():
            attribute, name = product.attributes[at], wishes.said([phrase])
            if phrase.mood == NOT:
                for place, refused in _places(product, at, mask, phrase, wishes):
                    wishes.add(place, ~refused, phrase)
            elif not phrase.is_everywhere:
                meant = product.attributes[next(iter(phrase.options))].label.lower()
                wishes.notes.append(f"Read “{name}” as the {meant}. Write “all {name}” to mean every part.")
            elif not attribute.quantity or attribute.quantity.least:
                wishes.add(at, mask | _having(attribute, NO_IDS), phrase)


def _read_quotes(product: Product, phrases: list[Phrase], wishes: Wishes) -> None:
    """Each goes to the text that was last named, or else to the first that is still open."""
    texts = [at for at, attribute in enumerate(product.attributes) if attribute.kind == "text"]
    for phrase in phrases:
        texts.sort(key=lambda at: at not in phrase.options)
        if (quote := phrase.tokens[0].quote) and texts:
            attribute = product.attributes[texts[0]]
            if len(quote) <= (attribute.max_length or 0):
                wishes.state(texts.pop(0), quote, quote, [phrase])
            else:
                wishes.notes.append(f"{attribute.label} takes at most {attribute.max_length} characters.")


def _places(
    product: Product, position: int, allowed: Mask, phrase: Phrase, wishes: Wishes
) -> list[tuple[int, Mask]]:
    """ "No HDD" holds for every drive, and in "an SSD and an HDD" the second goes to the second drive."""
    attribute, places = product.attributes[position], [(position, allowed)]
    is_further = not phrase.mood and not attribute.quantity and wishes.rule_out(position, allowed)
    if attribute.category is None or not (is_further or phrase.mood == NOT):
        return places
    ids = {attribute.values[place].id for place in np.flatnonzero(allowed).tolist()}
    for at, other in enumerate(product.attributes):
        if at > position and other.category == attribute.category:
            mask = np.array([value.id in ids for value in other.values])
            if phrase.mood == NOT:
                places.append((at, mask))
            elif not wishes.concern(at):
                wishes.notes.append(f"Read “{wishes.said([phrase])}” as the {other.label.lower()}.")
                return [(at, mask)]
    return places


def _read_values(attribute: Attribute, position: int, allowed: Mask, phrase: Phrase, wishes: Wishes) -> None:
    if phrase.mood == NOT:
        nothing = _having(attribute, NO_IDS)
        is_all = phrase.kind == "answer" and nothing.any() and not wishes.concern(position)
        wishes.add(position, nothing if is_all else ~allowed, phrase)
    elif phrase.mood != OWN or phrase.is_model or attribute.category is None:
        wishes.add(position, allowed, phrase)


def _read_name(attribute: Attribute, position: int, phrase: Phrase, wishes: Wishes) -> None:
    """An attribute's bare name asks for one, where it could be left out."""
    nothing, quantity = _having(attribute, NO_IDS), attribute.quantity
    may_be_empty = (quantity and not quantity.least) or (attribute.number and attribute.may_be_left_out)
    if not phrase.mood:
        is_optional = attribute.values and attribute.values[0].id == NONE_ID
        is_countable = attribute.most_of_one > 1 and (may_be_empty or phrase.counted)
        if is_optional or is_countable or _having(attribute, YES_IDS).any():
            wishes.add(position, ~nothing, phrase)
    elif may_be_empty:
        wishes.state(position, NONE_ID, "None", [phrase])
    else:
        is_indifferent = phrase.mood == NOT and not nothing.any()
        wishes.add(position, _having(attribute, ["any"]) if is_indifferent else nothing, phrase)


def _having(attribute: Attribute, ids: Collection[str]) -> Mask:
    mask = np.zeros(len(attribute.values), np.bool_)
    # Among parts, only the first can be "none".
    for place, value in enumerate(attribute.values[: 1 if attribute.category else None]):
        mask[place] = value.id.casefold() in ids
    return mask
