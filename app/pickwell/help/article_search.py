"""Scores articles against a query, by their words and by the terms that those words stand for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, compress, pairwise
from operator import not_

from pickwell.catalog.model import Product
from pickwell.core.text.tokens import STOP_WORDS, stem, words
from pickwell.help.dictionary import Dictionary, Phrase
from pickwell.help.documents import STANDARD_ARTICLES, Manual
from pickwell.help.query import FILLERS, Step, pieces
from pickwell.help.text_index import Field, Scores, TextIndex

# Set on the tuning questions of benchmarks/help_accuracy.py.
TITLE_WEIGHT = 4.0
QUESTION_WEIGHT = 2.0
KEYWORD_WEIGHT = 2.5
TAG_WEIGHT = 3.0
TERM_WEIGHT = 1.0
TERM_WORD_WEIGHT = 0.35
"""For a query word that also counts through its term."""
IMPLIED_TERM_WEIGHT = 1.0
FILLER_WEIGHT = 0.4
SENSE_WEIGHT = 0.5
"""For a word of like meaning."""
PAIR_WEIGHT = 0.4
"""For two words in a row, as in a title or a question: "how much", "too long"."""


def _token(term: int) -> str:
    return f"#{term}"


@cache
def _thesaurus() -> Dictionary:
    lines = (STANDARD_ARTICLES / "thesaurus.txt").read_text("utf-8").splitlines()
    return Dictionary({first: others for first, *others in (line.split(", ") for line in lines)})


def _senses(stems: Phrase) -> list[str]:
    return [f"~{mention.term}" for mention in _thesaurus().mentions(stems)]


def _pairs(found: Sequence[str]) -> list[str]:
    return [f"{stem(one)} {stem(other)}" for one, other in pairwise(found) if not {one, other} <= STOP_WORDS]


def _hints(manual: Manual, product: Product) -> Dictionary:
    """What asks for an answer also hints at its topic, as a game's title does at games."""
    dictionary, phrases = manual.dictionary, defaultdict[str, list[str]](list)
    for attribute in product.attributes:
        stated = manual.needs.get(attribute.id, {})
        for value in attribute.values if stated else ():
            said = [phrase.removeprefix("not ") for phrase in stated.get(value.id, ())]
            terms = Counter(term for text in (attribute.label, *said) for term in dictionary.terms_in(text))
            for term, _ in terms.most_common(1):
                phrases[dictionary.terms[term]] += said
    return Dictionary(phrases)


class ArticleSearch:
    def __init__(self, manual: Manual, product: Product) -> None:
        self._dictionary, articles = manual.dictionary, manual.articles
        self.word_uses: Counter[str] = Counter()
        for term, synonyms in manual.dictionary.synonyms.items():
            self.word_uses.update(words(" ".join([term, *synonyms])))
        self._hints = _hints(manual, product)
        for phrases in (self._hints.synonyms, manual.wordings, _thesaurus().synonyms):
            self.word_uses.update(words(" ".join(chain(phrases, *phrases.values()))))
        self._headline_tokens: set[str] = set()
        self._index = TextIndex(
            [
                Field((self._headlines([article.title]) for article in articles), TITLE_WEIGHT),
                Field((self._headlines(article.questions) for article in articles), QUESTION_WEIGHT),
                Field((self._headlines(article.keywords) for article in articles), KEYWORD_WEIGHT),
                Field((map(_token, article.terms) for article in articles), TAG_WEIGHT),
                Field((self._tokens(words(article.text)) for article in articles), 1.0),
            ]
        )

    def scores(self, steps: list[Step], implied_terms: Iterable[int] = ()) -> Scores:
        query = {_token(term): IMPLIED_TERM_WEIGHT for term in implied_terms}
        for step in steps:
            for hint in self._hints.mentions(tuple(map(stem, step.words))):
                if (term := self._dictionary.meaning(self._hints.terms[hint.term])) is not None:
                    query.setdefault(_token(term), IMPLIED_TERM_WEIGHT)
            query |= {stem(word): TERM_WORD_WEIGHT for word in step.words if word not in STOP_WORDS}
            query |= {_token(mention.term): TERM_WEIGHT for mention in step.mentions}
            query |= dict.fromkeys(_senses(tuple(map(stem, step.words))), SENSE_WEIGHT)
            query |= dict.fromkeys(_pairs(step.words), PAIR_WEIGHT)
            for word in step.loose_words:
                parts = [word] if self.uses(word) else [piece for piece in pieces(word) if len(piece) > 1]
                query |= dict.fromkeys(map(stem, parts), FILLER_WEIGHT if word in FILLERS else 1.0)
        return self._index.scores(query)

    def uses(self, word: str) -> bool:
        return stem(word) in self._index

    def is_about(self, word: str) -> bool:
        """Whether the word stands in some article's title, questions or keywords."""
        return stem(word) in self._headline_tokens

    def _headlines(self, texts: Sequence[str]) -> list[str]:
        lines = list(map(words, texts))
        tokens = list(chain.from_iterable(map(self._tokens, lines)))
        self._headline_tokens.update(tokens)
        return [*tokens, *chain.from_iterable(map(_pairs, lines))]

    def _tokens(self, found: list[str]) -> list[str]:
        self.word_uses.update(found)
        stems = tuple(map(stem, found))
        tokens = list(compress(stems, map(not_, map(STOP_WORDS.__contains__, found))))
        tokens += [_token(mention.term) for mention in self._dictionary.mentions(stems)]
        return tokens + _senses(stems)
