"""Headlines, reading, liking and recommendations."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from pydantic import BaseModel, Field

from pickwell.base import limits
from pickwell.news.collectors import Collectors, Topic
from pickwell.news.reading import Article, Headlines, Reading, Show
from pickwell.news.selection import Recommended, Selection
from pickwell.web.auth import require_admin
from pickwell.web.replies import JsonReply, page
from pickwell.web.services import service
from pickwell.web.users import CurrentSource, CurrentUser

router = APIRouter()

ArticleId = Annotated[str, Path(alias="id", max_length=limits.ID_CHARACTERS, examples=["1"])]
PageSize = Annotated[int, Query(ge=1, le=limits.PAGE_SIZE)]


class ReadingTime(BaseModel, extra="forbid"):
    seconds: float = Field(0, ge=0, le=86_400, examples=[40])


class ArticleIds(BaseModel, extra="forbid"):
    ids: list[str] = Field(max_length=limits.PAGE_SIZE, examples=[["1", "2"]])


@dataclass
class NewsRecommendations:
    items: list[Recommended]


@dataclass
class Topics:
    items: list[Topic]


@router.get("/news", include_in_schema=False)
async def news_page(request: Request, _: CurrentUser) -> Response:
    # Naming the user sets the cookie now, so that the page's first calls all share one.
    return page(request, "news/reader.html")


@router.get("/recommend/news", response_model=NewsRecommendations, summary="Recommend unread articles")
def recommend_news(request: Request, user: CurrentUser, n: PageSize = 20) -> Response:
    """Best first, each with the reason and, if it came from another server, the peer."""
    return JsonReply({"items": service(request, Selection).recommend(user, n)})


@router.get("/news/articles", response_model=Headlines, summary="List the user's headlines")
def list_articles(
    request: Request,
    user: CurrentUser,
    show: Show = "all",
    feed: Annotated[str | None, Query(description="Only this feed's.")] = None,
    after: Annotated[str | None, Query(description="The `next` of the page before.")] = None,
    limit: PageSize = 200,
) -> Response:
    """Newest first, each story once. A user without subscriptions gets the sample articles."""
    return JsonReply(service(request, Reading).headlines(user, show, feed, after, limit))


@router.get("/news/articles/{id}", response_model=Article, summary="Get an article with its text")
def get_article(request: Request, user: CurrentUser, article: ArticleId) -> Response:
    return JsonReply(service(request, Reading).article(user, article))


@router.put("/news/articles/{id}/like", status_code=204, summary="Like an article")
def like(request: Request, user: CurrentUser, source: CurrentSource, article: ArticleId) -> None:
    """It reaches others only if the user has turned sharing on, and its feed is shared."""
    service(request, Reading).like(user, article, source)


@router.delete("/news/articles/{id}/like", status_code=204, summary="Take back a like")
def unlike(request: Request, user: CurrentUser, article: ArticleId) -> None:
    service(request, Reading).unlike(user, article)


@router.put("/news/articles/{id}/read", status_code=204, summary="Mark an article as read")
def read(
    request: Request,
    user: CurrentUser,
    source: CurrentSource,
    article: ArticleId,
    time: ReadingTime | None = None,
) -> None:
    """A long reading counts for similar articles, and a short one against them."""
    service(request, Reading).read(user, article, time.seconds if time else 0, source)


@router.delete("/news/articles/{id}/read", status_code=204, summary="Mark an article as unread")
def unread(request: Request, user: CurrentUser, article: ArticleId) -> None:
    service(request, Reading).unread(user, article)


@router.post("/news/read", status_code=204, summary="Mark many articles as read")
def pass_over(request: Request, user: CurrentUser, source: CurrentSource, articles: ArticleIds) -> None:
    service(request, Reading).pass_over(user, articles.ids, source)


@router.get(
    "/admin/news/collectors", dependencies=[Depends(require_admin)], summary="List the collection agents"
)
def list_collectors(request: Request) -> Topics:
    return Topics(service(request, Collectors).topics())
