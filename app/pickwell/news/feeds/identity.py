"""Telling whether two entries are the same article, or the same story."""

from collections import Counter
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple

from pickwell.core.text.tokens import words
from pickwell.news.feeds.addresses import canonical
from pickwell.news.feeds.parse import Entry

LEAD_WORDS = 30
# Shorter texts, such as "Links" or "Weekly open thread", recur without being the same story.
TELLING_LEAD_WORDS = 12
TELLING_TITLE_WORDS = 6


class Keys(NamedTuple):
    guid_key: str | None
    url_key: str | None
    title_key: str | None
    lead_key: str | None
    body_key: str | None
    date_key: str
    revision: str


# From the surest sign that an entry is an edition of a stored article to the weakest.
_SIGNS = (
    ("revision",),
    ("guid_key", "date_key"),
    ("guid_key", "title_key"),
    ("guid_key", "body_key"),
    ("guid_key",),
    ("url_key", "title_key"),
    ("url_key", "body_key"),
    ("url_key", "date_key"),
    ("body_key", "date_key"),
    ("title_key", "date_key"),
)


def _key(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=10).hexdigest()


def keys_of(entries: Sequence[Entry]) -> list[Keys]:
    """An address that several entries of a feed share, often its home page, identifies none of them."""
    urls = [entry.url and canonical(entry.url) for entry in entries]
    uses = Counter(urls)
    return [_keys(entry, url if uses[url] == 1 else None) for entry, url in zip(entries, urls, strict=True)]


def _keys(entry: Entry, url: str | None) -> Keys:
    title, lead = words(entry.title), words(entry.text[: 20 * LEAD_WORDS])[:LEAD_WORDS]
    is_telling = len(title) + len(lead) >= TELLING_LEAD_WORDS
    return Keys(
        guid_key=_key(entry.guid) if entry.guid else url and _key(url),
        url_key=url and _key(url),
        title_key=_key(title or entry.title),
        lead_key=_key(title, lead) if is_telling else None,
        body_key=_key(entry.text) if entry.text else None,
        date_key=entry.published.isoformat() if entry.published else "",
        revision=_key(entry.guid, entry.url, entry.title, entry.html, entry.published),
    )


def has_telling_title(entry: Entry) -> bool:
    return len(words(entry.title)) >= TELLING_TITLE_WORDS


def match_editions(listed: Sequence[Keys], stored: Mapping[int, Keys]) -> dict[int, int]:
    """The stored article of each listed entry, by position, that is not new.

    A sign counts only where it singles out one on each side, so that a feed that reuses an id or a
    title loses no article by it.
    """
    matches: dict[int, int] = {}
    open_listed, open_stored = dict(enumerate(listed)), dict(stored)
    for sign in _SIGNS:
        if not open_listed:
            break
        articles = _singled_out(open_stored, sign)
        for value, position in _singled_out(open_listed, sign).items():
            if value in articles and not _contradict(sign, listed[position], stored[articles[value]]):
                matches[position] = articles[value]
                del open_listed[position], open_stored[articles[value]]
    return matches


def _contradict(sign: Sequence[str], listed: Keys, stored: Keys) -> bool:
    """Without dates, a recurring title or text says too little against a new id and a new address."""
    is_undated = "date_key" in sign and not listed.date_key
    return is_undated and "guid_key" not in sign and listed.guid_key != stored.guid_key


def _singled_out(keys: Mapping[int, Keys], sign: Sequence[str]) -> dict[tuple[object, ...], int]:
    values = {number: tuple(getattr(each, name) for name in sign) for number, each in keys.items()}
    uses = Counter(values.values())
    return {value: number for number, value in values.items() if uses[value] == 1 and None not in value}
