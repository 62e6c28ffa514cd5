"""Algorithm 5: simulated users read their sources and their agents' recommendations, day by day."""

import gc
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random
from time import process_time

import numpy as np
from numpy.typing import NDArray

from pickwell.evaluation.news.corpus import Corpus
from pickwell.news.agents.agent import PATIENCE_DAYS, Agent, Message, MonitoredUser, Policy
from pickwell.news.agents.learners import LEARNERS, LIKED

CHILDREN = 5


@dataclass(frozen=True, slots=True)
class Setup:
    policy: Policy = field(default_factory=Policy)
    centralized: bool = False
    users: int = 100
    interests: int = 6
    sources: int = 10
    leaving: float = 0.0
    """The share of the users who vanish halfway, with their agents. Only the others are measured."""


@dataclass(frozen=True, slots=True)
class Run:
    """Means over the users at the end of each day, and totals."""

    precision: NDArray[np.float64]
    recall: NDArray[np.float64]
    utility: NDArray[np.float64]
    common_interests: NDArray[np.float64]
    """Between a user and a neighbour."""
    messages: int
    likes: int
    seconds: float
    """Of CPU time."""


class Network:
    """The simulator's transport: a queue in memory."""

    def __init__(self) -> None:
        self.agents: list[Agent] = []
        self.gone: set[int] = set()
        self.messages = 0
        self._queue: deque[tuple[int, Message]] = deque()
        self._unreachable_since: dict[tuple[int, int], float] = {}

    def send(self, receiver: int, message: Message) -> None:
        self._queue.append((receiver, message))

    def deliver(self, now: float) -> None:
        while self._queue:
            receiver, message = self._queue.popleft()
            self.messages += 1
            if receiver not in self.gone:
                self.agents[receiver].receive(message, now)
            elif now - self._unreachable_since.setdefault((message.sender, receiver), now) >= PATIENCE_DAYS:
                self.agents[message.sender].forget(receiver)


def buddy_tree(users: int) -> Iterator[tuple[int, int]]:
    """Pairs of parent and child (section 5.1.3)."""
    return (((child - 1) // CHILDREN, child) for child in range(1, users))


class Simulation:
    def __init__(self, corpus: Corpus, setup: Setup, seed: int) -> None:
        self.corpus, self.setup = corpus, setup
        # The world is drawn apart from the agents' chances, and user by user, so that every set-up with
        # this seed meets the same articles and the same first users.
        self._world, chance = np.random.default_rng(seed), Random(seed)
        self._source_of_document = self._world.integers(setup.sources, size=corpus.library.size)
        per_user = min(setup.interests, len(corpus.topics) - 1)
        self._source = np.zeros(setup.users, np.int64)
        self._interests = np.zeros((setup.users, len(corpus.topics)), np.bool_)
        for user in range(setup.users):
            self._source[user] = self._world.integers(setup.sources)
            self._interests[user, self._world.choice(len(corpus.topics), per_user, replace=False)] = True
        self._relevant = np.array([corpus.on_topic[interests].any(axis=0) for interests in self._interests])
        self._staying = self._world.permutation(setup.users) >= int(setup.leaving * setup.users)

        self.network = Network()
        self.users = [MonitoredUser(LEARNERS[setup.policy.learner](corpus.library)) for _ in self._source]
        groups = [self.users] if setup.centralized else [[user] for user in self.users]
        self.network.agents = agents = [
            Agent(address, users, setup.policy, self.network.send, chance)
            for address, users in enumerate(groups)
        ]
        for parent, child in buddy_tree(len(agents)):
            agents[parent].befriend(child)
            agents[child].befriend(parent)

        self._readings = [deque([0.0], maxlen=setup.policy.offer_days) for _ in self.users]
        self._hits, self._misses, self._findable = np.zeros((3, setup.users), np.int64)

    def run(self, advance: Callable[[int], None] = lambda days: None) -> Run:
        started = process_time()
        measures = []
        with _without_cycle_collection():
            for day, published in enumerate(self.corpus.days):
                if day == len(self.corpus.days) // 2:
                    self.network.gone = set(np.flatnonzero(~self._staying).tolist())
                self._run_day(day, np.array(published, np.int64))
                measures.append(self._measure())
                advance(1)
        precision, recall, utility, common = np.array(measures).T
        likes = sum(len(user.liked) for user in self.users)
        return Run(precision, recall, utility, common, self.network.messages, likes, process_time() - started)

    def _run_day(self, day: int, published: NDArray[np.int64]) -> None:
        sources = self._source_of_document[published]
        issues = [published[sources == source] for source in range(self.setup.sources)]
        self._findable += (self._relevant[:, published] & (sources != self._source[:, None])).sum(axis=1)
        for turn, user in enumerate(self._world.permutation(len(self.users)).tolist()):
            if user not in self.network.gone:
                self._read(user, issues[self._source[user]], day + turn / len(self.users))
        for agent in self.network.agents:
            agent.expire(day + 1 - self.setup.policy.offer_days)

    def _read(self, number: int, issue: NDArray[np.int64], now: float) -> None:
        user, relevant = self.users[number], self._relevant[number]
        agent = self.network.agents[0 if self.setup.centralized else number]
        recommended = np.fromiter(agent.recommend(user, self._readings[number][0]), np.int64)
        self._readings[number].append(now)
        # What the user's own source brings anyway counts neither for nor against the agent.
        recommended = recommended[self._source_of_document[recommended] != self._source[number]]
        hits = np.count_nonzero(relevant[recommended])
        self._hits[number] += hits
        self._misses[number] += len(recommended) - hits

        read = np.concatenate([issue, recommended])
        liked = read[relevant[read]].tolist()
        user.remember(read[~relevant[read]].tolist())
        user.remember(liked, LIKED)
        for document in liked:
            agent.share(document, now)
            self.network.deliver(now)

    def _measure(self) -> tuple[float, float, float, float]:
        hits, misses, findable = (
            counts[self._staying] for counts in (self._hits, self._misses, self._findable)
        )
        links = [(agent.address, peer) for agent in self.network.agents for peer in agent.neighbours.memories]
        ends = self._interests[np.array(links, np.int64).reshape(-1, 2)]
        return (
            # A user who was recommended nothing counts as 0, not as perfect.
            float(np.mean(hits / (hits + misses).clip(1))),
            float(np.mean(hits / findable.clip(1))),
            float(np.mean(2 * hits - misses)),
            float(ends.all(axis=1).sum() / len(links)) if links else np.nan,
        )


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """A run makes no cycles, and each collection would walk the memories of every user."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
