"""Mends typing mistakes, towards the words that a product's help really uses."""

import re
from collections import Counter, defaultdict

from rapidfuzz import process
from rapidfuzz.distance import OSA

from pickwell.core.text.tokens import STOP_WORDS, stem

SHORTEST_MENDED = 3
SHORTEST_WITH_MISSING_LETTER = 4
SHORTEST_WITH_WRONG_LETTER = 5
SHORTEST_WITH_TWO_MISTAKES = 8
SHORTEST_HALF = 4

_PIECE = re.compile(r"\d+|\D+")


def pieces(word: str) -> list[str]:
    """Letters and digits apart, since people write both "rtx5070" and "RTX 5070"."""
    return [word] if word.isalpha() else _PIECE.findall(word)


def _is_likely_slip(word: str, known: str) -> bool:
    """A short word that is one letter off is more often another word: "rent" is not "rest"."""
    if len(word) >= SHORTEST_WITH_WRONG_LETTER or sorted(known) == sorted(word):
        return True
    return len(known) > len(word) >= SHORTEST_WITH_MISSING_LETTER


class Speller:
    def __init__(self, uses: Counter[str]) -> None:
        self._stems = {stem(word) for word in uses if word.isalpha()}
        self._words = uses.keys()
        # Few people miss the first letter, and holding it keeps unknown real words as they are.
        self._by_initial: defaultdict[str, list[str]] = defaultdict(list)
        for word in dict.fromkeys([*(word for word, _ in uses.most_common()), *sorted(STOP_WORDS)]):
            if word.isalpha():
                self._by_initial[word[0]].append(word)

    def mend(self, word: str) -> list[str]:
        """The word itself, the commonest of the nearest known words, or the two that were run together."""
        if (
            not word.isalpha()
            or len(word) < SHORTEST_MENDED
            or word in STOP_WORDS
            or stem(word) in self._stems
        ):
            return [word]
        matches = process.extract(
            word,
            self._by_initial.get(word[0], []),
            scorer=OSA.distance,
            score_cutoff=2 if len(word) >= SHORTEST_WITH_TWO_MISTAKES else 1,
        )
        for known, _, _ in matches:
            if _is_likely_slip(word, known):
                return [known]
        for cut in range(SHORTEST_HALF, len(word) - SHORTEST_HALF + 1):
            if word[:cut] in self._words and word[cut:] in self._words:
                return [word[:cut], word[cut:]]
        return [word]
