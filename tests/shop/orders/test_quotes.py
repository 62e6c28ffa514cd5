import io
from datetime import date, timedelta

import pytest
from pypdf import PdfReader

from harness.server import ADMIN
from pickwell.catalog.stock import with_edits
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


def test_the_longest_and_strangest_details_still_give_a_quote(shop, caplog):
    shop.revise(with_edits(shop.live.product, {("cpu", "slow"): {"label": "W" * 5000, "price": None}}))
    order = shop.order(customer={"name": "中 **b** {nb} e\u0301", "address": "x\n" * 2500}).json()
    text = quote_of(shop, order, ADMIN)
    assert "\ufffd **b** {nb} é" in text
    assert "On request" in text
    assert "中" not in caplog.text
