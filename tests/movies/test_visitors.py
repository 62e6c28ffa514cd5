"""What visitors at one address can store, and how much they count."""

import numpy as np
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import func, select

from harness.server import ADMIN
from pickwell.base.allowances import STORAGE, Sources, allowances
from pickwell.movies import training
from pickwell.movies.ratings import counted
from pickwell.movies.service import Movies
from pickwell.movies.storage.tables import viewers

ALIEN = "/movies/alien-1979"
LETTERBOXD = b"Date,Name,Year,Letterboxd URI,Rating\n2024-01-02,Alien,1979,x,4.5\n"


def stranger(client, address):
    return TestClient(client.app, client=(address, 1))


def test_a_crowd_at_one_address_has_three_votes_and_each_of_them_their_own_rating(client):
    for number in range(9):
        stranger(client, f"192.0.2.{number}").put(f"{ALIEN}/rating", json={"rating": 5})
    for number in range(40):
        last = stranger(client, f"2001:db8:0:{number:x}::{number}")
        assert last.put(f"{ALIEN}/rating", json={"rating": 1 + number % 2}).status_code == 200
    film = last.get(ALIEN).json()
    assert (film["rating_count"], film["own_rating"]) == (12, 2)
    assert film["average_rating"] == (9 * 5 + 3 * 1.5) / 12

    for number in range(8):
        last.put(f"{ALIEN}/rating?user={number}", json={"rating": 5}, headers=ADMIN)
    assert last.get(ALIEN).json()["rating_count"] == 20
    for _ in range(10):
        bought = {"events": [{"movie": "alien-1979", "type": "bought"}]}
        assert stranger(client, "2001:db8::1").post("/me/movies/events", json=bought).status_code == 200
    context = client.app.state.context
    training.train(context)
    assert context.get(Movies).snapshot.real_users == 20


def test_training_takes_a_sources_fullest_profiles():
    # Viewers 1 to 50 rate a film each. 51 to 54 rate films 0 and 1, as does 99, who has no source.
    users = np.array([*range(1, 51), *np.repeat([51, 52, 53, 54, 99], 2)])
    films = np.array([*range(2, 52), *[0, 1] * 5])
    kept = counted(users, films, dict.fromkeys(range(1, 55), 7))
    assert users[kept].tolist() == [*range(1, 17), 51, 51, 52, 52, 53, 53, 99, 99]


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("PUT", "/movies/saw-2004/rating", {"json": {"rating": 4}}),
        ("PUT", "/movies/saw-2004/hidden", {}),
        ("PUT", "/movies/saw-2004/comment", {"json": {"text": "Grim."}}),
        ("PUT", "/me/movies/taste", {"json": {"keywords": "robot"}}),
        ("POST", "/me/movies/events", {"json": {"events": [{"movie": "saw-2004", "type": "viewed"}]}}),
        ("POST", "/me/movies/uploads", {"files": {"file": ("ratings.csv", LETTERBOXD)}}),
    ],
)
def test_an_address_past_its_allowance_stores_nothing_and_can_still_delete(client, method, path, body):
    context, address = client.app.state.context, f"198.51.100.{sum(path.encode()) % 256}"
    visitor, source = stranger(client, address), context.get(Sources).of(address)
    assert visitor.request(method, path, **body).is_success
    with context.database.write() as connection:
        connection.execute(allowances.delete())
        STORAGE.spend(connection, source, STORAGE.most)
        before = connection.scalar(select(func.count()).select_from(viewers))

    refused = stranger(client, address).request(method, path, **body)
    assert (refused.status_code, "retry-after" in refused.headers) == (429, True)
    for thing in ("rating", "hidden", "comment"):
        assert stranger(client, address).delete(f"/movies/saw-2004/{thing}").status_code == 204
    assert stranger(client, address).put("/me/movies/taste", json={}).status_code == 204
    assert visitor.delete("/me/movies").status_code == 204
    with context.database.read() as connection:
        assert connection.scalar(select(func.count()).select_from(viewers)) == before - 1
        assert address not in str(
            [connection.execute(select(table)).all() for table in (viewers, allowances)]
        )
    assert visitor.request(method, f"{path}?user=ann", headers=ADMIN, **body).is_success
