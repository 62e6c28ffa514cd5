import asyncio
from types import SimpleNamespace

import pytest
from fastapi import HTTPException, Request

from harness.server import eventually
from pickwell.configurator.deadline import DeadlineError
from pickwell.web.searching import run_search


def endless(deadline):
    eventually(lambda: deadline.has_passed)
    deadline.spend(0)


async def ask(seconds, *sent):
    messages = asyncio.Queue()
    for kind in sent:
        messages.put_nowait({"type": kind})
    context = SimpleNamespace(settings=SimpleNamespace(search_seconds=seconds))
    request = Request(
        {"type": "http", "app": SimpleNamespace(state=SimpleNamespace(context=context))}, messages.get
    )
    await run_search(request, endless, inline=False)


def test_a_search_ends_when_its_client_leaves_and_that_is_no_failure_of_the_server():
    with pytest.raises(HTTPException, match="400"):
        asyncio.run(ask(600, "http.request", "http.disconnect"))


def test_a_client_that_stays_hears_of_the_deadline():
    with pytest.raises(DeadlineError):
        asyncio.run(ask(0.05, "http.request"))
