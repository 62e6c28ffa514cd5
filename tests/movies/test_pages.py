"""The film pages in Chromium."""

import pytest
from playwright.sync_api import expect

from harness.browser import accessibility_faults
from harness.server import ADMIN_TOKEN

expect.set_options(timeout=30_000)


@pytest.fixture
def page(browser, server):
    with browser.new_context(base_url=server.url, viewport={"width": 375, "height": 800}) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors


def check_layout(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not accessibility_faults(page)


def test_five_ratings_lead_to_a_list(page):
    page.goto("/movies")
    for title in ("Toy Story", "Shrek", "Finding Nemo", "Coco", "Ratatouille"):
        page.get_by_label("Find a film").fill(title)
        expect(page.locator("#to-rate a").first).to_have_text(title)
        expect(page.locator("#more-to-rate")).to_be_hidden()
        page.get_by_role("slider", name=f"Your rating of {title}", exact=True).press("End")
    page.get_by_role("link", name="See your list").click()
    cards = page.locator("#recommended > li")
    expect(cards.first).to_contain_text("Because you liked")
    expect(cards.first).to_contain_text("Animation")
    check_layout(page)

    unwanted = cards.first.get_by_role("link").inner_text()
    cards.first.get_by_role("button", name="Not for me").click()
    expect(cards.first).to_contain_text("Show again")
    page.reload()
    page.get_by_role("button", name="Show more", exact=True).dblclick()
    expect(cards).to_have_count(24)
    assert len(set(page.locator("#recommended a").all_inner_texts()) - {unwanted}) == 24

    page.get_by_label("From year").fill("90")
    expect(page.locator("#list-note")).to_contain_text("Write the year in full")
    page.get_by_label("From year").fill("1990")
    expect(page.locator("#list-note")).to_be_empty()
    page.get_by_role("button", name="Show more", exact=True).click()
    expect(cards).to_have_count(24)
    names = page.locator("#recommended a").all_inner_texts()
    cards.nth(20).get_by_role("link").click()
    page.get_by_role("button", name="Mark as watched").click()
    expect(page.get_by_role("button", name="Undo watched")).to_be_visible()
    page.go_back()
    expect(page.locator("#recommended a")).to_have_text(names)
    expect(cards.nth(20)).to_be_in_viewport()
    expect(page.get_by_label("From year")).to_have_value("1990")
    page.get_by_role("tab", name="Your ratings").click()
    expect(page.locator("#own-watched")).to_contain_text(names[20])
    page.get_by_role("button", name="Undo watched").click()
    expect(page.get_by_role("button", name="Mark as watched")).to_be_visible()
    assert "viewed" not in [event["type"] for event in page.request.get("/me/movies").json()["events"]]


def test_a_films_page_takes_a_rating_and_a_comment(page):
    held = []
    page.clock.install()
    page.route("**/movies/brazil-1985", lambda route: held.append(route), times=1)
    with page.expect_request("**/movies/brazil-1985"):
        page.goto("/movies/brazil-1985/page")
    page.get_by_label("Your comment").fill("Ducts!")
    held[0].continue_()
    stars = page.get_by_role("slider", name="Your rating of Brazil")
    stars.click(position={"x": stars.bounding_box()["width"] * 0.65, "y": 10})
    expect(page.locator(".figures")).to_contain_text("3.5 / 5Average of 1 rating")
    page.get_by_role("button", name="Post").dblclick()
    expect(page.locator(".comment")).to_have_text("Ducts!")
    expect(page.locator("#similar li")).to_have_count(8)
    page.clock.fast_forward(60_000)
    with page.expect_response("**/me/movies/events"):
        page.evaluate("dispatchEvent(new Event('pagehide'))")
    [event] = page.request.get("/me/movies").json()["events"]
    assert (event["type"], event["seconds"] >= 60) == ("time_spent", True)
    check_layout(page)


def test_the_admin_picks_a_film_and_removes_a_comment(page):
    film = "/movies/rashomon-1950"
    page.request.put(f"{film}/comment", data={"text": "Spam"})
    page.request.post("/admin/session", data={"token": ADMIN_TOKEN})
    page.goto("/admin#films")
    page.get_by_label("Find by title").fill("Jaws")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="End the pick of Jaws").click()
    expect(page.get_by_text("No picks yet.")).to_be_visible()
    page.get_by_label("Find by title").fill("rashomn")
    expect(page.get_by_role("combobox")).to_have_value("rashomon-1950")
    page.get_by_label("Note").fill("Who is lying?")
    page.get_by_role("button", name="Pick", exact=True).click()
    expect(page.get_by_role("group", name="Editor's picks")).to_contain_text("Who is lying?")
    expect(page.locator("#film-comments")).to_contain_text("Spam")
    check_layout(page)
    page.get_by_role("button", name="End the pick of Rashomon").click()
    expect(page.get_by_text("No picks yet.")).to_be_visible()
    page.get_by_role("button", name="Remove this comment on Rashomon").dblclick()
    expect(page.locator("dialog")).to_have_count(1)
    page.get_by_role("button", name="Remove", exact=True).click()
    expect(page.locator("#film-comments")).not_to_contain_text("Spam")
    assert page.request.get(f"{film}/comments").json()["comments"] == []


def test_an_upload_reports_what_did_not_match_and_all_can_be_deleted(page):
    page.goto("/movies#data")
    export = b"Date,Name,Year,Rating\n2024-01-01,Jaws,1975,4\n2024-01-01,Obscure,1999,3\n"
    expect(page.locator("#own-ratings")).to_contain_text("not rated a film yet")
    page.locator("#upload").set_input_files({"name": "ratings.csv", "mimeType": "text/csv", "buffer": export})
    expect(page.locator("#upload-report")).to_contain_text("Added 1 rating from Letterboxd")
    expect(page.locator("#upload-report td").first).to_have_text("Obscure")
    expect(page.locator("#own-ratings")).to_contain_text("Jaws")
    check_layout(page)
    page.get_by_role("button", name="Delete it all").dblclick()
    expect(page.locator("dialog")).to_have_count(1)
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.locator("#own-ratings")).to_contain_text("not rated a film yet")
