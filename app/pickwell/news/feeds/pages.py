"""Ordinary web pages: the feed that one links to, and what has changed in its main text."""

import re
from dataclasses import dataclass
from datetime import datetime

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError
from pickwell.news.feeds.addresses import web_address
from pickwell.news.feeds.markup import as_html, one_line
from pickwell.news.feeds.parse import FEED_TYPES, TITLE_CHARACTERS, Entry, make_entry

# The first version of JSON Feed said application/json. Other things say so too, so it comes last.
LINKED_TYPES = (FEED_TYPES, ("application/json",))
MOST_LINKS = 200
HEADLINE_CHARACTERS = 120

_LINK_TAG = re.compile(rb"<link\s[^<>]{1,2000}>", re.IGNORECASE)
_FEED_TYPE = re.compile(rb"application/(?:rss|atom|feed|json)", re.IGNORECASE)
_FURNITURE = (
    "head, script, style, template, noscript, svg, nav, aside, footer, select, [hidden], [role=navigation]"
)
_BLOCKS = re.compile("^(?:p|div|br|li|h[1-6]|tr|d[dt]|pre|blockquote|hr|figcaption|section|article)$")
_CLOCK = re.compile(r"\d\d?:\d\d:\d\d|\b(?:\d+|an?) (?:second|minute|hour|day|week|month|year)s? ago", re.I)
_BREAK = "\u2029"


@dataclass(frozen=True, slots=True)
class Page:
    title: str
    text: str
    """A line for each paragraph."""


def advertised_feed(page: bytes, url: str) -> str | None:
    """The first feed that a web page links to."""
    from bs4 import BeautifulSoup

    tags = [tag for tag in _LINK_TAG.findall(page) if b"alternate" in tag.lower() and _FEED_TYPE.search(tag)]
    # Tag by tag, since the parser takes minutes over some malformed pages.
    links = [BeautifulSoup(tag, "html.parser").link for tag in tags[:MOST_LINKS]]
    for types in LINKED_TYPES:
        for link in filter(None, links):
            is_feed = str(link.get("type")).lower().partition(";")[0].strip() in types
            if is_feed and (address := web_address(str(link.get("href", "")), url)):
                return address
    return None


def parse_page(data: bytes, _url: str, content_type: str = "") -> Page:
    """The text that a visitor came for, without the menus and margins."""
    from bs4 import BeautifulSoup

    kind = content_type.lower().partition(";")[0].strip()
    if kind not in ("", "text/html", "application/xhtml+xml", "text/plain"):
        raise InvalidInputError(
            "Only a web page can be watched, and this is another kind of file.", field="url"
        )
    if data.count(b"<") > limits.FEED_TAGS:
        raise InvalidInputError(f"The page has over {limits.FEED_TAGS:,} tags.", field="url")
    charset = re.search(r"charset=\"?([\w-]+)", content_type)
    soup = BeautifulSoup(data, "html.parser", from_encoding=charset and charset[1])
    title = one_line(soup.title.get_text(), TITLE_CHARACTERS) if soup.title else ""
    main = soup.select_one("main, [role=main]")
    for tag in soup.select(_FURNITURE if main else f"{_FURNITURE}, body > header, [role=banner]"):
        tag.extract()
    for tag in soup.find_all(["td", "th"]):
        tag.append(" ")
    for tag in soup.find_all(_BLOCKS):
        tag.insert(0, _BREAK)
        tag.append(_BREAK)
    whole = (main or soup).get_text()
    lines = map(one_line, whole.splitlines() if kind == "text/plain" else whole.split(_BREAK))
    if not (text := "\n".join(filter(None, lines))[: limits.ARTICLE_CHARACTERS]):
        raise InvalidInputError(
            "The page has no text to watch. It may need JavaScript to show any.", field="url"
        )
    return Page(title, text)


def changes(before: str, page: Page, url: str, now: datetime) -> list[Entry]:
    """One entry with the paragraphs that came and went, or none. A clock or a new order is no change."""
    old, new = ({_CLOCK.sub("", line): line for line in text.split("\n")} for text in (before, page.text))
    added = [line for key, line in new.items() if key not in old]
    removed = [line for key, line in old.items() if key not in new]
    if not added and not removed:
        return []
    html = as_html("\n\n".join(added))
    if removed:
        html += "<h3>No longer on the page</h3>" + as_html("\n\n".join(removed))
    title = one_line(added[0] if added else f"Removed: {removed[0]}", HEADLINE_CHARACTERS)
    # An address of its own makes each change a story of its own.
    link = f"{url}#changed-{now:%Y%m%d%H%M%S%f}"
    return [make_entry(link, link, title, html, now)]
