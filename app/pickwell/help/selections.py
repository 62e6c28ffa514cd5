"""How much each document has to do with the shopper's selections."""

import numpy as np

from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import NONE_ID
from pickwell.help.library import Library
from pickwell.help.postings import Rows, Scores

BOOST = 0.4
"""What the most relevant documents gain: a selected part's sheet, and the article on a broken rule."""
# As shares of that.
SHARED_TERMS = 0.4
SELECTED_ATTRIBUTE = 0.2


class Selections:
    def __init__(self, library: Library, choices: Choices) -> None:
        self._library = library
        self._build: list[int] = choices.tolist()
        self._selected = {position for position, value in enumerate(self._build) if value != OPEN}
        self.sheets: set[int] = set()
        self._guides: set[int] = set()
        self._subjects: list[list[int]] = []
        for position in self._selected:
            attribute, place = library.product.attributes[position], self._build[position]
            if attribute.values[place].id == NONE_ID:
                continue
            if attribute.help in library.article_rows:
                self._guides.add(library.article_rows[attribute.help])
            if (sheet := library.sheets.number(position, place)) is not None:
                self.sheets.add(sheet)
            self._subjects.append(library.terms_of(position, place))

    def boost_articles(self, rows: Rows, scores: Scores) -> Scores:
        if not self._selected or not len(rows):
            return scores
        overlap = self._library.hierarchy.overlap(self._subjects)
        factors = 1 + overlap[rows] * (BOOST * SHARED_TERMS / (overlap.item(overlap.argmax()) or 1))
        # Checking rules is the dear part, so only those that these articles explain are checked.
        places = self._library.about_choices[rows].nonzero()[0]
        for place, row in zip(places.tolist(), rows[places].tolist(), strict=True):
            if self._breaks_rule(row):
                factors[place] = 1 + BOOST
            elif row in self._guides:
                factors[place] += BOOST * SELECTED_ATTRIBUTE
        return np.multiply(scores, factors)

    def boost_sheets(self, scores: Scores) -> Scores:
        """Changes the scores of all sheets in place."""
        for sheet in self.sheets:
            scores[sheet] *= 1 + BOOST
        return scores

    def _breaks_rule(self, row: int) -> bool:
        for rule in self._library.explained_rules.get(row, ()):
            if not self._selected.isdisjoint(rule.scope) and rule.check(self._build) == 0:
                return True
        return False
