"""Settings of the news reader. docs/news.md describes them."""

from typing import Annotated

from pydantic import Field, IPvAnyNetwork
from pydantic_settings import NoDecode

from pickwell.base.errors import ConflictError
from pickwell.base.settings import COMMA_SEPARATED, EnvironmentSettings, Settings
from pickwell.news.agents.agent import Policy
from pickwell.news.agents.learners import LearnerName


class NewsSettings(EnvironmentSettings):
    allowed_networks: Annotated[list[IPvAnyNetwork], NoDecode, COMMA_SEPARATED] = Field(default=[])
    news_poll_minutes: float = Field(default=30, gt=0, le=1440)
    news_learner: LearnerName = "svm"
    news_neighbours: int = Field(default=6, ge=1, le=100)
    news_meet_peers: bool = True
    news_name: str | None = Field(default=None, max_length=80)

    @property
    def policy(self) -> Policy:
        return Policy(
            self.news_learner, self.news_neighbours, potential=max(1, self.news_neighbours * 2 // 3)
        )


def public_url(settings: Settings) -> str:
    """Never taken from a request, whose Host header anyone can choose."""
    if not settings.public_url:
        raise ConflictError("Set PICKWELL_PUBLIC_URL to the address at which others reach this server.")
    return settings.public_url
