"""RSS, Atom and JSON Feed, read into one safe form."""

import io
import re
from calendar import timegm
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_tz
from html import escape
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError
from pickwell.news.feeds.addresses import web_address
from pickwell.news.feeds.markup import (
    as_html,
    has_text,
    media_links,
    one_line,
    pictures_as_links,
    plain_text,
    sanitise,
)
from pickwell.tables.dates import read_moment
from pickwell.tables.text import read_text

TITLE_CHARACTERS = 300
BORROWED_TITLE_CHARACTERS = 90
FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")
# Entities and relative links make a text longer than its source.
TEXT_CHARACTERS = 2 * limits.FEED_BYTES
MINUTES_PER_DAY = 1_440
# RFC 822 names only America's zones, and feedparser reads any other name as UTC.
ZONES = {
    "WEST": "+0100",
    "BST": "+0100",
    "CET": "+0100",
    "MEZ": "+0100",
    "CEST": "+0200",
    "MESZ": "+0200",
    "EET": "+0200",
    "SAST": "+0200",
    "EEST": "+0300",
    "MSK": "+0300",
    "HKT": "+0800",
    "SGT": "+0800",
    "AWST": "+0800",
    "JST": "+0900",
    "KST": "+0900",
    "ACST": "+0930",
    "AEST": "+1000",
    "ACDT": "+1030",
    "AEDT": "+1100",
    "NZST": "+1200",
    "NZDT": "+1300",
    "BRT": "-0300",
    "AKST": "-0900",
    "HST": "-1000",
}
_HTML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*+<(?:!doctype\s+html|html)\b", re.IGNORECASE)
_LONG_ENTITY = re.compile(rb"<!ENTITY[^<>]{300}")
# Not a possessive group, which Python before 3.11.5 gets wrong when it has a lookahead.
_IMAGE_ELEMENT = re.compile(rb"<image>(?>.*?(?=</?(?:image|item|entry)\b|\Z))</image>", re.DOTALL)
_MEDIA_PREFIX = re.compile(rb"""xmlns:(\w+)=["']http://search\.yahoo\.com/mrss""")
PLAUSIBLE_YEARS = range(1971, 3000)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class NotAFeedError(InvalidInputError):
    pass


def _not_a_feed(cause: str) -> NotAFeedError:
    return NotAFeedError(f"This is not an RSS, Atom or JSON feed: {cause}.", field="url")


@dataclass(frozen=True, slots=True)
class Entry:
    guid: str | None
    url: str | None
    title: str
    html: str
    text: str
    published: datetime | None


@dataclass(frozen=True, slots=True)
class Feed:
    title: str
    site_url: str | None
    entries: list[Entry]
    ttl_minutes: int = 0


def make_entry(
    guid: str | None, url: str | None, title: str, html: str, published: datetime | None, media: str = ""
) -> Entry:
    """`html` and `media` are sanitised already. A post without a title borrows its first words."""
    text = plain_text(html)
    title = one_line(title, TITLE_CHARACTERS) or one_line(text, BORROWED_TITLE_CHARACTERS) or url or ""
    return Entry(guid or None, url, title, html + media, text, published)


def parse_feed(data: bytes, url: str, content_type: str = "") -> Feed:
    """Goes by the content, since servers mislabel feeds."""
    if is_web_page(data):
        raise _not_a_feed("it is a web page")
    # Each tag or object costs hundreds of bytes to parse.
    if data.count(b"<") > limits.FEED_TAGS or data.count(b"{") > limits.FEED_OBJECTS:
        raise InvalidInputError(
            f"The feed has over {limits.FEED_TAGS:,} tags or {limits.FEED_OBJECTS:,} objects.", field="url"
        )
    # Past any byte-order mark, and the zero bytes of UTF-16.
    is_json = data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")
    return _json_feed(data, url) if is_json else _xml_feed(data, url, content_type)


def is_web_page(data: bytes) -> bool:
    return bool(_HTML_START.match(data))


def _feed(title: str, site_url: str | None, entries: Iterable[Entry], ttl: str = "") -> Feed:
    kept, room = [], TEXT_CHARACTERS
    for entry in entries:
        if (room := room - len(entry.html)) < 0:
            raise InvalidInputError(
                f"The feed's text grows past {TEXT_CHARACTERS:,} characters.", field="url"
            )
        if entry.title:
            kept.append(entry)
    minutes = min(int(ttl[:9]), MINUTES_PER_DAY) if ttl.isdecimal() else 0
    return Feed(one_line(title, TITLE_CHARACTERS), site_url, kept, minutes)


def _newest(dated: list[tuple[datetime | None, Any]]) -> list[tuple[datetime | None, Any]]:
    return sorted(dated, key=lambda pair: pair[0] or _EPOCH, reverse=True)[: limits.FEED_ENTRIES]


def _with_captions_apart(data: bytes) -> bytes:
    """feedparser would take a picture's title and description for its entry's. It leaves a subtitle alone."""
    prefix = declared[1] if (declared := _MEDIA_PREFIX.search(data)) else b"media"
    return re.sub(rb"<(/?)%b:description\b" % prefix, rb"<\1subtitle", _IMAGE_ELEMENT.sub(b"", data))


def _xml_feed(data: bytes, url: str, content_type: str) -> Feed:
    import feedparser

    if _LONG_ENTITY.search(data):
        raise _not_a_feed("it declares an entity of over 300 characters, which could fill any memory")
    headers = {"content-type": content_type if "charset" in content_type else "application/xml"}
    try:
        # A stream, as feedparser takes plain bytes for the name of a file to open.
        parsed = feedparser.parse(
            io.BytesIO(_with_captions_apart(data.lstrip())),
            response_headers=headers,
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # Its lenient parser fails in many ways on what is no XML at all.
        raise _not_a_feed("it cannot be parsed") from error
    if not parsed.get("version"):
        raise _not_a_feed("it is a web page or another kind of file" if data.strip() else "it is empty")
    fault = parsed.get("bozo_exception")
    if not parsed.entries and fault and not isinstance(fault, feedparser.ThingsNobodyCaresAboutButMe):
        raise _not_a_feed("its XML is broken")
    dated = [(_moment(item, "published") or _moment(item, "updated"), item) for item in parsed.entries]
    entries = (_xml_entry(item, published, url) for published, item in _newest(dated))
    site_url = web_address(parsed.feed.get("link"), url)
    return _feed(_xml_title(parsed.feed), site_url, entries, str(parsed.feed.get("ttl", "")))


def _xml_entry(item: Any, published: datetime | None, feed_url: str) -> Entry:
    # feedparser offers any id as the link of an entry that has none; only a whole address is one.
    url = web_address(item.get("link"), "" if item.get("guidislink") else feed_url)
    url = url or web_address(next((each.get("href") for each in item.get("enclosures", ())), None), feed_url)
    bodies = [*item.get("content", ()), item.get("summary_detail") or {"value": item.get("summary", "")}]
    # After a tag that is never closed, feedparser gives `None` for a text.
    body = max(bodies, key=lambda each: len(each["value"] or ""))
    # A video often has no text but its caption.
    body = body if body["value"] else item.get("subtitle_detail") or body
    base = web_address(body.get("base"), feed_url) or url or feed_url
    text, is_plain = body["value"] or "", body.get("type") == "text/plain"
    attached = [*item.get("media_content", ()), *item.get("enclosures", ())]
    pictures = [
        each.get("url") or each.get("href")
        for each in attached
        if (each.get("medium") or each.get("type", "")).startswith("image")
    ]
    html = _article_html(as_html(text) if is_plain else text, next(iter(pictures), None), base, is_plain)
    media = media_links(((each.get("url") or each.get("href"), each.get("type")) for each in attached), base)
    return make_entry(item.get("id"), url, _xml_title(item), html, published, media)


def _article_html(markup: str, picture: str | None, base: str, is_safe: bool) -> str:
    """An article with no text, such as a comic, links to its own pictures or else to the attached one."""
    html = markup if is_safe else sanitise(markup, base)
    if has_text(html):
        return html
    return pictures_as_links(markup, base) or pictures_as_links(f'<img src="{escape(picture or "")}">', base)


def _xml_title(item: Any) -> str:
    # `title` is the entry's own. `title_detail` can be that of its author, or of another part within it.
    title: str = item.get("title") or ""
    detail = item.get("title_detail") or {}
    is_plain = detail.get("type") == "text/plain" if detail.get("value") == title else "</" not in title
    return title if is_plain else plain_text(sanitise(title))


def plausible(moment: datetime) -> datetime | None:
    """Publishing tools write the year 1 or 1970 for a date that they lack."""
    return moment.astimezone(UTC) if moment.year in PLAUSIBLE_YEARS else None


def _moment(item: Any, field: str) -> datetime | None:
    # Read as a plain dict, as feedparser would fall back from one field to the other, with a warning.
    parts, offset = dict.get(item, f"{field}_parsed"), 0
    local, _, zone = str(dict.get(item, field, "")).rpartition(" ")
    if zone.upper() in ZONES and (parts := parsedate_tz(f"{local} {ZONES[zone.upper()]}")):
        offset = parts[9] or 0
    if parts is None or parts[0] not in PLAUSIBLE_YEARS:
        return None
    return _EPOCH + timedelta(seconds=timegm(parts) - offset)


class _JsonAttachment(BaseModel):
    url: str | None = None
    mime_type: str | None = None


class _JsonItem(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str | None = None
    url: str | None = None
    external_url: str | None = None
    title: str | None = None
    content_html: str | None = None
    content_text: str | None = None
    summary: str | None = None
    image: str | None = None
    attachments: list[_JsonAttachment] | None = None
    date_published: str | None = None
    date_modified: str | None = None


class _JsonFeed(BaseModel):
    title: str | None = None
    home_page_url: str | None = None
    items: list[_JsonItem] = Field(fail_fast=True)


def _json_feed(data: bytes, url: str) -> Feed:
    try:
        parsed = _JsonFeed.model_validate_json(read_text(data, "the feed"))
    except ValidationError as error:
        raise _not_a_feed("its JSON is not that of a JSON Feed") from error
    dated = [(_json_date(item.date_published or item.date_modified or ""), item) for item in parsed.items]
    entries = (_json_entry(item, published, url) for published, item in _newest(dated))
    return _feed(parsed.title or "", web_address(parsed.home_page_url, url), entries)


def _json_entry(item: _JsonItem, published: datetime | None, feed_url: str) -> Entry:
    url = web_address(item.url or item.external_url, feed_url)
    markup = item.content_html or as_html(item.content_text or item.summary or "")
    html = _article_html(markup, item.image, url or feed_url, is_safe=not item.content_html)
    media = media_links(((each.url, each.mime_type) for each in item.attachments or ()), url or feed_url)
    return make_entry(item.id, url, item.title or "", html, published, media)


def _json_date(text: str) -> datetime | None:
    """One that could be read in two ways counts as none."""
    moments = set(read_moment(text.strip()).values()) if text.strip() else set()
    return plausible(moments.pop()) if len(moments) == 1 else None
