import pytest
from playwright.sync_api import expect

from harness.browser import accessibility_faults
from harness.databases import copy_sqlite
from harness.feeds import COCOA, feed_of, item, rss
from harness.forks import ForkedServer
from harness.server import ADMIN_TOKEN
from pickwell.news.feeds.opml import Outline, write_opml
from pickwell.news.peers.messages import INBOX_PATH, Invitation, Signer

PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def news_server(demo_sqlite, tmp_path_factory):
    with ForkedServer(
        copy_sqlite(demo_sqlite, tmp_path_factory.mktemp("news")).data_dir, allowed_networks="127.0.0.1/32"
    ) as server:
        yield server


@pytest.fixture
def page(browser, news_server):
    expect.set_options(timeout=PATIENCE_MS)
    with browser.new_context(viewport={"width": 1200, "height": 800}) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request", lambda request: request.url.startswith(news_server.url) or faults.append(request.url)
        )
        page.clock.install()
        page.goto(f"{news_server.url}/news")
        expect(page.locator(".headline").first).to_contain_text("Sample")
        yield page
        assert faults == []


def row(page, text):
    return page.locator(".headline").filter(has=page.get_by_role("heading", name=text))


def test_likes_reading_time_and_keywords_all_lead_to_recommendations(page):
    row(page, "sourdough").get_by_role("button", name="Like").click()
    page.get_by_role("link", name="Why space telescopes").click()
    expect(page.get_by_role("dialog")).to_contain_text("sunshield")
    page.clock.fast_forward(60_000)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Keywords").click()
    page.get_by_label("New keyword").fill("bicycle")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Remove bicycle")).to_be_visible()
    assert not accessibility_faults(page)
    page.keyboard.press("Escape")

    page.get_by_role("tab", name="For you").click()
    expect(row(page, "Steam gives")).to_contain_text("which you liked")
    expect(row(page, "Finding planets")).to_contain_text("which you read at length")
    expect(row(page, "Wider tyres")).to_contain_text("your keyword")
    assert not accessibility_faults(page)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_feeds_error_shows_until_it_is_unsubscribed(page, site):
    site.pages["/feed"] = rss(item("Story"))
    page.get_by_label("Add a feed").fill(f"{site.url}/feed")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Story", exact=True).wait_for()

    del site.pages["/feed"]
    page.get_by_role("button", name="Refresh").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("status 404")
    page.get_by_role("button", name="Unsubscribe").click()
    expect(page.locator(".headline").first).to_contain_text("Sample")


def test_another_reader_gets_a_feed_and_a_like_only_while_they_are_shared(page, browser, news_server, site):
    def offered():
        return {
            each["channel"]
            for each in other.request.get("/recommend/news").json()["items"]
            if not each["sample"]
        }

    with browser.new_context(base_url=news_server.url) as other:
        other.request.patch("/news/reader", data={"keywords": ["cocoa"]})
        site.pages["/feed"] = feed_of(COCOA)
        page.get_by_label("Add a feed").fill(f"{site.url}/feed")
        page.keyboard.press("Enter")
        expect(page.get_by_role("tabpanel")).to_contain_text("Private:")
        assert offered() == set()
        page.get_by_label("Share this feed").click()
        expect(page.get_by_label("Share this feed")).to_be_checked()
        assert offered() == {"keyword"}

        page.get_by_role("button", name="Keywords").click()
        page.get_by_label("Share my likes").click()
        expect(page.get_by_label("Share my likes")).to_be_checked()
        page.keyboard.press("Escape")
        with page.expect_response("**/like"):
            row(page, "Ghana").get_by_role("button", name="Like").click()
        assert "readers" in offered()

        page.get_by_role("button", name="Keywords").click()
        page.get_by_role("dialog").get_by_label("Test feed").click()
        expect(page.get_by_role("dialog").get_by_label("Test feed")).not_to_be_checked()
        assert not accessibility_faults(page)
        assert offered() == set()


def test_a_phone_pages_through_articles_and_deletes_its_data(page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.get_by_role("button", name="add a feed of your own").click()
    expect(page.get_by_label("Add a feed")).to_be_focused()
    first, second = page.locator(".headline h2").all_inner_texts()[:2]
    page.get_by_role("link", name=first).click()
    page.get_by_role("button", name="Next article").click()
    expect(page.get_by_role("dialog", name=second)).to_be_visible()
    page.keyboard.press("l")
    page.keyboard.press("Escape")
    page.get_by_role("tab", name="Liked").click()
    expect(page.locator(".headline h2")).to_have_text([second])

    page.get_by_role("button", name="Keywords").click()
    page.get_by_role("button", name="Delete it all").click()
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.locator(".headline h2").first).to_have_text(first)


def test_an_admin_invites_joins_and_removes_a_peer(page, news_server, site):
    page.request.post(f"{news_server.url}/admin/session", data={"token": ADMIN_TOKEN})
    page.goto(f"{news_server.url}/admin#peers")
    page.get_by_role("button", name="Create an invitation").click()
    own = page.get_by_label("Invitation text").input_value()
    page.get_by_role("button", name="Done").click()
    site.pages[INBOX_PATH] = lambda _: (204, {}, b"")
    other = Invitation(url=site.url, name="Other node", key=Signer(b"o" * 32).key, token="t")
    for invitation, shown in ((own, "own invitation"), (other, "Other node")):
        page.get_by_label("Another server").fill(str(invitation))
        page.get_by_role("button", name="Join").click()
        expect(page.locator("#view")).to_contain_text(shown)
    assert not accessibility_faults(page)
    page.get_by_role("button", name="Remove Other").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_role("table").first).to_contain_text("Removed")


def test_imported_feeds_fill_in_by_themselves(page, site):
    site.pages["/feed"] = feed_of(COCOA)
    opml = write_opml([Outline(f"{site.url}/feed", "Cocoa news", "Food")])
    page.locator("#opml").set_input_files({"name": "feeds.opml", "mimeType": "text/xml", "buffer": opml})
    expect(page.locator(".headline")).to_have_count(3)
    page.get_by_role("button", name="Mark these as read").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("You have read everything")


def test_watching_filing_undoing_and_removing_keywords_quickly(page, site):
    site.pages |= {"/feed": feed_of(COCOA), "/pool": b"<html><title>Pool</title><p>Open daily.</p></html>"}
    page.get_by_label("Add a feed").fill(f"{site.url}/feed")
    page.keyboard.press("Enter")
    row(page, COCOA[0][0]).get_by_role("button", name="Like").click()
    page.get_by_label("Folder").fill("Trade")
    page.get_by_role("button", name="Move").click()
    expect(page.locator("#feeds h2")).to_have_text("Trade")
    page.get_by_role("button", name="Unsubscribe").click()
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".headline")).to_have_count(2)

    page.get_by_label("Add a feed").fill(f"{site.url}/pool")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Watch the page for changes").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("This page is watched")
    assert not accessibility_faults(page)
    page.get_by_role("tab", name="Liked").click()
    expect(row(page, COCOA[0][0])).to_be_visible()

    page.get_by_role("button", name="Keywords, sharing and email").click()
    page.get_by_label("New keyword").fill("one1, two, three")
    page.keyboard.press("Enter")
    expect(page.locator(".chip")).to_have_count(3)
    page.locator(".chip").evaluate_all("chips => chips.slice(0, 2).forEach((chip) => chip.click())")
    expect(page.locator(".chip")).to_have_text(["three"])
