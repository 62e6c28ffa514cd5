"""The recommender agent (Paper I, Algorithms 2 to 4). It knows nothing of how its messages travel.

Peers are numbers that the transport gives meaning to. The paper addresses users; here a message names
only their agents, so that a server never says which of its readers liked something.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

import numpy as np

from pickwell.base.errors import InvalidInputError
from pickwell.core.ranking import rank
from pickwell.news.agents.learners import LIKED, PASSED_OVER, LearnerName, TasteModel
from pickwell.news.agents.neighbourhood import Neighbourhood

# A transport has the agent forget a peer that has been unreachable for this long.
PATIENCE_DAYS = 7


@dataclass(frozen=True, slots=True)
class Policy:
    learner: LearnerName = "svm"
    neighbours: int = 6
    potential: int = 4
    exploration: float = 0.3
    ttl: int = 2
    echoes: bool = False
    """Whether to send a document to peers that are known to have it, as the paper does."""
    predicted_feedback: bool = False
    """Whether feedback reports a model's prediction, as in the paper, or only an actual like."""
    offer_days: int = 7
    """How long a document stays on offer, to be judged again as the model learns. The paper judges once."""

    def __post_init__(self) -> None:
        if not 1 <= self.potential <= self.neighbours:
            raise InvalidInputError(
                f"The potential neighbours must number 1 to {self.neighbours}, not {self.potential}."
            )


PAPER_POLICY = Policy(learner="paper", echoes=True, predicted_feedback=True, offer_days=1)


class Recommendation(NamedTuple):
    sender: int
    origin: int
    document: int
    ttl: int
    """How many more times it may be forwarded."""


class Feedback(NamedTuple):
    sender: int
    document: int


Message = Recommendation | Feedback
Send = Callable[[int, Message], None]


@dataclass(slots=True)
class Trail:
    """What an agent knows of one document's travels."""

    offered: float = 0.0
    """When it last came in or was liked here, by the transport's clock."""
    sender: int | None = None
    """Who brought it first, until they have had their feedback."""
    holders: set[int] = field(default_factory=set)
    """The peers known to have it."""


class MonitoredUser:
    """One reader's model, with the memories of relevant and of seen documents (section 4.2)."""

    def __init__(self, model: TasteModel) -> None:
        self.model = model
        self.liked: set[int] = set()
        self.seen: set[int] = set()

    def remember(self, documents: Sequence[int], interest: float = PASSED_OVER) -> None:
        """Algorithm 1, and line 1 of Algorithm 2."""
        self.seen.update(documents)
        if interest == LIKED:
            self.liked.update(documents)
        self.model.learn(documents, interest)

    def would_like(self, document: int) -> bool:
        if document in self.liked:
            return True
        return bool(self.model.score(np.array([document]))[0] > self.model.threshold)

    def select(self, offered: Iterable[int], threshold: float | None = None) -> dict[int, float]:
        """The scores of the unseen documents that pass the threshold, best first.

        The paper filters a document when it arrives. A model changes only when its user reads, so
        filtering at the next reading selects the same documents.
        """
        unseen = np.array([document for document in offered if document not in self.seen], np.int64)
        scores = self.model.score(unseen)
        best = rank(scores, allowed=scores > (self.model.threshold if threshold is None else threshold))
        return dict(zip(unseen[best].tolist(), scores[best].tolist(), strict=True))


class Agent:
    def __init__(
        self, address: int, users: Sequence[MonitoredUser], policy: Policy, send: Send, random: Random
    ) -> None:
        self.address = address
        self.users = users
        self.policy = policy
        self.neighbours = Neighbourhood(policy.neighbours, policy.potential)
        self.trails: dict[int, Trail] = {}
        """The documents on offer to the monitored users."""
        self._send = send
        self._random = random

    def befriend(self, peer: int, documents: Iterable[int] = ()) -> None:
        self.neighbours.add(peer, documents, [user.liked for user in self.users], self._random)

    def forget(self, peer: int) -> None:
        self.neighbours.drop(peer)

    def recommend(self, user: MonitoredUser, since: float) -> dict[int, float]:
        """Lines 2 to 6 of Algorithm 2 and 13 to 17 of Algorithm 3: the user's unread queue, with scores."""
        return user.select(document for document, trail in self.trails.items() if trail.offered >= since)

    def expire(self, before: float) -> None:
        self.trails = {document: trail for document, trail in self.trails.items() if trail.offered >= before}

    def share(self, document: int, now: float) -> None:
        """Algorithm 2: a monitored user finds the document relevant."""
        trail = self._trail(document, now)
        if trail.sender is not None and not self.policy.predicted_feedback:
            self._send(trail.sender, Feedback(self.address, document))
            trail.sender = None
        self._pass_on(Recommendation(self.address, self.address, document, self.policy.ttl - 1), trail)

    def receive(self, message: Message, now: float) -> None:
        if isinstance(message, Feedback):
            self.neighbours.note(message.sender, message.document)  # Algorithm 4
        else:
            self._receive_recommendation(message, now)

    def _receive_recommendation(self, message: Recommendation, now: float) -> None:
        """Algorithm 3."""
        sender, origin, document, ttl = message
        policy = self.policy
        trail = self._trail(document, now, sender)
        is_news = policy.echoes or origin not in trail.holders
        trail.holders.add(sender)
        trail.holders.add(origin)

        if origin in self.neighbours.memories:
            self.neighbours.note(origin, document)
        elif is_news and origin != self.address and (self._explores() or self._is_relevant(document)):
            self.befriend(origin, [document])
        if ttl > 0:
            self._pass_on(Recommendation(self.address, origin, document, ttl - 1), trail)
        if policy.predicted_feedback and self._is_relevant(document):
            self._send(sender, Feedback(self.address, document))

    def _pass_on(self, message: Recommendation, trail: Trail) -> None:
        for peer in self.neighbours.memories:
            if self.policy.echoes or peer not in trail.holders:
                trail.holders.add(peer)
                self._send(peer, message)

    def _explores(self) -> bool:
        return self._random.random() < self.policy.exploration

    def _is_relevant(self, document: int) -> bool:
        return any(user.would_like(document) for user in self.users)

    def _trail(self, document: int, now: float, sender: int | None = None) -> Trail:
        trail = self.trails.get(document)
        if trail is None:
            trail = self.trails[document] = Trail(sender=sender)
        trail.offered = now
        return trail
