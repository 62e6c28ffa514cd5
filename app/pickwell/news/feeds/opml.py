"""Lists of subscriptions in OPML."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from html.parser import HTMLParser
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.news.feeds.markup import one_line
from pickwell.news.feeds.parse import TITLE_CHARACTERS
from pickwell.tables.text import read_text

FILE = "the OPML file"
FOLDER_SEPARATOR = " / "
DEEPEST = 50
# The parser needs hundreds of bytes for each attribute of a tag.
LONGEST_TAG = 50_000
_TAG = re.compile(r"""<(?:[^>=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=)*+""")
# HTML would read the "&reg" of "?a=1&region=eu" as a character.
_BARE_AMPERSAND = re.compile(r"&(?!#?\w{1,32};)")


@dataclass(frozen=True, slots=True)
class Outline:
    url: str
    title: str = ""
    folder: str = ""
    site_url: str | None = None
    is_page: bool = False
    """Written as a link, since other readers would take it for a broken feed."""


class _OutlineReader(HTMLParser):
    """An HTML parser, since real exports hold bare ampersands and spell attributes in any case."""

    def __init__(self) -> None:
        super().__init__()
        self.outlines: list[Outline] = []
        self.is_complete = False
        self._folders: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag != "outline":
            return
        given = {name: one_line(value) for name, value in attrs if value}
        title = one_line(given.get("title") or given.get("text", ""), TITLE_CHARACTERS)
        if url := given.get("xmlurl") or (given.get("type") == "link" and given.get("url")):
            folder = one_line(FOLDER_SEPARATOR.join(filter(None, self._folders)), TITLE_CHARACTERS)
            self.outlines.append(Outline(url, title, folder, is_page="xmlurl" not in given))
        self._folders.append("" if url else title)
        if len(self._folders) > DEEPEST:
            raise FileError(FILE, f"outlines are nested more than {DEEPEST} deep.", self.getpos()[0])

    def handle_endtag(self, tag: str) -> None:
        self.is_complete |= tag == "opml"
        if tag == "outline" and self._folders:
            self._folders.pop()


def read_opml(data: bytes) -> list[Outline]:
    reader = _OutlineReader()
    text = _BARE_AMPERSAND.sub("&amp;", read_text(data, FILE, limits.OPML_BYTES))
    for tag in _TAG.finditer(text):
        if len(tag[0]) > LONGEST_TAG:
            line = text.count("\n", 0, tag.start()) + 1
            raise FileError(FILE, f"a tag has over {LONGEST_TAG:,} characters.", line)
    try:
        reader.feed(text)
    except AssertionError as error:  # How the parser reports a malformed declaration.
        raise FileError(FILE, "its XML is broken.", reader.getpos()[0]) from error
    if not reader.is_complete:
        raise FileError(FILE, "there is no closing </opml>: it is cut short, or is another kind of file.")
    return reader.outlines


def write_opml(outlines: Iterable[Outline]) -> bytes:
    root = Element("opml", version="2.0")
    SubElement(SubElement(root, "head"), "title").text = "Pickwell subscriptions"
    parents: dict[tuple[str, ...], Element] = {(): SubElement(root, "body")}
    for outline in outlines:
        path: tuple[str, ...] = ()
        for name in filter(None, outline.folder.split(FOLDER_SEPARATOR, DEEPEST - 2)):
            parent, path = parents[path], (*path, name)
            if path not in parents:
                parents[path] = SubElement(parent, "outline", text=name, title=name)
        feed = {"type": "rss", "xmlUrl": outline.url} | (
            {"htmlUrl": outline.site_url} if outline.site_url else {}
        )
        target = {"type": "link", "url": outline.url} if outline.is_page else feed
        SubElement(parents[path], "outline", {"text": outline.title, "title": outline.title, **target})
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True))
