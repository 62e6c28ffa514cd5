"""Phrases that messages share."""

from collections.abc import Iterable, Sequence

from pickwell.base.errors import SHOWN_CHARACTERS, hint_for, nearest

LISTED = 10


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Empty if no known name is at all like it."""
    return hint_for(name, nearest(name, known))


def quoted(text: object) -> str:
    return repr(str(text)[:SHOWN_CHARACTERS])


def listing(names: Iterable[str], most: int = LISTED) -> str:
    """For lists of any length: "a, b and 12 more"."""
    shown = [name[:SHOWN_CHARACTERS] for name in names]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def listed(names: Sequence[str]) -> str:
    """For a few names in a sentence: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def label_for(id_: str) -> str:
    """The label of something that was given none: "Video card" for video_card."""
    words = id_.replace("_", " ").strip()
    return words[:1].upper() + words[1:]
