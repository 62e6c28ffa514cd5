"""Values that product.toml lists itself: the answers to a requirement."""

import re
from decimal import Decimal
from typing import Any

from pickwell.base import limits
from pickwell.catalog.formats.definition import Key, Origin
from pickwell.catalog.images import read_image
from pickwell.catalog.model import Property, Value, as_number
from pickwell.catalog.properties import Kind, kind_of
from pickwell.catalog.terms import KIND_NAMES
from pickwell.catalog.wording import quoted
from pickwell.tables.column import LARGEST

UNKNOWN_PRICE = "unknown"
GROUPED = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
COUNTS = ("stock", "lead_days")
SETTINGS = ("label", "price", "shop_id", "image", *COUNTS)


def read_answers(entries: list[Any], decimals: int, key: Key, origin: Origin) -> list[Value]:
    answers: dict[str, Value] = {}
    kinds: dict[str, Kind] = {}
    for position, entry in enumerate(entries):
        try:
            answer = _answer(dict(entry) if isinstance(entry, dict) else {"id": entry}, decimals)
            if answer.id in answers:
                raise ValueError(f"the id {quoted(answer.id)} is listed twice.")
            for name, spec in answer.properties.items():
                if name not in kinds:
                    _refuse_misspelt(name, entry, origin)
                if kinds.setdefault(name, kind_of(spec)) != kind_of(spec):
                    here, above = KIND_NAMES[kind_of(spec)], KIND_NAMES[kinds[name]]
                    raise ValueError(f"{quoted(name)} is {here} here, but {above} in an earlier value.")
        except ValueError as error:
            raise origin.error([*key, position] if isinstance(entry, dict) else key, str(error)) from error
        answers[answer.id] = answer
    return list(answers.values())


def _refuse_misspelt(name: str, entry: dict[str, Any], origin: Origin) -> None:
    """Any other key is a spec, so `prise = 90` would make the value free."""
    from rapidfuzz.distance import OSA

    for setting in (s for s in SETTINGS if s not in entry and OSA.distance(name.lower(), s) <= 1):
        if origin.text and not re.search(
            rf"""\.{re.escape(name)}\b|["']{re.escape(name)}["'](?! *=)""", origin.text
        ):
            raise ValueError(f"nothing shows or reads the spec {quoted(name)}. Did you mean {setting!r}?")


def _answer(entry: dict[str, Any], decimals: int) -> Value:
    if "id" not in entry:
        raise ValueError("a value has no id.")
    id_ = _text(entry.pop("id"), "id")
    if not id_.strip() or len(id_) > limits.ID_CHARACTERS:
        raise ValueError(f"an id has 1 to {limits.ID_CHARACTERS} characters.")
    label = _text(entry.pop("label", id_), "label")
    price = read_price(entry.pop("price", 0), decimals)
    stock, lead_days = (_count(entry.pop(name), name) if name in entry else None for name in COUNTS)
    shop_id = _text(entry.pop("shop_id"), "shop_id") if "shop_id" in entry else None
    image = read_image(_text(entry.pop("image", ""), "image"))
    properties = {name: _property(spec, name) for name, spec in entry.items()}
    return Value(id_, label, price, properties, stock, lead_days, shop_id, image)


def is_number(spec: object) -> bool:
    if isinstance(spec, Decimal):
        return spec.is_finite() and spec.copy_abs() < LARGEST
    return type(spec) is int and abs(spec) < LARGEST


def _text(spec: object, name: str) -> str:
    if not isinstance(spec, str) and not is_number(spec):
        raise ValueError(f"{quoted(name)} must be a text in quotes.")
    if "\0" in (text := str(spec)):
        raise ValueError(f"{quoted(name)} holds a NUL character.")
    if len(text) > limits.COMMENT_CHARACTERS:
        raise ValueError(f"{quoted(name)} has more than {limits.COMMENT_CHARACTERS:,} characters.")
    return text


def _count(spec: Any, name: str) -> int:
    refuse_thousands(spec)
    if not is_number(spec) or spec < 0 or spec % 1:
        raise ValueError(f"{name!r} must be a whole number, 0 or more.")
    return int(spec)


def read_price(spec: Any, decimals: int) -> int | None:
    if spec == UNKNOWN_PRICE:
        return None
    refuse_grouped(spec, decimals)
    if (
        not is_number(spec)
        or not 0 <= (minor := spec * 10**decimals) <= limits.PRICE_MINOR_UNITS
        or minor % 1
    ):
        raise ValueError(
            f'a price is a number from 0 with at most {decimals} decimals, or "{UNKNOWN_PRICE}".'
        )
    return int(minor)


def refuse_grouped(price: object, decimals: int) -> None:
    """In much of the world, 31.000 is thirty-one thousand."""
    if isinstance(price, Decimal) and decimals < 3 and GROUPED.fullmatch(written := str(price)):
        readings = f"{written.replace('.', '')} or {price:.{decimals}f}"
        raise ValueError(f"a price is a number with at most {decimals} decimals. Write {readings}.")


def refuse_thousands(number: object) -> None:
    """Where whole numbers are expected, 1.500 is hardly one and a half."""
    if isinstance(number, Decimal) and GROUPED.fullmatch(written := str(number)) and written.endswith("0"):
        raise ValueError(
            f"{written} has two readings. Write {written.replace('.', '')} or {as_number(number)}."
        )


def _property(spec: Any, name: str) -> Property:
    if isinstance(spec, list):
        return tuple(_text(item, name) for item in spec)
    if isinstance(spec, bool | str):
        return spec if isinstance(spec, bool) else _text(spec, name)
    if not is_number(spec):
        raise ValueError(f"{quoted(name)} must be a number, a text, true, false or a list.")
    return as_number(spec)
