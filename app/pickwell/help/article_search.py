"""Scores articles against a query, by their words and by the terms that those words stand for."""

from collections import Counter
from collections.abc import Iterable
from itertools import compress
from operator import not_

from pickwell.core.text.tokens import STOP_WORDS, stem, words
from pickwell.help.documents import Manual
from pickwell.help.postings import Scores
from pickwell.help.query import FILLERS, Step
from pickwell.help.spelling import pieces
from pickwell.help.text_index import Field, TextIndex

# Set on the tuning questions of benchmarks/help_accuracy.py.
TITLE_WEIGHT = 4.0
QUESTION_WEIGHT = 2.0
KEYWORD_WEIGHT = 2.5
TAG_WEIGHT = 3.0
TERM_WEIGHT = 1.0
TERM_WORD_WEIGHT = 0.5
"""For a query word that also counts through its term."""
IMPLIED_TERM_WEIGHT = 0.7
FILLER_WEIGHT = 0.4


def _token(term: int) -> str:
    return f"#{term}"


class ArticleSearch:
    def __init__(self, manual: Manual) -> None:
        self._dictionary, articles = manual.dictionary, manual.articles
        self.word_uses: Counter[str] = Counter()
        for term, synonyms in manual.dictionary.synonyms.items():
            self.word_uses.update(words(" ".join([term, *synonyms])))
        self._headline_tokens: set[str] = set()
        self._index = TextIndex(
            [
                Field((self._headlines([article.title]) for article in articles), TITLE_WEIGHT),
                Field((self._headlines(article.questions) for article in articles), QUESTION_WEIGHT),
                Field((self._headlines(article.keywords) for article in articles), KEYWORD_WEIGHT),
                Field((map(_token, article.terms) for article in articles), TAG_WEIGHT),
                Field((self._tokens(article.text) for article in articles), 1.0),
            ]
        )

    def scores(self, steps: list[Step], implied_terms: Iterable[int] = ()) -> Scores:
        query = {_token(term): IMPLIED_TERM_WEIGHT for term in implied_terms}
        for step in steps:
            query |= {stem(word): TERM_WORD_WEIGHT for word in step.words if word not in STOP_WORDS}
            query |= {_token(mention.term): TERM_WEIGHT for mention in step.mentions}
            for word in step.loose_words:
                parts = [word] if self.uses(word) else [piece for piece in pieces(word) if len(piece) > 1]
                query |= dict.fromkeys(map(stem, parts), FILLER_WEIGHT if word in FILLERS else 1.0)
        return self._index.scores(query)

    def uses(self, word: str) -> bool:
        return stem(word) in self._index

    def is_about(self, word: str) -> bool:
        """Whether the word stands in some article's title, questions or keywords."""
        return stem(word) in self._headline_tokens

    def _headlines(self, texts: Iterable[str]) -> list[str]:
        tokens = [token for text in texts for token in self._tokens(text)]
        self._headline_tokens.update(tokens)
        return tokens

    def _tokens(self, text: str) -> list[str]:
        found = words(text)
        self.word_uses.update(found)
        stems = tuple(map(stem, found))
        tokens = list(compress(stems, map(not_, map(STOP_WORDS.__contains__, found))))
        return tokens + [_token(mention.term) for mention in self._dictionary.mentions(stems)]
