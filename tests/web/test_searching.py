import asyncio
from types import SimpleNamespace

import pytest
from fastapi import Request

from harness.server import eventually
from pickwell.web.searching import run_search


@pytest.mark.parametrize("leaves", [True, False])
def test_a_search_ends_when_its_client_leaves(leaves):
    async def ask():
        messages, loop = asyncio.Queue(), asyncio.get_running_loop()
        messages.put_nowait({"type": "http.request"})
        context = SimpleNamespace(settings=SimpleNamespace(search_seconds=600))
        app = SimpleNamespace(state=SimpleNamespace(context=context))

        def search(deadline):
            asyncio.run_coroutine_threadsafe(asyncio.sleep(0.01), loop).result()
            if leaves:
                loop.call_soon_threadsafe(messages.put_nowait, {"type": "http.disconnect"})
                eventually(lambda: deadline.has_passed)
            return deadline.has_passed

        return await run_search(Request({"type": "http", "app": app}, messages.get), search, inline=False)

    assert asyncio.run(ask()) is leaves
