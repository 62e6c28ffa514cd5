"""An agent's good and potentially good neighbours (Paper I, section 4.5)."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import combinations
from math import sqrt
from random import Random


def similarity(first: set[int], second: set[int]) -> float:
    """The cosine of two document memories."""
    return len(first & second) / sqrt(len(first) * len(second)) if first and second else 0.0


@dataclass(slots=True)
class Neighbourhood:
    size: int
    most_potential: int
    good: list[int] = field(default_factory=list)
    potential: list[int] = field(default_factory=list)
    memories: dict[int, set[int]] = field(default_factory=dict)
    """For each neighbour, the documents known to be relevant there."""

    def note(self, peer: int, document: int) -> None:
        if peer in self.memories:
            self.memories[peer].add(document)

    def add(self, peer: int, documents: Iterable[int], tastes: Collection[set[int]], random: Random) -> None:
        """Takes in a peer, making room if need be. `tastes` holds what each monitored user likes."""
        if peer in self.memories:
            return
        if len(self.good) < self.size - self.most_potential:
            self.good.append(peer)
        else:
            if len(self.potential) >= self.most_potential:
                self._promote(tastes)
                self._merge(random)
            self.potential.append(peer)
        self.memories[peer] = set(documents)

    def drop(self, peer: int) -> None:
        if self.memories.pop(peer, None) is not None:
            (self.good if peer in self.good else self.potential).remove(peer)

    def _promote(self, tastes: Collection[set[int]]) -> None:
        if not self.good or not tastes:
            return
        closeness = {
            peer: max([similarity(memory, taste) for taste in tastes])
            for peer, memory in self.memories.items()
        }
        worst = min(self.good, key=closeness.__getitem__)
        best = max(self.potential, key=closeness.__getitem__)
        if closeness[best] > closeness[worst]:
            self.good[self.good.index(worst)] = best
            self.potential[self.potential.index(best)] = worst

    def _merge(self, random: Random) -> None:
        """One of the two most alike stands for both from now on, which keeps the set diverse."""
        memories = self.memories
        if len(self.potential) == 1:
            self.drop(self.potential[0])
            return
        kept, dropped = max(
            combinations(self.potential, 2), key=lambda pair: similarity(memories[pair[0]], memories[pair[1]])
        )
        if random.random() <= 0.5:
            kept, dropped = dropped, kept
        smaller, larger = sorted((memories[kept], memories[dropped]), key=len)
        larger |= smaller
        memories[kept] = larger
        self.drop(dropped)
