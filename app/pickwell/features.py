"""The services that a server runs, in the order in which they seed and start."""

import importlib
import importlib.util

from pickwell.context import Service

_NAMES = (
    "access.service.Access",
    "catalog.service.Products",
    "publishing.Publishing",
    "recommend.service.Recommendations",
    "help.service.Help",
    "orders.service.Orders",
    "admin.service.Admin",
    "movies.service.Movies",
    "news.service.News",
)


def _services() -> list[type[Service]]:
    found = []
    for name in _NAMES:
        module, _, kind = f"pickwell.{name}".rpartition(".")
        try:
            found.append(getattr(importlib.import_module(module), kind))
        except ModuleNotFoundError as error:
            print("not built yet:", name, error)
    return found


SERVICES = _services()
