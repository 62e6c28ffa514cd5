"""What users do without rating, and how much liking it is taken to show."""

from dataclasses import dataclass
from typing import Literal

EventType = Literal["viewed", "bought", "time_spent"]

VIEWED_STARS, BOUGHT_STARS = 3.5, 4.5
GLANCE_STARS, ENGROSSED_STARS = 3.0, 4.0
GLANCE_SECONDS, HALF_ENGROSSED_SECONDS = 10, 120


@dataclass(frozen=True, slots=True)
class Event:
    movie: str
    type: EventType
    seconds: float = 0
    id: str | None = None


@dataclass(frozen=True, slots=True)
class Activity:
    """All of one viewer's events on one film."""

    viewer: int
    film: int
    viewed: bool
    bought: bool
    seconds: float
    first_at: float

    @property
    def seen(self) -> bool:
        """Time spent may have been on the film's page, so alone it does not make a film seen."""
        return bool(self.viewed or self.bought)

    @property
    def stars(self) -> float:
        """0 for a mere glance, which says nothing."""
        engrossed = self.seconds / (self.seconds + HALF_ENGROSSED_SECONDS)
        lingered = GLANCE_STARS + (ENGROSSED_STARS - GLANCE_STARS) * engrossed
        return max(
            VIEWED_STARS * self.viewed,
            BOUGHT_STARS * self.bought,
            lingered * (self.seconds >= GLANCE_SECONDS),
        )
