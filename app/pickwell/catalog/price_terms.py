"""Prices that follow the VAT rate or the days of a sale, as the list that gave them said."""

from collections.abc import Container
from datetime import UTC, date, datetime
from decimal import ROUND_HALF_UP, Decimal

from pickwell.catalog.model import Listed, PriceTerms, Product, Value
from pickwell.catalog.stock import values_by_part, with_edits


def today() -> date:
    return datetime.now(UTC).date()


def with_vat(listed: Listed, vat_percent: Decimal) -> int:
    amount = listed.amount * (100 + vat_percent) / 100 if listed.is_net else listed.amount
    return int(amount.to_integral_value(ROUND_HALF_UP))


def price_on(day: date, terms: PriceTerms, vat_percent: Decimal) -> int | None:
    is_on_sale = terms.sale and (terms.starts or day) <= day <= (terms.ends or day)
    listed = terms.sale if is_on_sale else terms.regular
    return None if listed is None else with_vat(listed, vat_percent)


def priced_today(product: Product) -> Product:
    """The same object if no price changes."""
    day = today()
    edits = {
        part: {"price": price}
        for part, value in values_by_part(product)
        if value.terms and (price := price_on(day, value.terms, product.vat_percent)) != value.price
    }
    return with_edits(product, edits)


def at_lasting_prices(product: Product) -> Product:
    """For an export, which may be read after a sale has begun or ended."""
    edits = {
        part: {"price": price}
        for part, value in values_by_part(product)
        if (price := _lasting_price(value, product)) != value.price
    }
    return with_edits(product, edits)


def _lasting_price(value: Value, product: Product) -> int | None:
    if not (terms := value.terms) or not (terms.starts or terms.ends):
        return value.price
    return with_vat(terms.regular, product.vat_percent) if terms.regular else None


def keeping_terms(product: Product, current: Product, restated: Container[str] = ()) -> Product:
    """For a product that was read anew. Its files do not say why a price is as it is, or how stock is shared.

    `restated` are the categories whose tables do say so.
    """
    earlier = {
        part: value
        for part, value in values_by_part(current)
        if (value.terms or value.stock_pool or value.spare_stock is not None) and part[0] not in restated
    }
    edits = {
        part: {
            "terms": value.terms
            or (old.terms if value.price in (old.price, _lasting_price(old, current)) else None),
            "stock_pool": old.stock_pool,
            "spare_stock": old.spare_stock,
        }
        for part, value in (values_by_part(product) if earlier else ())
        if (old := earlier.get(part))
    }
    return priced_today(with_edits(product, edits))


def in_words(terms: PriceTerms | None, product: Product) -> str:
    if terms is None:
        return "none"

    def shown(listed: Listed | None) -> str:
        if listed is None:
            return "on request"
        return product.show_price(with_vat(listed, Decimal(0))) + " plus VAT" * listed.is_net

    days = f"{f' from {terms.starts}' * bool(terms.starts)}{f' until {terms.ends}' * bool(terms.ends)}"
    return f"{shown(terms.sale)}{days}, else " * bool(terms.sale) + shown(terms.regular)
