"""What a query says. It is a path of steps, such as "ram for games > DDR5"."""

from dataclasses import dataclass
from typing import Self

from pickwell.core.text.tokens import STOP_WORDS, stem, words
from pickwell.help.dictionary import Dictionary, Mention
from pickwell.help.documents import STEP_SEPARATOR
from pickwell.help.spelling import Speller

_FILLER_TEXT = """
    actually anything cant choose dont doesnt else even get getting give go going good got hello help hi im
    isnt ive just kind know let like little look looking lot lots make many may maybe mostly much need needs
    no not ok okay one ones pick please possible really say says should something sort still stuff sure take
    tell thanks thing things think type use using want wanted wants way whats will wont yes
"""
FILLERS = frozenset(_FILLER_TEXT.split())
"""Common in questions but rare in articles, so that their rarity would pass for meaning."""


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
