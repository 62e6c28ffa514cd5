"""What a query says. It is a path of steps, such as "ram for games > DDR5"."""

from dataclasses import dataclass
from typing import Self

from pickwell.help.dictionary import Dictionary, Mention
from pickwell.help.documents import STEP_SEPARATOR
from pickwell.help.spelling import Speller
from pickwell.text.tokens import STOP_WORDS, stem, words

_FILLER_TEXT = """
    actually anything cant choose dont doesnt else even get getting give go going good got hello help hi im
    isnt ive just kind know let like little look looking lot lots make many may maybe mostly much need needs
    no not ok okay one ones pick please possible really say says should something sort still stuff sure take
    tell thanks thing things think type use using want wanted wants way whats will wont yes
"""
FILLERS = frozenset(_FILLER_TEXT.split())
"""Common in questions but rare in articles, so that their rarity would pass for meaning."""


@dataclass(frozen=True, slots=True)
class Step:
    typed: str
    words: tuple[str, ...]
    """With typing mistakes mended."""
    mentions: tuple[Mention, ...]

    @classmethod
    def of(cls, typed: str, dictionary: Dictionary, speller: Speller) -> Self:
        mended = tuple(
            known for word in words(typed) for known in ([word] if word in FILLERS else speller.mend(word))
        )
        return cls(typed.strip(), mended, tuple(dictionary.mentions(tuple(map(stem, mended)))))

    @property
    def mended(self) -> str:
        return self.typed if list(self.words) == words(self.typed) else " ".join(self.words)

    @property
    def loose_words(self) -> list[str]:
        """Those that carry meaning but stand for no term."""
        covered = {place for mention in self.mentions for place in range(mention.start, mention.end)}
        return [
            word for place, word in enumerate(self.words) if place not in covered and word not in STOP_WORDS
        ]

    @property
    def is_topic(self) -> bool:
        """A step that is one term and no more asks for exactly that term's cluster."""
        return [(mention.start, mention.end) for mention in self.mentions] == [(0, len(self.words))]

    def without(self, term: int) -> str:
        dropped = {
            place
            for mention in self.mentions
            if mention.term == term
            for place in range(mention.start, mention.end)
        }
        kept = [word for place, word in enumerate(self.words) if place not in dropped]
        if not dropped:
            return self.typed
        return "" if STOP_WORDS.issuperset(kept) else " ".join(kept)


def read_query(text: str, dictionary: Dictionary, speller: Speller) -> list[Step]:
    steps = (Step.of(typed, dictionary, speller) for typed in text.split(STEP_SEPARATOR))
    return [step for step in steps if step.words]


def write_query(steps: list[str]) -> str:
    return f" {STEP_SEPARATOR} ".join(filter(None, steps))


def terms_of(steps: list[Step]) -> list[int]:
    return list(dict.fromkeys(mention.term for step in steps for mention in step.mentions))
