import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from harness.feeds import item, rss
from pickwell.base.errors import PickwellError
from pickwell.news.feeds import parse
from pickwell.news.feeds.addresses import feed_address
from pickwell.news.feeds.markup import plain_text, sanitise
from pickwell.news.feeds.opml import Outline, read_opml, write_opml
from pickwell.news.feeds.parse import parse_feed
from pickwell.news.feeds.worker import parse_in_child

URL = "https://blog.example/feeds/main"
CASES = Path(__file__).parents[1] / "cases" / "feeds"


def only_entry(data, content_type=""):
    [entry] = parse_feed(data, URL, content_type).entries
    return entry


@pytest.mark.parametrize(
    ("name", "title", "first_words"),
    [
        ("DaringFireball.atom", "Daring Fireball", "The Talk Show: ‘I Do"),
        ("DaringFireball.json", "Daring Fireball", "The Talk Show: ‘I Do"),
        ("EMarley.rss", "Stories by Liz Marley on Medium", "UI Automation & screenshots"),
        ("allthis.atom", "And now it’s all this", "Last thoughts on"),
        ("bio.rdf", "bioRxiv Subject Collection: Plant Biology", "Wheat inositol"),
        ("manton.rss", "Manton Reece", ""),
        ("miniflux_encoding_ISO-8859-1.xml", "Golem.de", "Red Dead Redemption 2"),
        ("miniflux_small_atom.xml", "Recent Commits to v2:main", "Parse podcast categories"),
        ("scriptingNews.rss", "Scripting News", ""),
    ],
)
def test_real_feeds(shared_data, name, title, first_words):
    data = (shared_data / "news" / "feeds" / name).read_bytes()
    feed = parse_feed(data, URL, "text/xml")
    listed = len(
        json.loads(data)["items"] if name.endswith("json") else re.findall(rb"<(?:item|entry)[ >]", data)
    )
    assert (feed.title, len(feed.entries)) == (title, listed)
    assert any(entry.title.startswith(first_words) for entry in feed.entries)
    for entry in feed.entries:
        assert entry.title.strip()
        assert entry.published
        assert re.match("https?://(?!blog.example)", entry.url)
        assert not re.search("\ufffd|Ã|â€|&#?\\w+;|</?[ap]\\b", entry.title + entry.text[:200])
        assert not re.search("<(script|img|iframe)", entry.html)


def test_the_real_opml_file_survives_a_round_trip(shared_data):
    data = (shared_data / "news" / "feeds" / "Subs.opml").read_bytes()
    outlines = read_opml(data)
    assert len({feed_address(outline.url) for outline in outlines}) == data.count(b"xmlUrl=")
    assert {outline.folder for outline in outlines} == {"", "Programming", "Macintosh", "Weblogs", "Writers"}
    assert set(read_opml(write_opml(outlines))) == set(outlines)


def test_markup_is_cut_down_to_what_is_safe():
    dirty = (
        '<p onclick="x()" style="color:red">Hi<script>x()</script><img src="//t.example/p.gif"></p>'
        '<a href="javascript:x()">one</a><iframe src="/a"></iframe><input><a href="../two">two</a>'
    )
    html = only_entry(rss(item("T", dirty, link="https://blog.example/a/b/post"))).html
    assert re.findall(r"<(\w+)", html) == ["p", "a", "a"]
    assert re.findall(r'href="(.*?)"', html) == ["https://blog.example/a/two"]
    assert "x()" not in html
    assert "color" not in html


def test_plain_text_keeps_blocks_apart_and_escaped_markup_as_text():
    assert plain_text(sanitise("<p>a<b>b</b></p><p>1 &lt;i&gt; 2</p>")) == "ab 1 <i> 2"


def test_an_entry_whose_title_is_never_closed_does_not_spoil_the_others():
    broken = '<entry><title type="html">A</Z><content type="xhtml"><div><b>Ore</b></div></content></entry>'
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>Tin</title></entry>{broken}</feed>'
    assert parse_feed(feed.encode(), URL).entries[0].title == "Tin"


def test_the_title_of_an_author_or_a_picture_is_not_the_headline():
    data = (CASES / "rss-author-title.xml").read_bytes()
    for variant in (data, data.replace(b"<image>", b'<image width="9">')):
        assert [each.title for each in parse_feed(variant, URL).entries] == [
            "Real headline",
            "Second headline",
        ]


def test_a_caption_is_the_text_only_where_there_is_no_other():
    data = (CASES / "rss-photo-caption.xml").read_bytes()
    text = b"<description>The vote was close.</description>"
    for variant in (
        data,
        data.replace(text, b"").replace(b"</item>", text + b"</item>"),
        data.replace(b"media:", b"m:").replace(b":media", b":m"),
        re.sub(b"<media:content.*?>(.*)</media:content>", rb"<image>\1</image>", data).replace(
            b"media:", b""
        ),
    ):
        assert only_entry(variant).text == "The vote was close."
    assert only_entry(data.replace(text, b"")).text.startswith("The town hall")


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ((CASES / "rss-image-only.xml").read_bytes(), "A cat asleep on a keyboard"),
        (
            rss(
                item(
                    "T",
                    "<a href=/><IMG alt='1 > \"<b>' src=//example.org/12.png></a>&nbsp;<img src=/p width=1>",
                )
            ),
            '1 > "<b>',
        ),
        (
            rss('<item><title>T</title><enclosure url="//example.org/12.png" type="image/png"/></item>'),
            "Picture",
        ),
        (b'{"items": [{"title": "T", "image": "https://example.org/12.png"}]}', "Picture"),
    ],
    ids=["alone", "in a link", "attached", "JSON"],
)
def test_an_article_that_is_only_a_picture_links_to_it(data, text):
    entry = only_entry(data)
    assert (entry.text, re.findall(r'(?:href|src)="(.*?)"', entry.html)) == (
        text,
        ["https://example.org/12.png"],
    )


def test_a_script_address_is_no_link():
    assert only_entry(rss(item("T", link="javascript:alert(1)"))).url is None


def test_a_relative_link_is_resolved_but_an_id_is_not_taken_for_one():
    assert only_entry(rss(item("T", link="/post"))).url == "https://blog.example/post"
    assert only_entry(rss(item("T", guid="1234"))).url is None
    assert only_entry(rss(item("T", guid="https://blog.example/p"))).url == "https://blog.example/p"


def test_a_post_without_a_title_borrows_its_first_words():
    assert only_entry(rss(item(None, "<p>Good morning.</p>"))).title == "Good morning."


def test_a_bare_ampersand_and_a_blank_first_line_are_tolerated():
    assert only_entry(b'\n<?xml version="1.0"?>' + rss("<item><title>Q & A</title></item>")).title == "Q & A"


def test_the_charset_of_the_reply_is_used():
    data = rss(item("Привет")).decode().encode("windows-1251")
    assert only_entry(data, "text/xml; charset=windows-1251").title == "Привет"


def test_a_json_feed_may_have_numeric_ids_and_plain_text():
    items = [{"id": 7, "content_text": "a <b>\u0000", "date_published": "2020-01-02T03:00:00+01:00"}]
    entry = only_entry(json.dumps({"items": items}).encode("utf-8-sig"))
    assert (entry.guid, entry.html, entry.published) == (
        "7",
        "<p>a &lt;b&gt;</p>",
        datetime(2020, 1, 2, 2, tzinfo=UTC),
    )


def test_entities_neither_read_files_nor_multiply(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">\n' for n in range(9))
    secret = (tmp_path / "secret").as_uri()
    doctype = f'<!DOCTYPE rss [\n<!ENTITY f SYSTEM "{secret}">\n<!ENTITY e0 "ha">\n{laughs}]>'
    title = only_entry(doctype.encode() + rss("<item><title>a &f; &e9;</title></item>")).title
    assert "hidden" not in title
    assert "haha" not in title
    with pytest.raises(PickwellError, match="entity"):
        parse_feed(f'<!DOCTYPE rss [\n<!ENTITY a "{"a" * 1000}">]>'.encode() + rss(title="&a;" * 9), URL)


@pytest.mark.parametrize(
    "hostile",
    [
        rss("<item>", *(f"<category>{number}</category>" for number in range(20_000)), "</item>"),
        b"<?xml version='1.0'?>" + b"\n" * 100_000 + b"<!---->" + rss(),
    ],
    ids=["in a loop", "in a regular expression"],
)
def test_a_feed_that_would_take_minutes_to_parse_is_broken_off_and_harms_no_other(hostile):
    with pytest.raises(PickwellError, match="took over"):
        parse_in_child(parse_feed, hostile, URL)
    assert parse_in_child(parse_feed, rss(item("T")), URL) == parse_feed(rss(item("T")), URL)


def test_a_body_that_names_a_file_is_not_opened(tmp_path):
    (tmp_path / "feed").write_bytes(rss(item("T")))
    with pytest.raises(PickwellError, match="not an RSS"):
        parse_feed(str(tmp_path / "feed").encode(), URL)


def test_relative_links_cannot_multiply_a_feed(monkeypatch):
    monkeypatch.setattr(parse, "TEXT_CHARACTERS", 50_000)
    with pytest.raises(PickwellError, match="grows"):
        parse_feed(rss(item("T", "<a href=#>a</a>" * 50, link=f"https://a.example/{'a' * 1500}")), URL)


def test_opml_as_other_programs_write_it():
    text = """<opml><body><outline text="Café">
        <OUTLINE TEXT="Q & A" xmlurl=" feed://a.example/?x=1&reg=2&amp;y=3 "></OUTLINE>
        <outline title="Inner"><outline xmlUrl="https://b.example/"/></outline></outline></body></opml>"""
    assert read_opml(text.encode("windows-1252")) == [
        Outline("feed://a.example/?x=1&reg=2&y=3", "Q & A", "Café"),
        Outline("https://b.example/", "", "Café / Inner"),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"<opml><body>", "cut short"),
        (b"<opml>" + b"<outline>" * 99, "nested"),
        (b"<a b='>' " * 9_000, "a tag has"),
    ],
    ids=["cut", "deep", "long"],
)
def test_a_bad_opml_file_is_refused(data, cause):
    with pytest.raises(PickwellError, match=cause):
        read_opml(data)


@pytest.mark.parametrize(
    "typed", [" Blog.Example/feed ", "feed://blog.example/feed", "feed:https://blog.example/feed#a"]
)
def test_addresses_as_people_type_them(typed):
    assert feed_address(typed) == "https://blog.example/feed"


@pytest.mark.parametrize(
    "typed", ["", "file:///etc/hosts", "not a url", "https://me:pw@a.example/", "http://a:b/", "http://["]
)
def test_what_is_no_feed_address(typed):
    with pytest.raises(PickwellError):
        feed_address(typed)
