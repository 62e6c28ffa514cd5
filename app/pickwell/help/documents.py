"""Reads a product's `help/` folder: the dictionary and the Markdown articles."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, TypeVar

import msgspec

from pickwell import limits
from pickwell.catalog.model import Attribute, Computed, Product, Rule
from pickwell.errors import SHOWN_CHARACTERS, FileError, nearest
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
    featured: Annotated[int, msgspec.Meta(ge=1, le=MOST_FEATURED)] | None = None


_Fields = TypeVar("_Fields", _DictionaryFile, _FrontMatter)


@dataclass(frozen=True, slots=True)
class Article:
    id: str
    title: str
    terms: tuple[int, ...]
    questions: tuple[str, ...]
    """Other ways of asking for this article. They are searched, but not shown."""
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
    if DICTIONARY_FILE in texts:
        fields = _read_dictionary(texts[DICTIONARY_FILE])
    else:
        labels = (attribute.label.replace(STEP_SEPARATOR, " ") for attribute in product.attributes)
        fields = _DictionaryFile({label: [] for label in labels})
    dictionary = Dictionary(fields.terms)
    paths = {match[1]: path for path in texts if (match := _ARTICLE_FILE.fullmatch(path))}
    articles = [_read_article(id_, path, texts[path], dictionary) for id_, path in paths.items()]
    for path in paths.values():
        _check_links(path, texts[path], paths)
    if paths:
        _check_references(product, paths)
    return Manual(dictionary, articles, fields.note)


def _read_dictionary(text: str) -> _DictionaryFile:
    fields = _read_toml(DICTIONARY_FILE, text, 0, _DictionaryFile)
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
            raise FileError(DICTIONARY_FILE, cause, _line_of_key(text, term))
    return fields


def _read_article(id_: str, path: str, text: str, dictionary: Dictionary) -> Article:
    if len(text) > limits.HELP_ARTICLE_CHARACTERS:
        raise FileError(path, f"An article has at most {limits.HELP_ARTICLE_CHARACTERS:,} characters.")
    if ":" in id_:
        raise FileError(path, "An article's name cannot hold a colon, which marks a spec sheet.")
    front = _FRONT_MATTER.match(text)
    if front is None:
        raise FileError(path, 'Start with a line +++, then title = "..." and terms = [...], then +++.', 1)
    fields = _read_toml(path, front[1], text.count("\n", 0, front.start(1)), _FrontMatter)
    if not fields.title.strip():
        raise FileError(path, "The title is empty.", _line_of_key(text, "title"))
    terms = []
    for tag in fields.terms:
        if (term := dictionary.meaning(tag)) is None:
            cause = f"The term {tag[:SHOWN_CHARACTERS]!r} is not in {DICTIONARY_FILE}."
            raise FileError(path, cause + _hint(tag, dictionary.terms), _line_of_key(text, "terms"))
        terms.append(term)
    body = text[front.end() :].strip()
    return Article(
        id_, fields.title, tuple(dict.fromkeys(terms)), tuple(fields.questions), fields.featured, body
    )


def _read_toml(path: str, text: str, lines_before: int, kind: type[_Fields]) -> _Fields:
    try:
        # The padding makes the parser's line numbers those of the file.
        return msgspec.convert(tomllib.loads("\n" * lines_before + text), kind)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        line = re.match(r"line (\d+)", place)
        last_line = lines_before + len(text.splitlines())
        raise FileError(path, f"{cause}.", int(line[1]) if line else last_line) from error
    except RecursionError as error:
        raise FileError(path, "Lists or tables are nested too deeply.") from error
    except msgspec.ValidationError as error:
        key = re.search(r"`\$\.(\w+)|field `([^`]*)`", str(error))
        line_number = _line_of_key(text, key[1] or key[2]) if key else 1
        keys = ", ".join(kind.__struct_fields__)
        raise FileError(path, f"{error}. The keys are: {keys}.", lines_before + line_number) from error


def _check_links(path: str, text: str, articles: dict[str, str]) -> None:
    for target in _LINK_TARGET.finditer(text):
        if (link := ARTICLE_LINK.fullmatch(target[1])) and link[1] not in articles:
            cause = f"The link to {link[0][:SHOWN_CHARACTERS]} leads to no article."
            line = text.count("\n", 0, target.start()) + 1
            raise FileError(path, cause + _hint(link[1], list(articles)), line)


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
                raise FileError("product.toml", cause + _hint(item.help, list(articles)))


def _hint(name: str, known: list[str]) -> str:
    return f" Did you mean {nearest(name, known)!r}?" if known else ""


def _line_of_key(text: str, key: str) -> int:
    found = re.search(rf"""^[ \t]*\[?["']?{re.escape(key)}["']?[ \t]*[=\]]""", text, re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else 1
