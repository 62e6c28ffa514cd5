import pytest
from playwright.sync_api import expect

from harness.forks import ForkedServer
from harness.mailbox import Mailbox
from harness.server import ADMIN, ADMIN_TOKEN, eventually
from tests.page.products import MAKERS, data_with
from tests.page.shopper import PHONE, euros, link

BUYER = {
    "Name": "Łucja <b>Żółć</b>",
    "Email": "buyer@example.org",
    "Company": "Υπολογιστές Ε.Π.Ε.",
    "VAT number": "EL1",
}
COMMENT = "Light and <i>quick</i>."
FACTS = {"riding": "commute", "height": "170", "max_weight": "any"}


@pytest.fixture(scope="module")
def mailing(demo_sqlite, tmp_path_factory):
    makers = {name: MAKERS[name] for name in ("roller", "camper", "trophy")}
    data_dir = data_with(demo_sqlite, tmp_path_factory.mktemp("mailing"), makers)
    with (
        Mailbox() as mailbox,
        ForkedServer(data_dir, order_email="shop@example.org", **mailbox.settings) as server,
    ):
        yield server, mailbox


def test_on_a_phone_an_order_is_placed_confirmed_emailed_rated_and_its_rating_shown(new_shopper, mailing):
    server, mailbox = mailing
    buyer, owner = new_shopper(server, PHONE), new_shopper(server, PHONE)
    owner.page.goto("/admin#orders/seller")
    owner.page.get_by_label("Admin token").fill(ADMIN_TOKEN)
    owner.press(owner.button("Log in"))
    owner.page.get_by_label("Name").fill("Велосипеды Ёж")
    owner.page.get_by_label("Address").fill("ul. Źródlana 5\n90-001 Łódź")
    owner.page.get_by_label("Terms").fill("Pay within 14 days.")
    owner.press(owner.button("Save"))
    expect(owner.page.locator("#toasts")).to_contain_text("saved")
    owner.expect_accessible()

    each = buyer.visit(link("bike", FACTS)).expect_price_of(FACTS, "bike")["price"]
    buyer.press(buyer.button("Review order"))
    for label, text in (BUYER | {"Quantity": "3"}).items():
        buyer.dialog.get_by_label(label).fill(text)
    expect(buyer.dialog.locator(".due")).to_have_text(euros(3 * each))
    buyer.press(buyer.button("Place order"))
    address = buyer.dialog.get_by_role("link", name="See your order").get_attribute("href")
    order = buyer.page.request.get(address.removesuffix("/page")).json()
    assert order["price"] == 3 * each

    owner.page.get_by_role("link", name="List").click()
    owner.button(order["reference"]).wait_for()
    owner.press(owner.button(order["reference"]))
    expect(owner.dialog).to_contain_text(BUYER["Company"])
    owner.expect_accessible()
    quote = owner.page.request.get(owner.dialog.get_by_role("link", name="Quote").get_attribute("href"))
    assert quote.body().startswith(b"%PDF")
    owner.press(owner.button(f"Confirm order {order['reference']}", owner.dialog))
    eventually(lambda: len(mailbox.messages) == 3)
    (confirmation,) = (message for message in mailbox.messages if "confirmed" in message["Subject"])
    assert server.url + address in confirmation.get_content()

    buyer.page.goto(address)
    expect(buyer.page.get_by_role("main")).to_contain_text("Велосипеды Ёж")
    buyer.page.locator(".marks label").nth(3).click()
    buyer.page.get_by_label("Comment").fill(COMMENT)
    buyer.press(buyer.button("Send rating"))
    expect(buyer.page.locator("#outcome")).to_contain_text("Your rating is saved")
    buyer.expect_accessible()

    owner.page.get_by_role("link", name="Messages").click()
    expect(owner.page.get_by_role("list", name="Messages").locator(".badge")).to_have_text(["Sent"] * 3)
    owner.page.get_by_role("link", name="Ratings 1 to read").click()
    owner.press(owner.button(f"Approve the comment on order {order['reference']}"))
    owner.button("Approved 1").wait_for()
    owner.expect_accessible()

    for _ in range(4):
        body = {"product": "bike", "selections": order["selections"]}
        another = owner.page.request.post("/orders", data=body, headers=ADMIN).json()
        owner.page.request.put(f"/orders/{another['id']}/rating", data={"rating": 5})
    buyer.visit(link("bike", FACTS)).press(buyer.page.get_by_role("tab").nth(1))
    expect(buyer.row("frame")).to_contain_text("4.8 out of 5 from 5 buyers")
    buyer.open_summary()
    expect(buyer.page.locator("#summary")).to_contain_text("4.8 out of 5 from 5 buyers of this build")
    buyer.press(buyer.button("What buyers say"))
    expect(buyer.dialog).to_contain_text(COMMENT)
    buyer.expect_accessible()


def test_the_order_is_the_build_as_shown_with_its_defaults_measures_texts_and_owned_parts(
    new_shopper, mailing
):
    buyer = new_shopper(mailing[0], PHONE)

    def ordered(address, *shown):
        total = buyer.visit(address).price.inner_text()
        buyer.press(buyer.button("Review order"))
        for words in shown:
            expect(buyer.dialog.get_by_role("table")).to_contain_text(words)
        buyer.expect_accessible()
        for label in ("Name", "Email"):
            buyer.dialog.get_by_label(label).fill(BUYER[label])
        buyer.press(buyer.button("Place order"))
        order = buyer.page.request.get(f"/orders/{buyer.order_id}").json()
        assert euros(order["price"]) == total
        return order

    blind = ordered(
        link("roller", {"width": 1234, "drive": "motor"}), "1,234 mm", "Handheld", "Fabric, by area"
    )
    assert blind["selections"] == {
        "width": 1234,
        "drop": 1500,
        "fabric": "screen",
        "drive": "motor",
        "remote": "handheld",
    }
    trophy = ordered(link("trophy", {"engraved": "yes", "plaque": COMMENT}), COMMENT, "Engraving")
    assert trophy["selections"]["plaque"] == COMMENT
    address = link("camper", {"accessories": "1*solar"}, own="accessories") + "&s.accessories=1*battery"
    camper = ordered(address, "2 × Plain", "Off-grid pack")
    assert camper["owned"] == {}, "Options are no parts."
    assert camper["selections"]["cushions"] == {"plain": 2}
    pc = ordered(link("pc", {"video_card": "msi-rtx-3050-6gb"}, own="video_card"), "Yours")
    assert pc["owned"] == {"video_card": ["msi-rtx-3050-6gb"]}
