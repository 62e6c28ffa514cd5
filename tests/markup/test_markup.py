"""What users write stays text: in every page, the quote, emails, headers, exports and the terminal."""

import csv
import io
import re
import sys
from datetime import UTC, datetime
from urllib.parse import quote, urlencode
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

import httpx
import openpyxl
import pytest

from harness.databases import copy_sqlite
from harness.feeds import Site
from harness.forks import ForkedServer, forked_pickwell
from harness.limits.inputs import write
from harness.mailbox import Mailbox
from harness.server import ADMIN, ADMIN_TOKEN, eventually
from pickwell.base.resources import resource_folder
from pickwell.cli.main import run
from pickwell.news.peers.messages import INBOX_PATH, Invitation, Join, Like, Recommend, SharedArticle, Signer
from pickwell.news.peers.node import Identity, new_token
from tests.markup import marks
from tests.markup.marks import BUILD, ELEMENT, mark, steering

PATIENCE_MS = 120_000
FILM = f"/movies/{quote(marks.FILM['id'], '')}"
# Reports elements and attributes that only a user's markup can have made, however briefly they exist.
WATCH = f"""new MutationObserver(() => {{
  const found = document.querySelector('{ELEMENT}, [src="/x"], iframe, [onclick], [href^="javascript:"]');
  if (found) console.error('Markup acted: ' + found.outerHTML);
}}).observe(document, {{childList: true, subtree: true}})"""


def save(folder, files):
    for name, data in files.items():
        write(folder / name, data)
    return folder


@pytest.fixture(scope="module")
def mailbox():
    with Mailbox() as mailbox:
        yield mailbox


@pytest.fixture(scope="module")
def shop(demo_sqlite, tmp_path_factory, mailbox):
    """A server with a mark in every field, and a client that is the visitor who entered them."""
    data_dir = copy_sqlite(demo_sqlite, tmp_path_factory.mktemp("data")).data_dir
    folder = save(tmp_path_factory.mktemp("product") / "<x-mark>", marks.PRODUCT)
    imported = forked_pickwell(data_dir, "import", "product", "lamp", folder)
    assert imported.returncode == 0, imported.stderr
    with (
        Site() as site,
        ForkedServer(data_dir, allowed_networks="127.0.0.1/32", **mailbox.settings) as server,
        httpx.Client(base_url=server.url, timeout=300, event_hooks={"response": [_succeeded]}) as client,
    ):
        client.post("/orders", json={"product": "lamp", "selections": BUILD, "customer": marks.CUSTOMER})
        client.post("/admin/keys", json={"client": mark("client")}, headers=ADMIN)
        _enter_films(client)
        _enter_news(client, site)
        server.client = client
        yield server


def _succeeded(reply):
    assert reply.is_success, reply.read()
    assert not any(ELEMENT + ">" in value for value in reply.headers.values())


def _enter_films(client):
    client.post("/admin/movies", json={"films": [marks.FILM]}, headers=ADMIN)
    client.put(f"/admin{FILM}/pick", json={"note": mark("pick")}, headers=ADMIN)
    client.put(f"{FILM}/comment", json={"text": mark("comment"), "author": mark("author")})
    client.put(f"{FILM}/rating", json={"rating": 5})


def _enter_news(client, site):
    site.pages["/feed"] = marks.feed(steering("headline") + " cocoa\r\nBcc: other@a.example")
    url = f"{site.url}/feed"
    outlines = f'<outline text={quoteattr(mark("folder"))}><outline xmlUrl="{url}"/></outline>'
    client.post("/news/opml", content=f"<opml>{outlines}</opml>")
    client.post("/news/feeds", json={"url": url, "shared": True})
    client.patch("/news/reader", json={"keywords": [mark("keyword"), "cocoa", "copper"]})

    peer = Identity(Signer(b"p" * 32), site.url, steering("peer"))
    invitation = Invitation.read(client.post("/admin/news/invitations", headers=ADMIN).json()["invitation"])
    article = SharedArticle(
        url="https://news.example/copper",
        title=steering("peer headline") + " copper",
        text=f"{mark('peer story')} Copper ore",
        source=steering("peer source"),
        published=datetime.now(UTC),
    )
    like = peer.signer.sign(Like(card=peer.signer.sign(peer.card()), article=article))
    for body in (Join(token=invitation.token), Recommend(like=like, ttl=1)):
        client.post(INBOX_PATH, content=peer.letter(invitation.key, new_token(), body))


class Window:
    def __init__(self, page):
        self.page = page

    def shows(self, *fields, within="body"):
        """Waits until each field's mark is there as text, character for character."""
        for field in fields:
            self.page.locator(within).filter(has_text=mark(field)).first.wait_for(state="attached")

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()

    def dialog_shows(self, *fields):
        self.shows(*fields, within="dialog[open]")
        self.page.keyboard.press("Escape")

    def upload(self, field, content):
        field.set_input_files(
            {"name": mark("file").replace("/", ""), "mimeType": "text/csv", "buffer": content}
        )


@pytest.fixture
def window(browser, shop):
    faults = []
    with browser.new_context(base_url=shop.url, viewport={"width": 1440, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(WATCH)
        context.add_cookies(
            [{"name": n, "value": v, "url": shop.url} for n, v in shop.client.cookies.items()]
        )
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: re.search("Markup|Security", line.text) and faults.append(line.text))
        yield Window(page)
    assert faults == []


def configurator(**selections):
    return "/?" + urlencode({"product": "lamp"} | {f"s.{name}": value for name, value in selections.items()})


def test_the_configurator_and_its_quote(window):
    page = window.page
    page.goto(configurator(**BUILD))
    window.shows("product name", "product description", "price note", "credit", "group", "question")
    window.shows("question description", "answer", "attribute", "part name", "spec", "unit")
    window.shows("figure", "warning", "rule label")
    assert mark("product name") in page.title()
    assert mark("product description") in page.locator("[name=description]").get_attribute("content")
    window.press("Spec sheet of =")
    window.dialog_shows("part name", "spec", "spec label", "unit")
    window.press(re.compile("^Help$"))
    page.locator("dialog[open]").get_by_text(mark("article title")).first.click()
    window.dialog_shows("article text")
    window.press("Popular builds")
    window.dialog_shows("part name", "figure")
    window.press("Review order")
    window.dialog_shows("part name", "attribute", "warning", "price note")
    assert page.pdf()
    window.shows("product name", "part name", "attribute", "figure", "warning", within="#quote")

    page.goto(configurator(**BUILD | {"shade": "paper"}))
    window.press("Show fixes")
    window.dialog_shows("rule message", "attribute")
    page.goto(configurator(bulb=mark("link")))
    window.shows("link")
    page.goto("/?" + urlencode({"product": mark("address")}))
    page.get_by_text(f"<{ELEMENT}>[/address]").first.wait_for()
    page.goto("/")
    window.shows("product name")


def test_the_admin_pages(window):
    page = window.page
    page.goto("/admin#products")
    page.get_by_label("Admin token").fill(ADMIN_TOKEN)
    window.press("Log in")
    window.shows("product name")
    page.goto("/admin#products/lamp")
    page.get_by_text(f"Imported <{ELEMENT}>").wait_for()
    window.press("Run the check")
    window.shows("attribute")
    window.upload(page.get_by_label("Prices and stock"), marks.PRICES)
    window.press("Preview")
    window.dialog_shows("sku", "unknown sku")
    page.goto("/admin#orders")
    window.shows("name")
    page.locator("button.reference").click()
    window.dialog_shows("name", "phone", "address", "note", "part name", "sku", "attribute", "answer")
    # The bulb draws a warning, so only a real order has it.
    assert page.request.post("/orders", headers=ADMIN, data={"product": "lamp", "selections": BUILD}).ok
    page.goto("/admin#genesis/lamp")
    window.shows("attribute", "part name", "answer")
    page.goto("/admin#keys")
    window.shows("client")
    page.goto("/admin#films")
    window.shows("title", "pick", "comment", "author")
    page.goto("/admin#peers")
    window.shows("peer")


def test_the_film_pages(window):
    page = window.page
    page.goto(f"{FILM}/page")
    window.shows("title", "director", "plot", "genre", "pick", "comment", "author")
    assert mark("title") in page.title()
    page.goto("/movies#rate")
    page.get_by_label("Find a film").fill(ELEMENT)
    window.shows("title", within="#to-rate")
    page.goto("/movies#data")
    window.shows("title", "genre", within="#panel-data")
    window.upload(page.locator("#upload"), marks.RATINGS)
    window.shows("unmatched title")


def test_the_news_page(window):
    page = window.page
    page.goto("/news?view=recommended")
    window.shows("folder", "feed title", "headline", "peer headline", "peer source", "peer story")
    window.press(mark("peer headline"), "link")
    window.dialog_shows("peer headline", "peer source", "peer story")
    page.goto("/news?view=all")
    window.press(mark("headline"), "link")
    page.locator("dialog[open] b", has_text="Cocoa").wait_for()
    window.dialog_shows("headline", "feed title", "story")
    window.press("Keywords")
    window.dialog_shows("keyword")


def test_pages_parse_html_only_where_the_server_has_made_it_safe():
    """Covers the views and states that the tests above do not open."""
    sinks = re.compile(
        r"innerHTML|outerHTML|AdjacentHTML|DOMParser|ContextualFragment|"
        r"srcdoc|document\.write|\|\s*safe|autoescape"
    )
    frontend = resource_folder("frontend")
    files = [path for path in frontend.rglob("*") if path.suffix in (".js", ".html")]
    found = sorted(
        path.relative_to(frontend).as_posix() for path in files for _ in sinks.findall(path.read_text())
    )
    # The admin's two read the server's own page again, which Jinja has escaped.
    assert found == [
        "static/admin/client.js",
        "static/admin/shop.js",
        "static/configurator/help.js",
        "static/news/article.js",
    ]


def assert_no_formula(table, *fields):
    cells = [cell for row in csv.reader(io.StringIO(table.decode("utf-8-sig"))) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]
    assert all(any(cell.startswith("'" + mark(field)) for cell in cells) for field in fields)


def test_exports(shop, command, tmp_path):
    assert_no_formula(shop.client.get("/admin/orders/export", headers=ADMIN).content, "name", "note", "sku")
    command("export", "orders", "lamp", tmp_path / "orders.csv")
    assert_no_formula((tmp_path / "orders.csv").read_bytes(), "name", "phone", "address", "note", "sku")
    command("export", "product", "lamp", tmp_path / "lamp")
    assert_no_formula((tmp_path / "lamp/parts/bulb.csv").read_bytes(), "sku", "part name", "spec")

    workbook = shop.client.get("/admin/products/lamp/workbook", headers=ADMIN).content
    cells = [cell for sheet in openpyxl.load_workbook(io.BytesIO(workbook)) for row in sheet for cell in row]
    assert not [cell.value for cell in cells if cell.data_type == "f" or cell.hyperlink]
    for field in ("product name", "sku", "part name", "spec", "article text"):
        assert any(str(cell.value).startswith(mark(field)) for cell in cells), field

    outlines = ElementTree.fromstring(shop.client.get("/news/opml").content).iter("outline")
    assert [outline.get("text").split("]")[0] + "]" for outline in outlines] == [
        mark("folder"),
        mark("feed title"),
    ]


def test_the_digest_is_plain_text_with_only_its_own_headers(shop, mailbox):
    client = shop.client
    client.put("/news/digest?user=mail", json={"email": "reader@a.example"}, headers=ADMIN)
    client.patch("/news/reader?user=mail", json={"keywords": ["cocoa", "copper"]}, headers=ADMIN)
    client.post(re.search(r"/news/digest/confirm\S+", mailbox.messages[0].get_content())[0])
    (digest,) = eventually(lambda: mailbox.messages[1:], 120)
    assert digest.get_content_type() == "text/plain"
    assert all(mark(field) in digest.get_content() for field in ("headline", "feed title", "peer headline"))
    assert not re.search("[\x1b\x07]|javascript:|^Bcc", digest.get_content(), re.MULTILINE)
    assert not [value for value in digest.values() if ELEMENT in value or "other@" in value]


@pytest.fixture
def command(shop, monkeypatch, capsys):
    """Runs a command in this process, as on a terminal, and returns all that it printed."""
    for name, value in {"PICKWELL_DATA_DIR": shop.data_dir, "TTY_COMPATIBLE": 1, "COLUMNS": 400}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.delenv("PICKWELL_DATABASE_URL", raising=False)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["pickwell", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            run()
        return "".join(capsys.readouterr()) + str(ended.value.code)

    return command


def test_the_terminal(command, tmp_path):
    name = steering("file").replace("/", "")
    changed = marks.PRODUCT | {"product.toml": marks.PRODUCT["product.toml"].replace(b"title", b"other")}
    broken = {"product.toml": b"%b = 1" % marks.quoted("setting").encode()}
    for arguments, shown in [
        (["import", "product", "copy", save(tmp_path / name, marks.PRODUCT)], "version 1"),
        (["import", "product", "copy", save(tmp_path / "changed", changed), "--preview"], "[/product name]"),
        (["import", "product", "copy", save(tmp_path / "broken", broken)], mark("setting")),
        (["versions", "copy"], "[file]"),
        (["check", "copy"], mark("attribute")),
        (["check", steering("argument")], "[/argument]"),
        (["import", "prices", "copy", write(tmp_path / "prices.csv", marks.PRICES)], mark("unknown sku")),
        (
            ["import", "orders", "copy", write(tmp_path / "sales.csv", marks.SALES), "--preview"],
            "[/heading]",
        ),
        (["import", "movies", write(tmp_path / "films.csv", marks.SALES)], "[/heading]"),
        (["evaluate", "news", tmp_path / "sales.csv"], "[/heading]"),
        (["peers", "list"], mark("peer")),
    ]:
        printed = command(*arguments)
        assert shown in printed, arguments
        assert not re.search("\x1b]|\x07", printed), arguments
