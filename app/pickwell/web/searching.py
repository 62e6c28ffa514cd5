"""Runs a search for a route, under the deadline and without blocking the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http import HTTPStatus
from typing import TypeVar

from fastapi import HTTPException, Request

from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.web.services import context_of

Result = TypeVar("Result")

INLINE_WORK = 80_000
"""A few milliseconds. Most searches need less, and would take twice as long with a hop to a thread."""

# Apart from the shared pool, so that hard searches cannot hold up the routes that wait for the database.
_THREADS = ThreadPoolExecutor(max_workers=16, thread_name_prefix="search")


async def run_search(
    request: Request, search: Callable[[Deadline], Result], *, inline: bool = True
) -> Result:
    """Tries the search inline, then starts it afresh in a thread. It must therefore have no side effects."""
    if inline:
        brief = Deadline(INLINE_WORK)
        with suppress(DeadlineError):
            result = search(brief)
            if not brief.has_passed:
                return result
    deadline, loop = Deadline(work=1 << 62), asyncio.get_running_loop()
    timer = loop.call_later(context_of(request).settings.search_seconds, deadline.expire)
    # The page gives up its requests at the next click, which should not have to compete with them.
    leaving = asyncio.create_task(_until_gone(request))
    leaving.add_done_callback(lambda _: deadline.expire())
    try:
        return await loop.run_in_executor(_THREADS, search, deadline)
    except DeadlineError:
        if leaving.done():
            # The log and the metrics would count a 503 as the server's failure.
            raise HTTPException(HTTPStatus.BAD_REQUEST, "The client has gone.") from None
        raise
    finally:
        timer.cancel()
        leaving.cancel()


async def _until_gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
