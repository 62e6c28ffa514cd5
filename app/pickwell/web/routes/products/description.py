"""A product as its page first loads it: the attributes, with the values of the shorter lists."""

from pickwell.catalog.images import pictured
from pickwell.catalog.model import Attribute, as_number
from pickwell.catalog.properties import public_properties
from pickwell.help.needs.tokens import conversions
from pickwell.shop.pictures import addresses
from pickwell.shop.products.live import LiveProduct

LEGEND = {"selected": "yellow", "default": "blue", "valid": "green", "incompatible": "orange"}
COMPUTED_GROUP = "Computed"
INLINE_VALUES = 200
INLINE_VALUES_IN_ALL = 5_000
SHORT_LIST = 8
"""Lists this short always come whole: the page shows them as tiles."""


def describe(live: LiveProduct) -> dict[str, object]:
    offer = live.product
    sizes = [len(attribute.values) for attribute in offer.attributes]
    is_small = sum(size for size in sizes if size <= INLINE_VALUES) <= INLINE_VALUES_IN_ALL
    longest = INLINE_VALUES if is_small else SHORT_LIST
    has_fastest = live.configurator.goodness.can_judge_speed
    computed = [
        {"id": c.id, "label": c.label, "unit": c.unit, "limit": c.limit, "help": c.help}
        for c in offer.computed
    ]
    fixed = [
        {"id": c.id, "label": c.label, "group": COMPUTED_GROUP, "settable": False, "help": c.help}
        for c in offer.computed
    ]
    return {
        "id": live.name,
        "version": live.version,
        "label": offer.label,
        "description": offer.description,
        "currency": offer.currency,
        "decimals": offer.decimals,
        "vat_percent": float(offer.vat_percent),
        "price_note": offer.price_note,
        "credit": offer.credit,
        "groups": offer.groups,
        "performance": offer.performance if has_fastest else None,
        "goals": ["cheapest", "popular", *["fastest"] * has_fastest],
        "has_cart": offer.cart_link is not None,
        "has_pictures": any(pictured(offer)),
        "left_out": sorted(live.gaps.left_out | live.gaps.figures),
        "legend": LEGEND,
        "attributes": [*(_attribute(live, position, longest) for position in range(len(sizes))), *fixed],
        "computed": computed,
        "charges": {charge.id: charge.label for charge in offer.charges},
    }


def _attribute(live: LiveProduct, position: int, longest: int) -> dict[str, object]:
    attribute = live.product.attributes[position]
    values = (describe_value(live, position, place) for place in range(len(attribute.values)))
    return {
        "id": attribute.id,
        "label": attribute.label,
        "group": attribute.group,
        "settable": True,
        "description": attribute.description,
        "help": attribute.help,
        "category": attribute.category,
        "about_shopper": attribute.about_shopper,
        "kind": attribute.kind,
        **{name: setting for name, setting in _settings(attribute).items() if setting is not None},
        "specs": attribute.specs,
        "value_count": len(attribute.values),
        "values": list(values) if len(attribute.values) <= longest else None,
    }


def _settings(attribute: Attribute) -> dict[str, object]:
    settings: dict[str, object] = {"show_if": attribute.show_if, "default": attribute.default}
    if quantity := attribute.quantity:
        settings |= {"min": quantity.least, "max": attribute.most_units, "max_each": attribute.most_of_one}
    elif number := attribute.number:
        settings |= {"min": number.at(0), "max": number.at(number.count - 1), "step": as_number(number.step)}
        settings |= {
            "unit": number.unit,
            "conversions": conversions(number.unit),
            "optional": attribute.optional,
        }
    elif attribute.max_length is not None:
        settings |= {"max_length": attribute.max_length, "optional": attribute.optional}
    elif attribute.show_if is not None:
        settings["optional"] = attribute.optional
    return settings


def describe_value(live: LiveProduct, position: int, place: int) -> dict[str, object]:
    attribute = live.product.attributes[position]
    value = attribute.values[place]
    return {
        "id": value.id,
        "label": value.label,
        "price": value.price,
        "properties": public_properties(value, live.public[attribute.category]),
        "in_stock": value.in_stock,
        "lead_days": value.lead_days,
        **addresses(value.image),
    }
