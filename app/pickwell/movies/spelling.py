"""A film's names and year, from its title as a file spells it."""

import re

_ARTICLES = "The|A|An|La|Le|Les|L'|Il|El|Los|Las|Der|Die|Das|Det|De|Den|Un|Une|Una"
_ARTICLE_LAST = re.compile(rf"(.+), ({_ARTICLES})")
_YEAR_LAST = re.compile(r"\s?\((\d{4})(?:[-–]\d{0,4})?\)$")
_OTHER_TITLE_LAST = re.compile(r"(?<=\S) \((?:a\.k\.a\.? ?)?([^()]+)\)$")


def split_year(title: str) -> tuple[str, int | None]:
    """Takes the year from a title such as `Heat (1995)`."""
    found = _YEAR_LAST.search(title)
    return (title[: found.start()].strip(), int(found[1])) if found and found.start() else (title, None)


def spellings(title: str) -> list[str]:
    """The title as people say it, then any others that MovieLens has put in brackets behind it."""
    others: list[str] = []
    while found := _OTHER_TITLE_LAST.search(title):
        title, others = title[: found.start()], [found[1], *others]
    return [_article_first(spelling) for spelling in (title, *others)]


def named(title: str, year: int | None) -> tuple[list[str], int | None]:
    """A film's names and year. A title that ends in its year is taken to be in MovieLens's style."""
    bare, year_in_title = split_year(title)
    return spellings(bare) if year_in_title else [_article_first(title)], year or year_in_title


def _article_first(title: str) -> str:
    found = _ARTICLE_LAST.fullmatch(title)
    return f"{found[2]} {found[1]}".replace("L' ", "L'") if found else title
