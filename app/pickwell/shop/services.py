"""The services that a server runs, in the order in which they seed and start."""

from sqlalchemy import MetaData

from pickwell.base.access import Access
from pickwell.base.context import Service
from pickwell.base.schema import metadata
from pickwell.movies.service import Movies
from pickwell.news.service import News
from pickwell.shop.admin.service import Admin
from pickwell.shop.help import Help
from pickwell.shop.orders.outbox import Outbox
from pickwell.shop.orders.ratings import Ratings
from pickwell.shop.orders.service import Orders
from pickwell.shop.pictures import Pictures
from pickwell.shop.products.service import Products
from pickwell.shop.publishing import Publishing
from pickwell.shop.recommendations.service import Recommendations
from pickwell.shop.sampling import Sampling

SERVICES: tuple[type[Service], ...] = (
    Access,
    Pictures,
    Products,
    Publishing,
    Recommendations,
    Sampling,
    Help,
    Orders,
    Ratings,
    Outbox,
    Admin,
    Movies,
    News,
)


def whole_schema() -> MetaData:
    """For backups and migrations. Importing the services has declared every table."""
    return metadata
