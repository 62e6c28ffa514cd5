from playwright.sync_api import expect

from tests.page.shopper import link


def test_help_is_searched_narrowed_read_and_broadened(anyone):
    page = anyone.visit().page
    anyone.press(anyone.button("Help"))
    query, titles = anyone.dialog.get_by_role("searchbox"), anyone.dialog.locator(".result b")

    def expect_place(words):
        reply = page.request.get("/help", params={"q": words, "limit": 12}).json()
        expect(query).to_have_value(words)
        expect(titles).to_have_text([document["title"] for document in reply["documents"]])
        return reply

    def topic(heading):
        return anyone.dialog.get_by_role("list", name=heading).get_by_role("button").first

    anyone.write(query, "memroy")
    narrower = expect_place("memroy")["narrow_topics"][0]["query"]
    expect(anyone.dialog).to_contain_text("Showing results for “memory”")
    anyone.press(topic("Narrower topics"))
    broader = expect_place(narrower)["spread_topics"][0]["query"]
    anyone.press(topic("Broader topics"))
    expect_place(broader)
    anyone.press(anyone.button("Back"))
    expect_place(narrower)

    title = titles.first.inner_text()
    anyone.press(titles.first.locator(".."))
    expect(topic("This topic")).to_be_visible()
    page.go_back()
    expect_place(narrower)
    anyone.press(titles.first.locator(".."))
    expect(anyone.dialog.get_by_role("heading", name=title)).to_be_focused()
    term = anyone.dialog.locator("article a[data-query]").first
    words = term.get_attribute("data-query")
    anyone.press(term)
    expect_place(words)

    anyone.press(anyone.button("Close"))
    expect(anyone.button("Help")).to_be_focused()


def test_help_knows_the_selections_each_attribute_and_each_part(shopper):
    page = shopper.visit(link(selections={"cpu": "ryzen-5-7600"})).page
    with page.expect_request("**/help?*") as asked:
        shopper.press(shopper.button("Help"))
    assert "selected=cpu%3Aryzen-5-7600" in asked.value.url
    shopper.press(shopper.button("Close"))

    shopper.open_tab("Components")
    shopper.press(shopper.button("Help with Processor"))
    title = page.request.get("/help/choosing-a-processor").json()["title"]
    expect(shopper.dialog.get_by_role("article")).to_contain_text(title)
    shopper.press(shopper.button("Close"))
    shopper.press(shopper.button("Spec sheet of Processor"))
    expect(shopper.dialog.get_by_role("article")).to_contain_text("AMD Ryzen 5 7600")
