"""A cache for each object, which does not keep that object alive."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast
from weakref import proxy

Method = TypeVar("Method", bound=Callable[..., Any])


def cached_method(method: Method, most: int | None = None) -> Method:
    """With `lru_cache` alone, a replaced product would stay in memory until a full garbage collection."""
    bound = cast(Any, method)
    return cast(Method, lru_cache(most)(bound.__func__.__get__(proxy(bound.__self__))))
