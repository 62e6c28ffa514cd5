"""Reads a product's `help/` folder: the dictionary and the Markdown articles.

Every product also gets the articles of `standard/`, on using the page and ordering.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated

import msgspec

from pickwell.base import limits
from pickwell.base.errors import SHOWN_CHARACTERS, FileError
from pickwell.catalog.formats.definition import DEFINITION_FILE, Origin, convert, parse_toml
from pickwell.catalog.model import Attribute, Computed, Product, Rule
from pickwell.catalog.wording import did_you_mean
from pickwell.help.catalogue_terms import terms_from_catalogue
from pickwell.help.dictionary import STEP_SEPARATOR, Dictionary, Phrase, phrase_of

DICTIONARY_FILE = "help/dictionary.toml"
STANDARD_ARTICLES = Path(__file__).parent / "standard"
STANDARD_TERMS = {
    "getting started": ["beginner", "first time", "this page", "this site", "website", "configurator"],
    "ordering": ["checkout", "check out", "purchase"],
}

ARTICLE_LINK = re.compile(r"(?:\./)?([^\s/:()#]+)\.md(?:#[^\s()]*)?")
_ARTICLE_FILE = re.compile(r"help/([^/]+)\.md", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\s*\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*$", re.DOTALL | re.MULTILINE)
_LINK_TARGET = re.compile(r"\]\(([^\s()]*)\)")
_EMPHASIS = re.compile(r"[*`\[\]]")
SUMMARY_CHARACTERS = 240
MOST_FEATURED = 100


class _DictionaryFile(msgspec.Struct, forbid_unknown_fields=True):
    terms: dict[str, list[str]] = {}
    parents: dict[str, str | list[str]] = {}
    needs: dict[str, dict[str, list[str]]] = {}
    wordings: dict[str, list[str]] = {}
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
        opening = re.split(r"\n\s*\n", self.text[: 10 * SUMMARY_CHARACTERS])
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
    own_articles: int
    """How many the product wrote. They stand before the standard ones."""
    note: str
    """Shown under each of those."""
    parents: dict[int, list[int]]
    needs: Mapping[str, Mapping[str, Sequence[str]]]
    """By attribute and value, what shoppers say who want it."""
    wordings: Mapping[str, Sequence[str]]
    """What shoppers say for something that the catalogue words otherwise."""


def check_help(product: Product) -> None:
    """Raise `FileError` for the first fault in the product's help."""
    read_manual(product)


def read_manual(product: Product) -> Manual:
    texts = {path: text.replace("\r\n", "\n") for path, text in sorted(product.documents.items())}
    origin = Origin(DICTIONARY_FILE, texts.get(DICTIONARY_FILE, ""))
    fields = convert(parse_toml(origin), _DictionaryFile, (), origin)
    _check_terms(fields.terms, origin)
    _check_needs(product, fields.needs, origin)
    paths = {match[1]: path for path in texts if (match := _ARTICLE_FILE.fullmatch(path))}
    terms = _extended(fields.terms, STANDARD_TERMS)
    if not (paths and fields.terms):
        terms = _extended(terms, terms_from_catalogue(product, Dictionary(terms)))
    dictionary = Dictionary(terms)
    articles = [_read_article(id_, path, texts[path], dictionary) for id_, path in paths.items()]
    articles += [
        _read_article(file.stem, file.name, file.read_text("utf-8"), dictionary)
        for file in sorted(STANDARD_ARTICLES.glob("*.md"))
        if file.stem not in paths
    ]
    ids = {article.id for article in articles}
    for path in paths.values():
        _check_links(path, texts[path], ids)
    if paths:
        _check_references(product, ids)
    parents = _read_parents(fields.parents, dictionary, origin)
    return Manual(dictionary, articles, len(paths), fields.note, parents, fields.needs, fields.wordings)


def _extended(terms: Mapping[str, list[str]], more: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """What already has a meaning keeps it."""
    taken = {phrase_of(text) for term, synonyms in terms.items() for text in (term, *synonyms)}
    extended = dict(terms)
    for term, synonyms in more.items():
        if term in terms or phrase_of(term) not in taken:
            taken.add(phrase_of(term))
            extended[term] = [*terms.get(term, ()), *(s for s in synonyms if phrase_of(s) not in taken)]
    return extended


def _term(name: str, dictionary: Dictionary, origin: Origin, *key: str) -> int:
    if (term := dictionary.meaning(name)) is None:
        cause = f"{name[:SHOWN_CHARACTERS]!r} is not in {DICTIONARY_FILE}."
        raise origin.error(key, cause + did_you_mean(name, dictionary.terms))
    return term


def _read_parents(
    stated: Mapping[str, str | list[str]], dictionary: Dictionary, origin: Origin
) -> dict[int, list[int]]:
    parents, keys = {}, {}
    for name, above in stated.items():
        names = [name, above] if isinstance(above, str) else [name, *above]
        term, *parents[term] = (_term(each, dictionary, origin, "parents", name) for each in names)
        keys[term] = name
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        name = keys[error.args[1][0]]
        raise origin.error(("parents", name), f"{name!r} would stand under itself.") from None
    return parents


def _check_needs(product: Product, needs: Mapping[str, Mapping[str, object]], origin: Origin) -> None:
    """A shop that takes this product as its template may lack an attribute or a part, but no answer."""
    for attribute in product.attributes:
        if attribute.category is None:
            ids = [value.id for value in attribute.values]
            for id_ in needs.get(attribute.id, {}).keys() - ids:
                cause = f"{attribute.id} has no value {id_[:SHOWN_CHARACTERS]!r}."
                raise origin.error(("needs", attribute.id, id_), cause + did_you_mean(id_, ids))


def _check_terms(terms: Mapping[str, list[str]], origin: Origin) -> None:
    owners: dict[Phrase, str] = {}
    for term, synonyms in terms.items():
        for spelling in (term, *synonyms):
            phrase = phrase_of(spelling)
            if not phrase or STEP_SEPARATOR in spelling:
                cause = f"{spelling!r} needs a letter or digit, and cannot hold {STEP_SEPARATOR!r}."
            elif owners.setdefault(phrase, term) != term:
                cause = f"{spelling!r} cannot stand for {term!r}: it already stands for {owners[phrase]!r}."
            else:
                continue
            raise origin.error(("terms", term), cause)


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
    terms = [_term(tag, dictionary, origin, "terms") for tag in fields.terms]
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


def _check_links(path: str, text: str, articles: Collection[str]) -> None:
    for target in _LINK_TARGET.finditer(text):
        if (link := ARTICLE_LINK.fullmatch(target[1])) and link[1] not in articles:
            cause = f"the link to {link[0][:SHOWN_CHARACTERS]} leads to no article."
            line = text.count("\n", 0, target.start()) + 1
            raise FileError(path, cause + did_you_mean(link[1], articles), line)


def _check_references(product: Product, articles: Collection[str]) -> None:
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
