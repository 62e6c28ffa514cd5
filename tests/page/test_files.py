import httpx

from pickwell.base.resources import resource_folder

BUDGET_BYTES = 150_000
BROWSING = {"Accept": "text/html,application/xhtml+xml"}


def test_the_pages_own_files_are_under_150_kb_and_come_from_this_host(shopper, server):
    fetched = set()
    shopper.page.on("request", lambda request: fetched.add((request.resource_type, request.url)))
    shopper.visit()

    files = [url for kind, url in fetched if kind != "fetch"]
    assert all(url.startswith(server.url) for _, url in fetched)
    assert any(url.endswith("/row.js") for url in files)
    with httpx.Client() as client:
        assert sum(len(client.get(url).content) for url in files) < BUDGET_BYTES


def test_no_script_has_a_string_of_several_lines_which_serving_would_change():
    static = resource_folder("frontend") / "static"
    scripts = [*static.glob("configurator/**/*.js"), *static.glob("shared/*.js")]
    lines = [line for script in scripts for line in script.read_text("utf-8").splitlines()]
    assert [line for line in lines if line.count("`") % 2] == []


def test_an_unknown_product_gets_a_page_that_names_the_nearest(server):
    reply = httpx.get(server.url, params={"product": "<bikes>"}, headers=BROWSING)

    assert reply.status_code == 404
    assert "&lt;bikes&gt;" in reply.text
    assert "Did you mean &#39;bike&#39;?" in reply.text
    assert 'href="/?product=bike"' in reply.text
