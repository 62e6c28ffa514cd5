"""Reads a product's `help/` folder: the dictionary and the Markdown articles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import msgspec

from pickwell.base import limits
from pickwell.base.errors import SHOWN_CHARACTERS, FileError
from pickwell.catalog.formats.definition import DEFINITION_FILE, Origin, convert, parse_toml
from pickwell.catalog.model import Attribute, Computed, Product, Rule
from pickwell.catalog.wording import did_you_mean
from pickwell.help.dictionary import Dictionary, Phrase, phrase_of

DICTIONARY_FILE = "help/dictionary.toml"
STEP_SEPARATOR = ">"
"""Stands between the steps of a query, as in "memory > games", and so in no term."""

ARTICLE_LINK = re.compile(r"(?:\./)?([^\s/:()#]+)\.md(?:#[^\s()]*)?")
_ARTICLE_FILE = re.compile(r"help/([^/]+)\.md", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\s*\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*$", re.DOTALL | re.MULTILINE)
_LINK_TARGET = re.compile(r"\]\(([^\s()]*)\)")
_EMPHASIS = re.compile(r"[*`\[\]]")
SUMMARY_CHARACTERS = 240
MOST_FEATURED = 100


class _DictionaryFile(msgspec.Struct, forbid_unknown_fields=True):
    terms: dict[str, list[str]] = {}
    note: str = ""


class _FrontMatter(msgspec.Struct, forbid_unknown_fields=True):
    title: str
    terms: list[str] = []
    questions: list[str] = []
    keywords: list[str] = []
    featured: Annotated[int, msgspec.Meta(ge=1, le=MOST_FEATURED)] | None = None


@dataclass(frozen=True, slots=True)
class Article:
    id: str
    title: str
    terms: tuple[int, ...]
    questions: tuple[str, ...]
    keywords: tuple[str, ...]
    """Other ways of asking for this article. Both are searched, but not shown."""
    featured: int | None
    """Its place on the front page."""
    body: str

    @property
    def text(self) -> str:
        return _EMPHASIS.sub("", _LINK_TARGET.sub("", self.body))

    @property
    def summary(self) -> str:
        """The first paragraph, cut at the end of a sentence if it is long."""
        opening = self.text[: 10 * SUMMARY_CHARACTERS].split("\n\n")
        paragraph = " ".join(next((part for part in opening if part[:1] not in "#|"), "").split())
        if len(paragraph) <= SUMMARY_CHARACTERS:
            return paragraph
        start = paragraph[:SUMMARY_CHARACTERS]
        sentences, stop, _ = start.rpartition(". ")
        return f"{sentences}." if stop else f"{start.rsplit(' ', 1)[0]}…"


@dataclass(frozen=True, slots=True)
class Manual:
    dictionary: Dictionary
    articles: list[Article]
    note: str
    """Shown under every article."""


def check_help(product: Product) -> None:
    """Raise `FileError` for the first fault in the product's help."""
    read_manual(product)


def read_manual(product: Product) -> Manual:
    texts = {path: text.replace("\r\n", "\n") for path, text in sorted(product.documents.items())}
    fields = (
        _read_dictionary(texts[DICTIONARY_FILE])
        if DICTIONARY_FILE in texts
        else _attributes_as_terms(product)
    )
    dictionary = Dictionary(fields.terms)
    paths = {match[1]: path for path in texts if (match := _ARTICLE_FILE.fullmatch(path))}
    articles = [_read_article(id_, path, texts[path], dictionary) for id_, path in paths.items()]
    for path in paths.values():
        _check_links(path, texts[path], paths)
    if paths:
        _check_references(product, paths)
    return Manual(dictionary, articles, fields.note)


def _attributes_as_terms(product: Product) -> _DictionaryFile:
    terms = {}
    for attribute in product.attributes:
        name = attribute.label.replace(STEP_SEPARATOR, " ").strip()
        terms[name] = [attribute.id, *product.aliases.get(attribute.id, ())]
    return _DictionaryFile(terms)


def _read_dictionary(text: str) -> _DictionaryFile:
    origin = Origin(DICTIONARY_FILE, text)
    fields = convert(parse_toml(origin), _DictionaryFile, (), origin)
    owners: dict[Phrase, str] = {}
    for term, synonyms in fields.terms.items():
        for spelling in (term, *synonyms):
            phrase = phrase_of(spelling)
            if not phrase or STEP_SEPARATOR in spelling:
                cause = f"{spelling!r} needs a letter or digit, and cannot hold {STEP_SEPARATOR!r}."
            elif owners.setdefault(phrase, term) != term:
                cause = f"{spelling!r} cannot stand for {term!r}: it already stands for {owners[phrase]!r}."
            else:
                continue
            raise origin.error(("terms", term), cause)
    return fields


def _read_article(id_: str, path: str, text: str, dictionary: Dictionary) -> Article:
    if len(text) > limits.HELP_ARTICLE_CHARACTERS:
        raise FileError(path, f"an article has at most {limits.HELP_ARTICLE_CHARACTERS:,} characters.")
    if ":" in id_:
        raise FileError(path, "an article's name cannot hold a colon, which marks a spec sheet.")
    front = _FRONT_MATTER.match(text)
    if front is None:
        raise FileError(path, 'start with a line +++, then title = "..." and terms = [...], then +++.', 1)
    origin = Origin(path, front[1], text.count("\n", 0, front.start(1)) + 1)
    fields = convert(parse_toml(origin), _FrontMatter, (), origin)
    if not fields.title.strip():
        raise origin.error(("title",), "this is empty.")
    terms = []
    for tag in fields.terms:
        if (term := dictionary.meaning(tag)) is None:
            cause = f"{tag[:SHOWN_CHARACTERS]!r} is not in {DICTIONARY_FILE}."
            raise origin.error(("terms",), cause + did_you_mean(tag, dictionary.terms))
        terms.append(term)
    body = text[front.end() :].strip()
    return Article(
        id_,
        fields.title,
        tuple(dict.fromkeys(terms)),
        tuple(fields.questions),
        tuple(fields.keywords),
        fields.featured,
        body,
    )


def _check_links(path: str, text: str, articles: dict[str, str]) -> None:
    for target in _LINK_TARGET.finditer(text):
        if (link := ARTICLE_LINK.fullmatch(target[1])) and link[1] not in articles:
            cause = f"the link to {link[0][:SHOWN_CHARACTERS]} leads to no article."
            line = text.count("\n", 0, target.start()) + 1
            raise FileError(path, cause + did_you_mean(link[1], articles), line)


def _check_references(product: Product, articles: dict[str, str]) -> None:
    sections: dict[str, Sequence[Attribute | Computed | Rule]] = {
        "attributes": product.attributes,
        "computed": product.computed,
        "rules": product.rules,
    }
    for section, items in sections.items():
        for item in items:
            if item.help is not None and item.help not in articles:
                cause = f"{section}.{item.id} has help = {item.help!r}, but there is no help/{item.help}.md."
                raise FileError(DEFINITION_FILE, cause + did_you_mean(item.help, articles))
