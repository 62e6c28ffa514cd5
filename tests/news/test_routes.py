import pytest

from harness.server import ADMIN
from pickwell.base import limits

EXAMPLE = '<opml><body><outline text="A" xmlUrl="ftp://a.example/"/></body></opml>'


def as_user(name, **query):
    return {"params": {"user": name, **query}, "headers": ADMIN}


def test_a_visitor_reads_likes_and_is_recommended_to_by_cookie(client):
    first, second, *rest = client.get("/news/articles").json()["items"]
    assert all(item["sample"] and isinstance(item["id"], str) and item["url"] for item in [first, *rest])
    assert client.put(f"/news/articles/{first['id']}/like").status_code == 204
    assert client.put(f"/news/articles/{second['id']}/read").status_code == 204
    assert client.get(f"/news/articles/{first['id']}").json()["liked"]
    assert client.get("/news/articles?show=unread").json()["items"] == rest
    best = client.get("/recommend/news?n=1").json()["items"]
    assert [item["title"] for item in best] == ["Finding planets by the dimming of their stars"]

    client.post("/news/read", json={"ids": [item["id"] for item in rest] + ["gone"]})
    client.delete(f"/news/articles/{second['id']}/read")
    assert client.get("/news/articles?show=unread").json()["items"] == [second]


def test_a_client_names_its_users_and_a_stranger_cannot(client):
    client.put("/news/articles/3/like", **as_user("ann"))
    liked = [
        client.get("/news/articles", **as_user(name, show="liked")).json()["items"] for name in ("ann", "bob")
    ]
    assert [[item["id"] for item in items] for items in liked] == [["3"], []]
    assert client.get("/recommend/news?user=ann").status_code == 401


def test_sharing_starts_off_and_each_choice_changes_alone(client):
    assert client.get("/news/reader", **as_user("cy")).json() == {"sharing": False, "keywords": []}
    client.patch("/news/reader", json={"sharing": True}, **as_user("cy"))
    changed = client.patch("/news/reader", json={"keywords": ["bread"]}, **as_user("cy"))
    assert changed.json() == {"sharing": True, "keywords": ["bread"]}


def test_a_user_downloads_and_deletes_their_data(client):
    empty = client.get("/me/news", **as_user("eve")).json()
    client.patch("/news/reader", json={"keywords": ["bread"]}, **as_user("eve"))
    client.put("/news/articles/3/like", **as_user("eve"))
    own = client.get("/me/news", **as_user("eve")).json()
    title = client.get("/news/articles/3").json()["title"]
    assert [(each["title"], each["liked"]) for each in own["read"]] == [(title, True)]
    assert own["choices"]["keywords"] == ["bread"]
    client.delete("/me/news", **as_user("eve"))
    assert client.get("/me/news", **as_user("eve")).json() == empty


def test_replies_fit_their_schemas(client):
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    for path, name in (("/news/articles", "Headline"), ("/recommend/news", "Recommended")):
        assert (
            client.get(path, **as_user("dee")).json()["items"][0].keys() == schemas[name]["properties"].keys()
        )


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("PUT", "/news/articles/99999999999999999999999/like", None, 404),
        ("GET", "/news/articles/x", None, 404),
        ("DELETE", "/news/feeds/1", None, 404),
        ("PATCH", "/news/feeds/1", {"shared": True}, 404),
        ("POST", "/news/feeds", {"url": "gopher://a.example"}, 422),
        ("POST", "/news/opml", "not OPML", 422),
        ("PUT", "/news/digest", {"email": "a@b.example"}, 409),
        ("POST", "/news/peers/inbox", {"key": "k"}, 422),
        ("POST", "/news/peers/inbox", {"key": "A" * 43 + "=", "payload": "{}", "signature": "é"}, 401),
        ("POST", "/news/peers/inbox", {"payload": "x" * limits.PEER_MESSAGE_BYTES}, 413),
        ("POST", "/admin/news/invitations", None, 401),
        ("GET", "/admin/news/peers", None, 401),
        ("GET", "/admin/news/collectors", None, 401),
    ],
)
def test_bad_requests_are_problems(client, method, path, body, status):
    reply = client.request(method, path, json=body)
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/problem+json")


def test_opml_goes_in_as_the_body_and_comes_out_as_a_file(client):
    assert client.post("/news/opml", content=EXAMPLE).json()["refusals"][0]["title"] == "A"
    assert "attachment" in client.get("/news/opml").headers["content-disposition"]


def test_an_invitation_needs_the_servers_own_address(client):
    assert "PICKWELL_PUBLIC_URL" in client.post("/admin/news/invitations", headers=ADMIN).json()["detail"]
