"""Which columns of a parts table or price list hold the offer, by their headings.

Among the names are those of Shopify's product and inventory exports, and of WooCommerce's product export.
"""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import islice

from pickwell.catalog.wording import listing
from pickwell.tables.numbers import currency_marks, read_figure, unit_key
from pickwell.tables.reader import Table
from pickwell.tables.text import name_key


def names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


EXPORTED = ("sku", "name", "price", "stock", "lead_days", "shop_id", "image")
"""The fields of an offer, as Pickwell's own tables head them."""

SKU = names(
    "sku, variant sku, article number, article no, article nr, art no, art nr, item number, item no, "
    "item code, product code, article code, part number, part no, artikelnummer, artikelnr, ugs, reference, "
    "item nr, product number, product no, product id, item id, order code, stock code, "
    "référence, ref, code, mpn, id"
)
NAME = names(
    "name, product name, part name, item name, label, title, product, part, model, item, naam, nom, nombre, "
    "description, product description, item description, article name, article, produkt, produktname, "
    "artikelname, artikelbezeichnung, productnaam, bezeichnung, omschrijving, désignation, namn"
)
NEW_PRICE = names("new price, price new, neuer preis, nieuwe prijs, nouveau prix")
REGULAR_PRICE = names("regular price, regulärer preis, reguliere prijs, tarif régulier, precio normal")
SALE_PRICE = names("sale price, special price, angebotspreis, actieprijs, tarif promo, precio rebajado")
PRICE = (
    *NEW_PRICE,
    *names("selling price, sell price, sales price, price, our price, retail price, consumer price"),
    *("variant price", *REGULAR_PRICE, *SALE_PRICE),
    *names("unit price, verkaufspreis, preis, verkoopprijs, prijs, prix, precio, prezzo, pris"),
)
AVAILABLE = names("available, available not editable")
ON_HAND = names("on hand, on hand current, qty on hand")
STOCK = (
    *names("stock, in stock, stock quantity, stock qty, stock level, quantity, qty"),
    *("variant inventory qty", "inventory quantity", "inventory qty", *AVAILABLE, *ON_HAND),
    *names("inventory, availability, bestand, lagerbestand, voorraad, lager, inventario"),
)
_COUNT = (
    "qty|quantity|units|pieces|pcs|items|count|level|amount|number|no|current|total|free|our|aantal|menge"
)
_HELD = "(?:in|on|op|auf|en)?(?:stock|hand|inventory|avail(?:able)?|left|lager|bestand|voorraad)|verfügbar"
STOCK_PHRASE = re.compile(f"(?:{_COUNT}){{0,2}}(?:{_HELD}){{1,2}}(?:{_COUNT}){{0,2}}|soh|qoh")
"""Matches the `name_key` of "Qty in stock" and "Stock (pcs)", but not of "Min. stock" or "Supplier stock"."""
IN_STOCK = names("in stock, available, vorrätig, op voorraad, en stock, en inventario, existencias")
"""With a question mark, these head a yes or no."""
LEAD_TIME = names(
    "lead days, lead time, lead time days, delivery days, delivery time, lieferzeit, levertijd, "
    "lead weeks, lead time weeks, lead time in days, lead time in weeks, delivery weeks, delivery time weeks"
)
SHOP_ID = names("shop id, variant id, shopify id, shopify variant id, woocommerce id, webshop id")
SPARE_IMAGE = "pickwell image"
"""Heads the pictures in the export of parts that have a spec called image."""
IMAGE = (
    *(SPARE_IMAGE, "image", "images", "image src", "product image url", "image url", "image link"),
    *names("picture, photo, bild, bilder, afbeelding, afbeeldingen, foto, imagen, imágenes"),
)
CATEGORY = names(
    "category, product category, product group, article group, group, component, component type, part type, "
    "product type, kategorie, warengruppe, categorie, productgroep, catégorie"
)
KNOWN = (*SKU, *NAME, *PRICE, *STOCK, *LEAD_TIME, *SHOP_ID)

ANY_LIST = {
    "stock": STOCK,
    "lead_days": LEAD_TIME,
    "shop_id": SHOP_ID,
    "image": IMAGE,
    "currency": names("currency, currency code, curr, ccy, währung, valuta, devise"),
    "sale_starts": (
        *names("date sale price starts, sale start, sale starts, sale from, startdatum actieprijs"),
        *names("datum an dem angebotspreis beginnt, date de début de promo"),
        "día en que empieza el precio rebajado",
    ),
    "sale_ends": (
        *names("date sale price ends, sale end, sale ends, sale until, einddatum actieprijs"),
        *names("datum an dem angebotspreis endet, date de fin de promo"),
        "día en que termina el precio rebajado",
    ),
    "backorders": names(
        "backorders allowed, allow backorders, variant inventory policy, continue selling when out of stock, "
        "lieferrückstande erlaubt, lieferrückstände erlaubt, rückstände erlaubt, nabestellingen toestaan, "
        "autoriser les commandes en rupture, permitir reservas de productos agotados"
    ),
    "tracker": names("variant inventory tracker, inventory tracker"),
    "location": names("location, warehouse"),
}
SHOPIFY = {
    "handle": ("handle", "url handle"),
    "published": ("status",),
    "variant_image": ("variant image", "variant image url"),
    **{f"option{number}": (f"option{number} value",) for number in (1, 2, 3)},
}
WOOCOMMERCE = {
    "id": ("id",),
    "type": names("type, typ, tipo"),
    "parent": names("parent, übergeordnetes produkt, hoofd, superior"),
    "published": names("published, veröffentlicht, gepubliceerd, publié, publicado"),
}

_TAX = r"\W*(?:of\W*)?(?:[0-9][0-9.,]*\W*)?(?:vat|tax(?:es)?|gst|btw|mwst|ust|tva|iva|moms)"
WITHOUT_VAT = (
    rf"(?:ex(?:[ck]l(?:uding|usi[a-z]{{2}})?|c)?|without|before|plus|not\W*including|zzgl|ohne|hors){_TAX}"
    r"|(?:vat|tax)\W*(?:is\W*)?(?:not\W*included|excluded|exclusive|excl|extra)"
)
WITH_VAT = (
    rf"(?:in[ck](?:l(?:uding|udes?|usi[a-z]{{2}})?)?|with){_TAX}|(?:vat|tax)\W*(?:is\W*)?incl(?:uded|usive)?"
)
CURRENCY_WORDS = (
    "usd|eur|gbp|chf|cad|aud|nzd|jpy|cny|inr|sek|nok|dkk|pln|czk|huf|ron|brl|mxn|zar|sgd|hkd|"
    "euros?|dollars?|pounds?"
)
"""Not all of ISO 4217, in which ALL, AMD and TOP are currencies."""
CURRENCY = re.compile(rf"(?<![0-9])(?:[$€£¥]|(?<![a-z])(?:{CURRENCY_WORDS})(?![a-z]))(?! ?[0-9])", re.I)
BEARING = re.compile(
    r"pri[cjsx]|preis|precio|prezzo|tarif|cost|rrp|msrp|uvp|discount|rabatt|korting|promo|\bsale|[$€£¥%]"
    r"|\b(?:vat|btw|mwst|tva|iva|net|per|pack|unit|cents?)\b|tax|currenc|stock|invent|qty|quantit|avail"
    r"|on hand|incoming|committed|reserved|backorder|discontinued|status|bestand|lager|voorraad|lead|deliver",
    re.IGNORECASE,
)
"""Words that may bear on price or stock."""
LIST_NAME = re.compile(
    r"(?:price|stock|preis|prijs)(?: (?:and|&) stock)?[ -]?(?:liste?|lijst)", re.IGNORECASE
)
SAMPLED_ROWS = 50


@dataclass(frozen=True, slots=True)
class OfferColumns:
    table: Table
    at: Mapping[str, int]
    """Positions by role: those of `EXPORTED`, and of the columns that qualify them."""
    includes_vat: Mapping[str, bool | None] = field(default_factory=dict)
    """What the headings of "price" and "sale_price" say."""
    locations: tuple[int, ...] = ()
    """Columns of stock that are headed by the name of a place."""
    from_shop: bool = False
    """Whether this is a web shop's export, which also has rows that are no part."""

    @property
    def positions(self) -> list[int]:
        return sorted({*self.at.values(), *self.locations})

    @property
    def fields(self) -> list[str]:
        """What the table can say of a part, besides its SKU and name."""
        stocked = self.locations or not self.at.keys().isdisjoint(("in_stock", "tracker", "published"))
        return [name for name in EXPORTED[2:] if name in self.at or (name == "stock" and stocked)]

    def unused(self, besides: Container[int | None] = ()) -> tuple[list[str], list[str]]:
        """The other headings: those that may bear on price or stock, and the rest."""
        rest = self.table.without(self.positions).without(besides).header
        bearing = [name for name in rest if BEARING.search(name.replace("_", " "))]
        return bearing, [name for name in rest if name and name not in bearing]

    def unused_notes(self, besides: Container[int | None] = ()) -> list[str]:
        bearing = self.unused(besides)[0]
        note = f"not used, though they may bear on price or stock: {listing(bearing, len(bearing))}."
        return [f"{self.table.file}: {note}"] if bearing else []


def known_names(currency: str) -> list[str]:
    """Enough to tell the header from a title."""
    return [*KNOWN, *IN_STOCK, *(f"price {word}" for word in (currency, "incl vat", "excl vat", "ex vat"))]


def find_offer(table: Table, currency: str, sku_names: tuple[str, ...] = SKU) -> OfferColumns:
    if table.header[: len(EXPORTED) - 1] == EXPORTED[:-1]:
        own = {name: position for position, name in enumerate(EXPORTED[:-1])}
        return OfferColumns(table, own if (image := table.find(*IMAGE)) is None else own | {"image": image})
    sku = table.find(*sku_names)
    at = {"sku": sku, "name": table.without({sku}).find(*NAME)}
    includes_vat = {}
    for role, words in (("price", PRICE), ("sale_price", SALE_PRICE)):
        if price := _find_price(table.without(at.values()), currency, words):
            at[role], includes_vat[role] = price
    asked = table.without({position for position, name in enumerate(table.header) if "?" not in name})
    at["in_stock"] = table.find("stock status") if (flag := asked.find(*IN_STOCK)) is None else flag
    keys = set(map(name_key, table.header))
    is_shopify = "variantsku" in keys or ("option1value" in keys and bool(keys & {"handle", "urlhandle"}))
    is_woo = not keys.isdisjoint(map(name_key, REGULAR_PRICE)) or (flag is not None and "id" in keys)
    roles = ANY_LIST | (SHOPIFY if is_shopify else WOOCOMMERCE if is_woo else {})
    locations: tuple[int, ...] = ()
    counted = not keys.isdisjoint(map(name_key, (*AVAILABLE, *ON_HAND)))
    if is_shopify and sku is not None and keys >= {"handle", "sku"} and "price" not in at and not counted:
        places = enumerate(map(name_key, table.header))
        locations = tuple(place for place, key in places if place > sku and key not in ("", "hscode", "coo"))
    rest = table.without({*at.values(), *locations})
    at |= {role: rest.find(*headings) for role, headings in roles.items()}
    if at["stock"] is None:
        at["stock"] = rest.find(*(name for name in rest.header if STOCK_PHRASE.fullmatch(name_key(name))))
    if (stock := at["stock"]) is not None and (on_hand := rest.find(*ON_HAND)) not in (None, stock):
        # Beside a count of what is on hand, "Available" may be a yes or no.
        sample = islice(table.rows(matters=lambda _: False), SAMPLED_ROWS)
        if not any(read_figure(cells[stock]) or cells[stock] == cells[on_hand or 0] for _, cells in sample):
            at["stock"] = on_hand
    found = {role: position for role, position in at.items() if position is not None}
    if "variant_image" in found:
        found.setdefault("image", found["variant_image"])
    return OfferColumns(table, found, includes_vat, locations, is_shopify or is_woo)


def foreign_currency(text: str, currency: str) -> str | None:
    """The currency that a heading or title names, unless it names the product's too."""
    named: list[str] = CURRENCY.findall(text)
    own = any(unit_key(word) in mark for word in named for mark in currency_marks(currency))
    # "$" is many a currency's sign, so a code beside it decides.
    codes = {word.upper() for word in named if len(word) == len(currency)}
    if codes and currency not in codes:
        return min(codes)
    return named[0] if named and not own else None


def _find_price(table: Table, currency: str, words: tuple[str, ...]) -> tuple[int, bool | None] | None:
    """A new price comes first, then one with VAT, then the order of `words`."""
    keys, ranked = list(map(name_key, words)), []
    for position, heading in enumerate(table.header):
        if (match := _price_heading(currency).fullmatch(name_key(heading))) and match["word"] in keys:
            said = match["before"] or match["after"]
            includes_vat = not re.fullmatch(f"{WITHOUT_VAT}|net|netto|ht", said) if said else None
            word, foreign = words[keys.index(match["word"])], foreign_currency(heading, currency)
            vat_rank = (True, None, False).index(includes_vat)
            rank = (bool(foreign), word not in NEW_PRICE, word in SALE_PRICE, vat_rank, words.index(word))
            ranked.append(((*rank, bool(CURRENCY.search(heading))), position, includes_vat, foreign))
    if not ranked:
        return None
    (best, position, includes_vat, foreign), *others = sorted(ranked)
    if foreign:
        cause = f"these prices are in {foreign}, but the product's currency is {currency}."
        raise table.error(cause, table.header_line, position)
    if others and others[0][0] == best:
        raise table.error("two columns have this name.", table.header_line, others[0][1])
    return position, includes_vat


@cache
def _price_heading(currency: str) -> re.Pattern[str]:
    """Matches the `name_key` of "Price (EUR)", "New price excl. 21% VAT" and "Net price"."""
    vat = f"{WITHOUT_VAT}|{WITH_VAT}|net|netto|ht|gross|brutto|ttc"
    marks = "|".join([CURRENCY_WORDS, *map(name_key, currency_marks(currency))])
    money = f"(?:in)?(?:{marks})?"
    return re.compile(
        f"(?P<before>{vat})?(?P<word>{'|'.join(map(name_key, PRICE))}){money}(?P<after>{vat})?{money}"
    )
