from contextlib import ExitStack

import httpx

from harness.databases import copy_sqlite
from harness.feeds import COCOA, feed_of
from harness.forks import ForkedServer, forked_pickwell
from harness.server import ADMIN, eventually

LOOPBACK = "127.0.0.1/32"


def test_a_like_on_the_first_server_is_recommended_on_the_third_also_after_an_outage(
    demo_sqlite, tmp_path, site
):
    site.pages["/feed"] = feed_of(COCOA)
    with ExitStack() as stack:
        first, middle, third = servers = [
            ForkedServer(
                copy_sqlite(demo_sqlite, tmp_path / name).data_dir, allowed_networks=LOOPBACK, news_name=name
            )
            for name in ("First", "Middle", "Third")
        ]
        for server in servers:
            server.start(wait=False)
            stack.callback(server.stop)
        for server in servers:
            server.wait_until_ready()
        ann, bob, admin = (
            stack.enter_context(httpx.Client(base_url=each.url, timeout=60)) for each in (first, third, first)
        )
        admin.headers.update(ADMIN)

        invitation = httpx.post(f"{middle.url}/admin/news/invitations", headers=ADMIN).json()
        assert admin.post("/admin/news/peers", json=invitation).json()["name"] == "Middle"
        invitation = httpx.post(f"{middle.url}/admin/news/invitations", headers=ADMIN).json()["invitation"]
        joined = forked_pickwell(
            third.data_dir, "peers", "join", invitation, public_url=third.url, allowed_networks=LOOPBACK
        )
        assert "Now a buddy of Middle" in joined.stdout, joined.stderr

        ann.post("/news/feeds", json={"url": f"{site.url}/feed", "shared": True}).raise_for_status()
        ann.patch("/news/reader", json={"sharing": True}).raise_for_status()
        early, late, _ = ann.get("/news/articles").json()["items"]

        def recommended_to_bob(article):
            return [
                item for item in bob.get("/recommend/news").json()["items"] if item["url"] == article["url"]
            ]

        ann.put(f"/news/articles/{early['id']}/like").raise_for_status()
        [arrived] = eventually(lambda: recommended_to_bob(early), 120)
        assert arrived["reason"] == "Liked on First, passed on by Middle."
        bob.put(f"/news/articles/{arrived['id']}/like").raise_for_status()

        middle.stop()
        ann.put(f"/news/articles/{late['id']}/like").raise_for_status()
        eventually(lambda: admin.get("/admin/news/peers").json()["items"][0]["error"], 120)
        assert not recommended_to_bob(late)
        # The outbox has to outlive its own server too.
        first.process.kill()
        first.process.wait()
        first.start(wait=False)
        middle.start()
        [arrived] = eventually(lambda: recommended_to_bob(late), 300)
        assert arrived["peer"] == {"name": "First", "url": first.url}
        assert early["title"] in arrived["reason"]
