"""Content-based filtering (Pagano, 2000): a profile that the user states, and one learned from ratings."""

from dataclasses import dataclass

import numpy as np

from pickwell.movies.algebra import TINY, sum_rows
from pickwell.movies.content import Content
from pickwell.movies.ratings import Floats, History
from pickwell.movies.scale import MIDDLE_STARS


@dataclass(frozen=True, slots=True)
class Taste:
    """What a user says that they want."""

    genres: tuple[str, ...] = ()
    avoided_genres: tuple[str, ...] = ()
    keywords: str = ""

    def __bool__(self) -> bool:
        return bool(self.genres or self.avoided_genres or self.keywords.strip())


@dataclass(frozen=True)
class StatedProfile:
    content: Content

    def score(self, taste: Taste) -> Floats:
        """Up to 1 for the genres and 1 for the keywords; no score for a film of an avoided genre."""
        wanted = self.content.share_of_genres(taste.genres)
        words = self.content.match_words(taste.keywords)
        avoided = self.content.share_of_genres(taste.avoided_genres) > 0
        fit = np.sqrt(wanted / (wanted.max() + TINY)) + np.sqrt(words / (words.max() + TINY))
        return np.where(avoided, np.float32(np.nan), fit)


@dataclass(frozen=True)
class LearnedProfile:
    content: Content

    def score(self, history: History) -> Floats:
        """Rocchio's rule: the words and genres of liked films count for, and of disliked ones against."""
        weights = (history.stars - MIDDLE_STARS) / max(len(history), 1)
        content = self.content
        words = content.terms @ sum_rows(content.terms, history.films, weights)
        return np.asarray(words + content.genres @ sum_rows(content.genres, history.films, weights) / 10)
