"""What a product offers."""

from typing import Annotated

from fastapi import APIRouter, Body, Path, Query, Request, Response

from pickwell import limits
from pickwell.catalog.model import Attribute, Value
from pickwell.catalog.service import DEFAULT_PRODUCT, Products
from pickwell.configurator.options import list_options
from pickwell.web.replies import JsonReply
from pickwell.web.routes.products.schemas import (
    OptionPage,
    OptionsRequest,
    ProductList,
    ProductReply,
    Search,
    ValuePage,
    ValueReply,
)
from pickwell.web.searching import run_search
from pickwell.web.services import service

LEGEND = {"selected": "yellow", "default": "blue", "valid": "green", "incompatible": "orange"}
INLINE_VALUES = 200
COMPUTED_GROUP = "Computed"

ProductName = Annotated[str, Path(examples=[DEFAULT_PRODUCT])]
AttributeId = Annotated[str, Path(examples=["memory"])]
ValueIds = Annotated[
    dict[str, Annotated[list[str], Body(max_length=limits.PAGE_SIZE)]],
    Body(examples=[{"cpu": ["ryzen-5-7600"]}]),
]

router = APIRouter(prefix="/products", tags=["Products"])


@router.get("", response_model=ProductList, summary="All products")
async def list_products(request: Request) -> Response:
    products = service(request, Products)
    listed = [(name, products.get(name).product) for name in products.names()]
    return JsonReply(
        {"products": [{"id": name, "label": p.label, "description": p.description} for name, p in listed]}
    )


@router.get("/{product}", response_model=ProductReply, summary="A product's attributes and colours")
async def describe_product(request: Request, product: ProductName) -> Response:
    live = service(request, Products).get(product)
    offer = live.product
    computed = [
        {"id": c.id, "label": c.label, "unit": c.unit, "limit": c.limit, "help": c.help}
        for c in offer.computed
    ]
    fixed = [
        {"id": c.id, "label": c.label, "group": COMPUTED_GROUP, "settable": False, "help": c.help}
        for c in offer.computed
    ]
    return JsonReply(
        {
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
            "performance": offer.performance,
            "has_cart": offer.cart_link is not None,
            "legend": LEGEND,
            "attributes": [*map(_attribute, offer.attributes), *fixed],
            "computed": computed,
        }
    )


@router.get(
    "/{product}/attributes/{attribute}", response_model=ValuePage, summary="Search an attribute's values"
)
async def list_values(
    request: Request, product: ProductName, attribute: AttributeId, search: Annotated[Search, Query()]
) -> Response:
    live = service(request, Products).get(product)
    position = live.index.attribute(attribute)
    shelf, values = live.shelves[position], live.product.attributes[position].values
    found = shelf.find(search.q, search.filter, search.sort)
    shown = [_value(values[value]) for value in found[search.offset :][: search.limit].tolist()]
    return JsonReply({"total": len(found), "values": shown, "facets": shelf.facets})


@router.post(
    "/{product}/attributes/{attribute}/options",
    response_model=OptionPage,
    summary="Search an attribute's values, those that fit the selections first",
)
async def list_fitting_values(
    request: Request, product: ProductName, attribute: AttributeId, body: OptionsRequest
) -> Response:
    live = service(request, Products).get(product)
    position, choices = live.index.attribute(attribute), live.index.encode(body.selections)
    shelf, values = live.shelves[position], live.product.attributes[position].values
    found = shelf.find(body.q, body.filter, body.sort)
    page = slice(body.offset, body.offset + body.limit)
    total, options = await run_search(
        request,
        lambda deadline: list_options(
            live.configurator, choices, position, found, page, body.budget, body.fitting_only, deadline
        ),
    )
    shown = [_value(values[value]) | vars(option) for value, option in options.items()]
    return JsonReply({"total": total, "values": shown, "facets": shelf.facets})


@router.post("/{product}/values", response_model=dict[str, list[ValueReply]], summary="Look values up by id")
async def look_up_values(request: Request, product: ProductName, ids: ValueIds) -> Response:
    """Ids that the product no longer has are left out, which shows what changed since a link was made."""
    live = service(request, Products).get(product)
    found = {}
    for attribute, known in zip(live.product.attributes, live.index.value_positions, strict=True):
        if attribute.id in ids:
            found[attribute.id] = [
                _value(attribute.values[known[id_]]) for id_ in ids[attribute.id] if id_ in known
            ]
    return JsonReply(found)


def _attribute(attribute: Attribute) -> dict[str, object]:
    return {
        "id": attribute.id,
        "label": attribute.label,
        "group": attribute.group,
        "settable": True,
        "description": attribute.description,
        "help": attribute.help,
        "category": attribute.category,
        "specs": attribute.specs,
        "value_count": len(attribute.values),
        "values": list(map(_value, attribute.values)) if len(attribute.values) <= INLINE_VALUES else None,
    }


def _value(value: Value) -> dict[str, object]:
    return {
        "id": value.id,
        "label": value.label,
        "price": value.price,
        "properties": value.properties,
        "in_stock": value.in_stock,
        "lead_days": value.lead_days,
    }
