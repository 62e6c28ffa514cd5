"""The services that a server runs, in the order in which they seed and start."""

from pickwell.access.service import Access
from pickwell.admin.service import Admin
from pickwell.catalog.service import Products
from pickwell.context import Service
from pickwell.help.service import Help
from pickwell.movies.service import Movies
from pickwell.news.service import News
from pickwell.orders.service import Orders
from pickwell.publishing import Publishing
from pickwell.recommend.service import Recommendations

SERVICES: tuple[type[Service], ...] = (
    Access,
    Products,
    Publishing,
    Recommendations,
    Help,
    Orders,
    Admin,
    Movies,
    News,
)
