"""An agent's good and potentially good neighbours (Paper I, section 4.5)."""

from collections.abc import Collection, Iterable
from itertools import combinations
from math import sqrt
from random import Random


def similarity(first: int, second: int) -> float:
    """The cosine of two document memories, which are sets of bits."""
    common = (first & second).bit_count()
    return common / sqrt(first.bit_count() * second.bit_count()) if common else 0.0


class Neighbourhood:
    """Merged memories grow with the network, so they are kept as bits, which compare at a steady cost."""

    def __init__(self, size: int, most_potential: int) -> None:
        self.size, self.most_potential = size, most_potential
        self.good: list[int] = []
        self.potential: list[int] = []
        self.memories: dict[int, int] = {}
        """For each neighbour, a bit for each document known to be relevant there."""
        self._places: dict[int, int] = {}
        self._tastes: list[int] = []
        self._likes_in_tastes = -1

    def documents(self, peer: int) -> set[int]:
        memory = self.memories[peer]
        return {document for document, place in self._places.items() if memory >> place & 1}

    def note(self, peer: int, document: int) -> None:
        if peer in self.memories:
            self.memories[peer] |= 1 << self._places.setdefault(document, len(self._places))

    def add(self, peer: int, documents: Iterable[int], tastes: Collection[set[int]], random: Random) -> None:
        """Takes in a peer, making room if need be. `tastes` holds each user's likes, which only grow."""
        if peer in self.memories:
            return
        if len(self.good) < self.size - self.most_potential:
            self.good.append(peer)
        else:
            if len(self.potential) >= self.most_potential:
                self._promote(tastes)
                self._merge(random)
            self.potential.append(peer)
        self.memories[peer] = self._bits(documents)

    def drop(self, peer: int) -> None:
        if self.memories.pop(peer, None) is not None:
            (self.good if peer in self.good else self.potential).remove(peer)

    def _bits(self, documents: Iterable[int]) -> int:
        places = self._places
        return sum(1 << places.setdefault(document, len(places)) for document in set(documents))

    def _promote(self, tastes: Collection[set[int]]) -> None:
        if not self.good or not tastes:
            return
        if (likes := sum(map(len, tastes))) != self._likes_in_tastes:
            self._tastes, self._likes_in_tastes = [self._bits(taste) for taste in tastes], likes
        closeness = dict.fromkeys(self.memories, 0.0)
        for taste in self._tastes:
            for peer, memory in self.memories.items():
                closeness[peer] = max(closeness[peer], similarity(memory, taste))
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
        memories[kept] |= memories[dropped]
        self.drop(dropped)
