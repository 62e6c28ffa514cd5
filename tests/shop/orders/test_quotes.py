import io
from dataclasses import replace
from datetime import date, timedelta

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pypdf import PdfReader

from harness.server import ADMIN
from harness.small_shop import OFFICE
from pickwell.catalog.model import Attribute, Rule, Value
from pickwell.catalog.stock import with_edits
from pickwell.shop.orders import quote
from tests.shop.orders.shop import Shop

BUYER = {
    "name": "Łucja Żółć-Gęślą",
    "company": "Υπολογιστές Αθηνών Ε.Π.Ε.",
    "address": "вулиця Ґонти 5, Київ\nՀայաստան, საქართველო",
    "vat_number": "EL123456789",
}


@pytest.fixture
def shop(client, tmp_path):
    return Shop(client, tmp_path)


def quote_of(shop, order, headers=None):
    reply = shop.client.get(f"/orders/{order['id']}/quote.pdf", headers=headers)
    assert reply.headers["content-type"] == "application/pdf"
    return "\n".join(page.extract_text() for page in PdfReader(io.BytesIO(reply.content)).pages)


def test_a_question_that_the_page_leaves_out_is_on_a_quote_only_if_it_was_answered(shop):
    product = shop.live.product
    levels = tuple(Value(f"g{grade}", f"Grade {grade}", 0, {"grade": grade}) for grade in (1, 2))
    question = Attribute("quality", "Least quality", "All", levels, about_shopper=True)
    use, cpu, *others = product.attributes
    ungraded = tuple(replace(part, properties={**part.properties, "grade": None}) for part in cpu.values)
    attributes = (use, replace(cpu, values=ungraded), *others, question)
    rule = Rule("quality", "cpu.grade >= quality.grade", "Too plain.")
    shop.revise(replace(product, attributes=attributes, rules=(*product.rules, rule)))

    unasked, answered = shop.order().json(), shop.order(OFFICE | {"quality": "g2"}).json()
    assert unasked["selections"] == OFFICE
    assert "Least quality" not in quote_of(shop, unasked)
    assert "Least quality: Grade 2" in quote_of(shop, answered)
    assert shop.change(unasked, "confirm").status_code == 200


def test_a_quote_has_seller_number_validity_lines_and_vat_and_names_the_buyer_only_with_a_token(shop):
    seller = {"name": "Počítače Şişli", "address": "Þórsgata 1", "vat_number": "IS999", "quote_days": 14}
    shop.client.put("/admin/seller", json=seller, headers=ADMIN)
    order = shop.order(customer=BUYER, quantity=3).json()
    shop.client.put("/admin/seller", json=seller | {"quote_days": 90}, headers=ADMIN)
    last_day = date.fromisoformat(order["placed_at"][:10]) + timedelta(14)

    public, personal = quote_of(shop, order), quote_of(shop, order, ADMIN)
    for part in (
        *("Počítače Şişli", "Þórsgata 1", "IS999", f"Quote {order['reference']}", "3 × Small PC"),
        *(f"Valid until {last_day.day} {last_day:%B %Y}", "Slow CPU", "€99.99", "€497.08"),
        *("VAT 21%", "€104.39", "€601.47"),
    ):
        assert part in public
    page = shop.client.get(f"/orders/{order['id']}/page").text
    for line in "\n".join(BUYER.values()).splitlines():
        assert (line in personal, line in public, line in page) == (True, False, False)
    assert order["id"] not in personal, "a quote is passed around, and the id would let its reader rate"


@pytest.fixture
def installed_font(tmp_path, monkeypatch):
    """The machine's only font has the letter 王."""
    builder, names, pen = FontBuilder(1000), [".notdef", "wang"], TTGlyphPen(None)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({ord("王"): "wang"})
    builder.setupGlyf(dict.fromkeys(names, pen.glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Han", "styleName": "Regular", "fullName": "Han", "psName": "Han"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(tmp_path / "Han.ttf")
    (tmp_path / "damaged.ttf").write_bytes(b"no font")
    monkeypatch.setattr(quote, "findSystemFonts", lambda: list(map(str, tmp_path.glob("*.ttf"))))
    monkeypatch.setattr(quote, "_system_fonts", quote._system_fonts.__wrapped__)


def test_other_scripts_come_from_installed_fonts_and_in_their_direction(shop, installed_font):
    text = quote_of(shop, shop.order(customer={"name": "王 Wei", "address": "שלום"}).json(), ADMIN)
    assert "王" in text
    assert "\ufffd" not in text
    # The reader takes the letters from left to right, and turns Hebrew round.
    assert "שלום" in text


def test_the_longest_and_strangest_details_still_give_a_quote(shop, caplog, installed_font):
    shop.revise(with_edits(shop.live.product, {("cpu", "slow"): {"label": "W" * 5000, "price": None}}))
    order = shop.order(customer={"name": "中 **b** {nb} e\u0301", "address": "x\n" * 2500}).json()
    text = quote_of(shop, order, ADMIN)
    assert "\ufffd **b** {nb} é" in text
    assert "On request" in text
    assert "中" not in caplog.text
