"""The three recommenders of Olsson (2003), Paper III, section 3.

A neighbour is one of the k profiles that share most selections, or one that ties with the k-th.
"""

from dataclasses import dataclass

import numpy as np

from pickwell.catalog.index import OPEN, Choices
from pickwell.core.ranking import nearest
from pickwell.recommend.kernels import Rows, Weights
from pickwell.recommend.profiles import Profiles, thin
from pickwell.recommend.questions import DEFAULT_NEIGHBOURS, Questions
from pickwell.recommend.value_layout import Floats

UNVOTED = 1e-12
"""The share that is spread by popularity, to order the values that no neighbour holds."""


@dataclass(frozen=True)
class Voter:
    profiles: Profiles
    k: int = DEFAULT_NEIGHBOURS

    def score(self, questions: Questions) -> Floats:
        asked = zip(questions.selections, questions.targets, strict=True)
        votes = np.array([self.votes(choices, targets) for choices, targets in asked])
        return self.profiles.layout.shares(
            self.profiles.layout.shares(votes) + UNVOTED * self.profiles.popularity
        )

    def votes(self, choices: Choices, targets: Rows) -> Floats:
        raise NotImplementedError

    def neighbours(self, choices: Choices) -> tuple[Rows, Weights, Rows]:
        """Their rows, how many profiles each stands for, and how many selections each does not share."""
        mismatches = self.profiles.mismatches(choices)
        rows = nearest(-mismatches, self.k, self.profiles.counts)
        rows, counts = thin(rows, self.profiles.counts)
        return rows, counts, mismatches[rows].astype(np.int64)


class WeightedMajorityVoter(Voter):
    """Section 3.1: each neighbour votes with the number of selections that it shares."""

    def votes(self, choices: Choices, targets: Rows) -> Floats:
        rows, counts, mismatches = self.neighbours(choices)
        shared = np.count_nonzero(choices != OPEN) - mismatches
        return self.profiles.tally(rows, counts * shared if shared.any() else counts, targets)


class NaiveBayesVoter(Voter):
    """Section 3.3: f(s) / k times, for each selection t, (f(s and t) + 1) / (f(s) + k)."""

    def votes(self, choices: Choices, targets: Rows) -> Floats:
        profiles, layout = self.profiles, self.profiles.layout
        rows, counts, mismatches = self.neighbours(choices)
        holders = profiles.tally(rows, counts, targets)
        held = np.flatnonzero(holders)
        selected = np.flatnonzero(choices != OPEN)
        rows, counts = rows[mismatches > 0], counts[mismatches > 0]
        differs = profiles.flat(rows, selected) != layout.flat(choices)[selected]
        disputed = np.flatnonzero(differs.any(axis=0))

        # Where all neighbours share a selection, f(s and t) is f(s).
        logs = np.log(holders[held]) - len(selected) * np.log(holders[held] + self.k)
        logs += (len(selected) - len(disputed)) * np.log1p(holders[held])
        for column in differs.T[disputed]:
            logs += np.log1p((holders - profiles.tally(rows[column], counts[column], targets))[held])
        highest = np.full(len(layout.sizes), -np.inf)
        np.maximum.at(highest, layout.attribute_of[held], logs)
        holders[held] = np.exp(logs - highest[layout.attribute_of[held]])
        return holders


class MostPopularChoice(Voter):
    """Section 3.2, which scores whole neighbours. A value gets the score of the best one that holds it."""

    def votes(self, choices: Choices, targets: Rows) -> Floats:
        rows, logs = self.configurations(choices)
        best = np.zeros(self.profiles.layout.values + 1)
        scores = np.repeat(np.exp(logs - logs.max()), len(targets))
        np.maximum.at(best, self.profiles.flat(rows, targets).ravel(), scores)
        return best[:-1]

    def configurations(self, choices: Choices) -> tuple[Rows, Floats]:
        """The neighbours, and the logarithm of each one's score."""
        profiles, layout = self.profiles, self.profiles.layout
        rows, counts, mismatches = self.neighbours(choices)
        counts = self._within_k(counts, mismatches)
        selected, sought = np.flatnonzero(choices != OPEN), np.flatnonzero(choices == OPEN)
        holders = profiles.tally(rows, counts, sought)
        values = profiles.flat(rows, sought)
        # A cell that a sale lacks counts as the rarest value possible, or gaps would make it popular.
        logs = (
            np.log(np.append(np.maximum(holders, counts.min()), counts.min()) / self.k)
            .take(values)
            .sum(axis=1)
        )
        if not mismatches.any():
            # Distinct rows that share all selections differ in what is sought, so each is its own group.
            return rows, logs + len(selected) * np.log((counts + 1) / (counts + self.k))

        as_bytes = np.pad(values, ((0, 0), (0, 1))) if not len(sought) else values
        groups = np.unique(as_bytes.view(f"V{as_bytes[0].nbytes}").ravel(), return_inverse=True)[1]
        alike = np.bincount(groups, counts)
        shares = profiles.flat(rows, selected) == layout.flat(choices)[selected]
        cells = groups[:, None] * len(selected) + np.arange(len(selected))
        agreeing = np.bincount(cells.ravel(), (counts[:, None] * shares).ravel()).reshape(len(alike), -1)
        return rows, logs + np.log((agreeing + 1) / (alike[:, None] + self.k)).sum(axis=1)[groups]

    def _within_k(self, counts: Weights, mismatches: Rows) -> Weights:
        """Tied neighbours share the places left of k, as the m-estimates assume k neighbours in all."""
        tied = mismatches == mismatches.max()
        share = min(1.0, max(1.0, self.k - counts[~tied].sum()) / counts[tied].sum())
        return np.where(tied, share * counts, counts)
