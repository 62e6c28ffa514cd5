"""From running text to the terms that are indexed."""

import re
import threading
import unicodedata
from functools import lru_cache

import snowballstemmer

_STOP_WORD_TEXT = """
    a about after again all also am an and any are as at be because been before being between both but by
    can could did do does doing during each for from had has have having he her here hers him his how i if
    in into is it its just me more most my nor of off on once only or other our out over own s said same she
    should so some such t than that the their them then there these they this those through to too under
    until up us very was we were what when where which while who whom why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORD_TEXT.split())

_WORD = re.compile(r"[^\W_]+")
_ASCII_WORDS = bytes(code if bytes([code]).isalnum() else ord(" ") for code in range(256)).lower()
_ACCENT = re.compile("[\u0300-\u036f]")

# This is the compiled PyStemmer where that is installed. Neither may be called from two threads at once.
_stemmer = snowballstemmer.stemmer("english")
_stemmer_lock = threading.Lock()


def fold(text: str) -> str:
    """Lower case without accents, so that "Amélie" and "AMELIE" compare equal."""
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()


def words(text: str) -> list[str]:
    if text.isascii():
        # The same as below, three times as fast.
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return _WORD.findall(fold(text))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


def stems(text: str) -> list[str]:
    """The Snowball stems of the words that carry meaning, in order."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]
