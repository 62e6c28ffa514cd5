"""Parses feeds in child processes, which die when one takes too long.

Some of feedparser's loops and regular expressions are quadratic, and nothing can interrupt a regular
expression: in the server's own process, a megabyte of blank lines would stop every thread for an hour.
"""

from collections.abc import Callable
from typing import TypeVar

from pickwell.base import limits
from pickwell.base.children import ChildDiedError, Children
from pickwell.base.errors import InvalidInputError

Parsed = TypeVar("Parsed")

# More than one, so that a slow feed holds up no other.
WORKERS = 2
LEAST_SECONDS = 0.5
SECONDS_PER_BYTE = 4e-6
MEMORY_BYTES = 700_000_000


def _load_parsers() -> None:
    import bs4  # noqa: F401
    import dateutil.parser  # noqa: F401
    import feedparser  # noqa: F401


_parsers = Children(WORKERS, memory_bytes=MEMORY_BYTES, preload=_load_parsers)


def parse_in_child(
    parse: Callable[[bytes, str, str], Parsed], data: bytes, url: str, content_type: str = ""
) -> Parsed:
    """Runs `parse_feed` or `parse_page` on what a stranger sent."""
    seconds = min(LEAST_SECONDS + SECONDS_PER_BYTE * len(data), limits.FEED_PARSE_SECONDS)
    try:
        return _parsers.run(parse, data, url, content_type, cpu_seconds=seconds)
    except ChildDiedError:
        raise InvalidInputError(
            f"Reading the feed took over {seconds:.2g} s, the most for its size "
            f"({limits.FEED_PARSE_SECONDS} s for the largest).",
            field="url",
        ) from None
