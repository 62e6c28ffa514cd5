"""HTML from strangers, made safe or made plain."""

import html
import re
from collections.abc import Iterable

import nh3

from pickwell.base import limits
from pickwell.news.feeds.addresses import web_address

# No images or frames: a page that loads them tells their hosts who reads what.
_TAGS = nh3.ALLOWED_TAGS - {"img", "area", "map", "nav", "header", "footer", "aside"}
_ATTRIBUTES = {"a": {"href"}, "td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}, "ol": {"start"}}
_ANY_TAG = re.compile(r"<[^>]*>")
_BLOCK_TAG = re.compile(r"</?(?:p|div|br|li|h\d|t[dh]|d[dt]|pre|blockquote|hr|figcaption)\b[^>]*>")
_IMAGE_TAG = re.compile(r"""<img\s(?:"[^"]*+"|'[^']*+'|[^<>])*+>""", re.IGNORECASE)
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# The parser's time grows with the square of the nesting, which the number of tags bounds.
MOST_TAGS = 5_000
MOST_PICTURES = 50
_MEDIA_WORDS = {"audio": "Listen to the audio", "video": "Watch the video"}


def sanitise(markup: str, base: str = "") -> str:
    pieces = storable(markup[: limits.ARTICLE_CHARACTERS]).split("<", MOST_TAGS + 1)
    return nh3.clean(
        "<".join(pieces[: MOST_TAGS + 1]),
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        url_schemes={"http", "https", "mailto"},
        url_relative=lambda link: web_address(link, base),
        link_rel="noopener noreferrer nofollow",
        set_tag_attribute_values={"a": {"target": "_blank"}},
    ).strip()


def pictures_as_links(markup: str, base: str = "") -> str:
    """A paragraph for each picture, which links to it by its description. Counting pixels are left out."""
    paragraphs = []
    for tag in _IMAGE_TAG.findall(storable(markup[: limits.ARTICLE_CHARACTERS]))[:MOST_PICTURES]:
        # Written anew, with every value in double quotes.
        even = nh3.clean(tag, tags={"img"}, attributes={"img": {"src", "alt", "title", "width"}})
        given = {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(even)}
        if (url := web_address(given.get("src"), base)) and given.get("width") not in ("0", "1"):
            text = one_line(given.get("alt", "")) or one_line(given.get("title", "")) or "Picture"
            paragraphs.append(f'<p><a href="{html.escape(url)}">{html.escape(text)}</a></p>')
    return sanitise("".join(paragraphs))


def media_links(attached: Iterable[tuple[str | None, str | None]], base: str) -> str:
    """A paragraph for each recording among these addresses and media types."""
    links = {
        web_address(url, base): _MEDIA_WORDS.get((kind or "").partition("/")[0]) for url, kind in attached
    }
    found = [f'<p><a href="{html.escape(url)}">{text}</a></p>' for url, text in links.items() if url and text]
    return sanitise("".join(found[:MOST_PICTURES])) if found else ""


def has_text(sanitised: str) -> bool:
    return bool(_ANY_TAG.sub("", sanitised).replace("&nbsp;", "").strip())


def plain_text(sanitised: str) -> str:
    return one_line(html.unescape(_ANY_TAG.sub("", _BLOCK_TAG.sub(" ", sanitised))))


def in_paragraphs(sanitised: str) -> str:
    """Plain text with an empty line between paragraphs, as `as_html` reads it."""
    return "\n\n".join(filter(None, map(plain_text, _BLOCK_TAG.split(sanitised))))


def as_html(text: str) -> str:
    paragraphs = re.split(r"\n\s*\n", storable(text[: limits.ARTICLE_CHARACTERS]))
    return "".join(
        f"<p>{html.escape(paragraph.strip())}</p>" for paragraph in paragraphs if paragraph.strip()
    )


def storable(text: str) -> str:
    return _UNSTORABLE.sub("", text)


def one_line(text: str, most: int | None = None) -> str:
    line = " ".join(storable(text).split())
    if most is None or len(line) <= most:
        return line
    return (line[:most].rpartition(" ")[0] or line[: most - 1]).rstrip(".,;:") + "…"
