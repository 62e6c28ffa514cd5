"""Markdown to safe HTML, in which each term of the dictionary is a link at its first mention."""

import re
from collections.abc import Collection
from functools import cache
from html import escape
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from pickwell.core.text.tokens import fold
from pickwell.help.dictionary import Dictionary
from pickwell.help.documents import ARTICLE_LINK

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_WORD = re.compile(r"[^\W_]+")


def article_link(id_: str, text: str) -> str:
    return f'<a href="?article={quote(id_)}" data-article="{escape(id_)}">{escape(text)}</a>'


def small_print(text: str) -> str:
    return f"<p><small>{escape(text)}</small></p>" if text else ""


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Raw HTML stays text, and no image makes a shopper's browser call another host.
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def article_html(body: str, dictionary: Dictionary, linked_terms: Collection[int]) -> str:
    markdown = _markdown()
    blocks = markdown.parse(body)
    unlinked = set(linked_terms)
    in_heading = False
    for block in blocks:
        if block.type in ("heading_open", "heading_close"):
            in_heading = block.type == "heading_open"
            # The title is the only first-level heading.
            block.tag = max(block.tag, "h2")
        # The page's content security policy forbids the inline styles of aligned table columns.
        block.attrs.pop("style", None)
        in_link = False
        for span in block.children or ():
            if span.type in ("link_open", "link_close"):
                in_link = span.type == "link_open"
                if in_link:
                    _point_link(span)
            elif span.type == "text" and not in_link and not in_heading:
                span.type, span.content = "html_inline", _link_terms(span.content, dictionary, unlinked)
    return str(markdown.renderer.render(blocks, markdown.options, {}))


def _point_link(link: "Token") -> None:
    if target := ARTICLE_LINK.fullmatch(str(link.attrs["href"])):
        link.attrs |= {"href": f"?article={target[1]}", "data-article": unquote(target[1])}
    else:
        link.attrs["rel"] = "noopener noreferrer"


def _link_terms(text: str, dictionary: Dictionary, unlinked: set[int]) -> str:
    found = list(_WORD.finditer(text))
    html, done = [], 0
    for term, first, end in dictionary.namings([fold(word[0]) for word in found]):
        name = dictionary.terms[term]
        if term in unlinked:
            unlinked.remove(term)
            start, stop = found[first].start(), found[end - 1].end()
            link = f'<a href="?q={quote(name)}" data-query="{escape(name)}">{escape(text[start:stop])}</a>'
            html += [escape(text[done:start]), link]
            done = stop
    return "".join([*html, escape(text[done:])])
