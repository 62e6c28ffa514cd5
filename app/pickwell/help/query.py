"""What a query says, once its typing mistakes are mended. It is a path of steps: "ram for games > DDR5"."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Self

from rapidfuzz import process
from rapidfuzz.distance import OSA

from pickwell.core.text.tokens import STOP_WORDS, stem, words
from pickwell.help.dictionary import STEP_SEPARATOR, Dictionary, Mention

_FILLER_TEXT = """
    actually anything cant choose dont doesnt else even get getting give go going good got hello help hi im
    isnt ive just kind know let like little look looking lot lots make many may maybe mostly much need needs
    no not ok okay one ones pick please possible really say says should something sort still stuff sure take
    tell thanks thing things think type use using want wanted wants way whats will wont yes
"""
FILLERS = frozenset(_FILLER_TEXT.split())
"""Common in questions but rare in articles, so that their rarity would pass for meaning."""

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


@dataclass(slots=True)
class Step:
    typed: str
    mended: str
    """As typed, unless it had typing mistakes."""
    words: tuple[str, ...]
    mentions: tuple[Mention, ...]
    loose_words: list[str]
    """Those that carry meaning but stand for no term."""
    is_topic: bool
    """A step that is one term and no more asks for exactly that term's cluster."""

    @classmethod
    def of(cls, typed: str, dictionary: Dictionary, speller: Speller) -> Self:
        found, mended = words(typed), []
        for word in found:
            mended += [word] if word in FILLERS else speller.mend(word)
        mentions = tuple(dictionary.mentions(tuple(map(stem, mended))))
        loose = mended.copy()
        for _, start, end in reversed(mentions):
            del loose[start:end]
        return cls(
            typed=typed.strip(),
            mended=typed.strip() if mended == found else " ".join(mended),
            words=tuple(mended),
            mentions=mentions,
            loose_words=[word for word in loose if word not in STOP_WORDS],
            is_topic=len(mentions) == 1 and not loose,
        )

    def without(self, term: int) -> str:
        kept = list(self.words)
        for mention in reversed(self.mentions):
            if mention.term == term:
                del kept[mention.start : mention.end]
        if len(kept) == len(self.words):
            return self.typed
        return "" if STOP_WORDS.issuperset(kept) else " ".join(kept)


def read_query(text: str, dictionary: Dictionary, speller: Speller) -> list[Step]:
    steps = (Step.of(typed, dictionary, speller) for typed in text.split(STEP_SEPARATOR))
    return [step for step in steps if step.words]


def write_query(steps: list[str]) -> str:
    return f" {STEP_SEPARATOR} ".join(filter(None, steps))


def terms_of(steps: list[Step]) -> list[int]:
    return list(dict.fromkeys(mention.term for step in steps for mention in step.mentions))
