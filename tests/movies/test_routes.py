"""The film routes on the demo films."""

import secrets
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from pydantic import TypeAdapter

from harness.server import ADMIN
from pickwell.base.access import Access
from pickwell.movies.lists import Page
from pickwell.movies.records import Catalogue, FilmDetails, OwnData

ALIEN, ALIENS, GREASE, SAW = "alien-1979", "aliens-1986", "grease-1978", "saw-2004"
CARTOON_FAN = {"toy-story-1995": 5, "shrek-2001": 5, "finding-nemo-2003": 4.5, SAW: 1, "the-shining-1980": 1}


@pytest.fixture
def visit(client):
    """Makes a browser with no cookie yet."""
    return lambda: TestClient(client.app)


@pytest.fixture
def visitor(visit):
    return visit()


def page_of(caller, path="/recommend/movies", **body):
    reply = caller.post(path, json=body)
    assert reply.status_code == 200, reply.text
    return reply.json()


def ids(page):
    return [item["id"] for item in page["items"]]


def test_five_ratings_give_a_personal_list_with_reasons(visitor):
    page = page_of(visitor, ratings=CARTOON_FAN)
    scores = [item["score"] for item in page["items"]]
    assert len(scores) == 10
    assert scores == sorted(scores, reverse=True)
    assert not page["fallback"]
    assert not set(ids(page)) & set(CARTOON_FAN)
    assert sum("Animation" in item["genres"] for item in page["items"]) >= 6
    assert page["items"][0]["reason"].startswith("Because you liked")


def test_an_unknown_user_gets_a_labelled_fallback(visitor):
    page = visitor.post("/recommend/movies?user=nobody", headers=ADMIN).json()
    assert page["fallback"]
    assert len(page["items"]) == 10
    assert page_of(visitor, "/recommend/movies/predictions", items=[ALIEN])["fallback"]


@pytest.mark.parametrize("algorithm", ["auto", "user_knn", "latent_factors", "virtual_users"])
def test_predictions_are_on_the_scale_and_follow_the_ratings(visitor, algorithm):
    harsh, kind = (
        page_of(
            visitor,
            "/recommend/movies/predictions",
            ratings=dict.fromkeys(CARTOON_FAN, rating),
            items=[ALIEN],
            algorithm=algorithm,
        )
        for rating in (0.5, 5)
    )
    assert 0.5 <= harsh["predictions"][ALIEN] < kind["predictions"][ALIEN] <= 5


def test_a_rating_counts_in_the_very_next_request(visitor):
    before = visitor.get(f"/movies/{GREASE}").json()["rating_count"]
    for film, rating in (CARTOON_FAN | {GREASE: 2}).items():
        assert visitor.put(f"/movies/{film}/rating", json={"rating": rating}).status_code == 200
    assert ids(page_of(visitor)) == ids(page_of(visitor, ratings=CARTOON_FAN | {GREASE: 2}))
    visitor.put(f"/movies/{GREASE}/rating", json={"rating": 3})
    film = visitor.get(f"/movies/{GREASE}").json()
    assert (film["rating_count"], film["average_rating"], film["own_rating"]) == (before + 1, 3, 3)
    visitor.delete(f"/movies/{GREASE}/rating")
    assert visitor.get(f"/movies/{GREASE}").json()["average_rating"] is None


def test_seen_and_hidden_films_never_appear(visitor):
    rated, hidden, viewed = gone = ids(visitor.get(f"/movies/{ALIEN}/similar?n=3").json())
    visitor.put(f"/movies/{rated}/rating", json={"rating": 5})
    visitor.put(f"/movies/{hidden}/hidden")
    visitor.post("/me/movies/events", json={"events": [{"movie": viewed, "type": "viewed"}]})
    for page in (
        page_of(visitor, n=500),
        page_of(visitor, n=500, ratings=CARTOON_FAN),
        page_of(visitor, "/recommend/movies/search", q="sci-fi", n=500),
        visitor.get(f"/movies/{ALIEN}/similar?n=500").json(),
        visitor.get(f"/movies/{ALIEN}/also-liked?n=500").json(),
    ):
        assert page["items"]
        assert not set(gone) & set(ids(page))
    visitor.delete(f"/movies/{hidden}/hidden")
    assert hidden in ids(page_of(visitor, n=500))


def test_pages_never_repeat_a_film_even_as_the_taste_changes(visitor):
    shown, cursor = [], None
    for rating in (5, 0.5, 5, 0.5):
        page = page_of(visitor, n=100, cursor=cursor, ratings={ALIEN: rating, GREASE: 5.5 - rating})
        shown, cursor = shown + ids(page), page["next_cursor"]
    assert cursor is None
    assert len(set(shown)) == len(shown) == visitor.get("/catalogue/movies").json()["film_count"] - 2


def test_filters(visitor):
    items = page_of(visitor, n=500, genres=["western"], year_from=1960, year_to=1969)["items"]
    assert {item["year"] for item in items} == {1966, 1968, 1969}
    assert set(ids(page_of(visitor, keywords="hitchcock detectives"))) == {"vertigo-1958"}
    assert "up-2009" in ids(page_of(visitor, keywords="Up"))
    similar = visitor.get(f"/movies/{ALIEN}/similar?genres=Western&genres=Documentary&n=500").json()["items"]
    assert {"Western", "Documentary"} == {g for item in similar for g in item["genres"]} & {
        "Western",
        "Documentary",
        "Horror",
    }
    assert page_of(visitor, keywords="zzzz")["items"] == []


def test_search_is_ordered_by_taste(visitor):
    tastes = (CARTOON_FAN, {ALIEN: 5, "predator-1987": 5, "the-matrix-1999": 5, "shrek-2001": 1})
    gentle, rough = (ids(page_of(visitor, "/recommend/movies/search", q="robot", ratings=r)) for r in tastes)
    assert set(gentle) == set(rough)
    assert gentle.index("wall-e-2008") < gentle.index("the-terminator-1984")
    assert rough.index("wall-e-2008") > rough.index("the-terminator-1984")


def test_similar_films_and_no_invented_fans(visitor):
    assert ALIENS in ids(visitor.get(f"/movies/{ALIEN}/similar").json())
    assert visitor.get("/movies/rashomon-1950/also-liked").json()["fallback"]


def test_a_stated_taste_shapes_the_list(visitor):
    visitor.put("/me/movies/taste", json={"genres": ["Western"], "avoided_genres": ["drama"]})
    page = page_of(visitor, n=500)
    assert not page["fallback"]
    assert "Western" in page["items"][0]["genres"]
    assert not any("Drama" in item["genres"] for item in page["items"])


def test_events_count_once_and_shape_the_list(visitor):
    events = [
        {"id": "e1", "movie": "toy-story-1995", "type": "bought"},
        {"movie": SAW, "type": "time_spent", "seconds": 3},
    ]
    assert visitor.post("/me/movies/events", json={"events": events}).json() == {"new": 2, "repeated": 0}
    first = page_of(visitor)
    assert visitor.post("/me/movies/events", json={"events": events * 2}).json() == {"new": 0, "repeated": 4}
    assert page_of(visitor) == first
    assert first["items"][0]["reason"].startswith("Because you showed interest in Toy Story")
    clash = [{"movie": ALIEN, "type": "viewed"}, {"id": "e1", "movie": ALIEN, "type": "bought"}]
    assert visitor.post("/me/movies/events", json={"events": clash}).status_code == 409
    assert len(visitor.get("/me/movies").json()["events"]) == 2


def test_nobody_else_can_read_a_profile(client, visitor, visit):
    access = client.app.state.context.get(Access)
    shop, rival = ({"Authorization": f"Bearer {access.create_key(secrets.token_hex())[1]}"} for _ in range(2))
    visitor.put(f"/movies/{ALIEN}/rating", json={"rating": 4})
    visit().put(f"/movies/{ALIEN}/rating?user=ann", json={"rating": 2}, headers=shop)
    assert visit().get("/me/movies?user=ann", headers=shop).json()["ratings"][0]["rating"] == 2
    assert visit().get("/me/movies?user=ann", headers=rival).json()["ratings"] == []
    assert visit().get("/me/movies").json()["ratings"] == []
    assert visit().get("/me/movies?user=ann").status_code == 401


def test_export_holds_everything_and_deletion_leaves_nothing(visitor, visit):
    film, empty = "fargo-1996", visitor.get("/me/movies").json()
    visitor.put(f"/movies/{film}/rating", json={"rating": 4})
    visitor.put(f"/movies/{film}/comment", json={"text": "<b>Cold</b>", "author": "Ann"})
    visitor.put(f"/movies/{film}/hidden")
    visitor.put("/me/movies/taste", json={"keywords": "snow"})
    visitor.post("/me/movies/events", json={"events": [{"movie": film, "type": "viewed"}]})
    assert all(part != empty[name] for name, part in visitor.get("/me/movies").json().items())
    [comment] = visit().get(f"/movies/{film}/comments").json()["comments"]
    assert (comment["text"], comment["author"], comment["own"]) == ("<b>Cold</b>", "Ann", False)
    for path, shape in (
        ("/me/movies", OwnData),
        (f"/movies/{film}", FilmDetails),
        ("/catalogue/movies", Catalogue),
        (f"/movies/{film}/similar", Page),
    ):
        TypeAdapter(shape).validate_json(visitor.get(path).content, strict=True)

    assert visitor.delete("/me/movies").status_code == 204
    assert visitor.get("/me/movies").json() == empty
    assert visit().get(f"/movies/{film}/comments").json()["comments"] == []
    assert visit().get(f"/movies/{film}").json()["rating_count"] == 0


def test_comments_come_in_pages_and_only_the_admin_removes_others(visit):
    path = "/movies/heat-1995/comments"
    for text in "abc":
        visit().put("/movies/heat-1995/comment", json={"text": text})
    newest = visit().get(f"{path}?limit=2").json()["comments"]
    assert [
        c["text"] for c in newest + visit().get(f"{path}?before={newest[1]['id']}").json()["comments"]
    ] == list("cba")
    assert visit().delete(f"/admin/movies/comments/{newest[0]['id']}").status_code == 401
    assert visit().delete(f"/admin/movies/comments/{newest[0]['id']}", headers=ADMIN).status_code == 204
    assert len(visit().get(path).json()["comments"]) == 2
    assert visit().get("/admin/movies/comments").status_code == 401
    [left] = visit().get("/admin/movies/comments?limit=1", headers=ADMIN).json()["comments"]
    assert (left["text"], left["movie"]["name"]) == ("b", "Heat")


def test_editors_picks_lead_the_fallback(visitor):
    path = "/admin/movies/tokyo-story-1953/pick"
    assert visitor.put(path, json={"note": "Quiet."}).status_code == 401
    visitor.put(path, json={"note": "Quiet."}, headers=ADMIN)
    assert page_of(visitor)["items"][0]["reason"] == "Editor's pick: Quiet."
    assert ids(visitor.get("/recommend/movies/picks").json()) == ["tokyo-story-1953"]
    visitor.delete(path, headers=ADMIN)
    assert "tokyo-story-1953" not in ids(page_of(visitor))


def upload(visitor, text):
    return visitor.post("/me/movies/uploads", files={"file": ("export.csv", text.encode())}).json()


def test_a_letterboxd_diary_keeps_the_latest_rating_and_reports_the_rest(visitor):
    diary = (
        "Date,Name,Year,Letterboxd URI,Rating,Rewatch,Tags,Watched Date\n"
        "2024-05-01,Alien,1979,x,5,Yes,,2024-05-01\n2024-06-01,Alien,1979,x,3,,,2020-01-01\n"
        "2024-06-01,Star Wars,1977,x,,,,2024-06-01\n2024-06-01,Dune,1984,x,2,,,2024-06-01\n"
    )
    unmatched = [{"line": 5, "title": "Dune", "year": 1984, "reason": "Not in the catalogue"}]
    for new in (1, 0):
        assert upload(visitor, diary) == {
            "source": "Letterboxd",
            "rated": new,
            "kept": 0,
            "watched": new,
            "unchanged": 2 - 2 * new,
            "unmatched": unmatched,
        }
    own = visitor.get("/me/movies").json()
    assert ([rating["rating"] for rating in own["ratings"]], len(own["events"])) == ([5], 1)


def test_an_imdb_export_is_halved_and_leaves_out_television(visitor):
    export = (
        "Const,Your Rating,Date Rated,Title,Original Title,Title Type,IMDb Rating,Year\n"
        "tt0211915,7,2024-01-01,Die fabelhafte Welt,Amelie,Movie,8.3,2001\n"
        "tt2,9,2024-01-01,Fargo,Fargo,TV Series,8.9,1996\n"
    )
    assert [row["reason"] for row in upload(visitor, export)["unmatched"]] == ["Not a film"]
    [rating] = visitor.get("/me/movies").json()["ratings"]
    assert (rating["movie"]["name"], rating["rating"], rating["given"]) == ("Amélie", 3.5, 7)


@pytest.mark.parametrize(
    ("body", "field", "nearest"),
    [
        ({"ratings": {"alien-1978": 4}}, "ratings", ALIEN),
        ({"ratings": {ALIEN: 6}}, f"ratings.{ALIEN}", None),
        ({"ratings": {ALIEN: True}}, f"ratings.{ALIEN}", None),
        ({"genres": ["Horor"]}, "genres", "Horror"),
        ({"genre": "Horror"}, "genre", None),
        ({"algorithm": "user-knn"}, "algorithm", "user_knn"),
        ({"cursor": "é!"}, "cursor", None),
        ({"year_from": 90}, "year_from", None),
        ({"n": 10**9}, "n", None),
    ],
)
def test_bad_input_is_named(visitor, body, field, nearest):
    problem = visitor.post("/recommend/movies", json=body).json()
    assert (problem["status"], problem["field"], problem.get("nearest")) == (422, field, nearest)


def test_an_unknown_film_is_not_found(visitor):
    assert visitor.put("/movies/alien/rating", json={"rating": 4}).json()["status"] == 404
    assert visitor.get("/movies/alien/page").status_code == 404


@pytest.mark.parametrize(
    ("name", "ratings", "reasons"),
    [
        ("imdb-german.csv", {"The Godfather": 9, "Pulp Fiction": 8}, []),
        ("imdb-watchlist.csv", {}, ["Listed, but not rated"]),
        ("letterboxd-zero.csv", {"The Matrix": 4}, ["Rating '0' is not from 0.5 to 5"]),
    ],
)
def test_an_upload_stores_what_was_rated_and_reports_the_other_rows(visitor, name, ratings, reasons):
    export = (Path(__file__).parents[1] / "cases" / "films" / name).read_bytes()
    report = visitor.post("/me/movies/uploads", files={"file": (name, export)}).json()
    own = visitor.get("/me/movies").json()
    assert {rating["movie"]["name"]: rating["given"] for rating in own["ratings"]} == ratings
    assert ([row["reason"] for row in report["unmatched"]], own["events"]) == (reasons, [])


@pytest.mark.parametrize(
    ("typed", "film"),
    [
        ("godfater", "the-godfather-1972"),
        ("teh matrix", "the-matrix-1999"),
        ("men ni black", "men-in-black-1997"),
        ("beauty adn the beast", "beauty-and-the-beast-1991"),
        ("spielburg shark", "jaws-1975"),
    ],
)
def test_one_forgiving_search_serves_both_boxes(visitor, typed, film):
    found = ids(visitor.get("/catalogue/movies", params={"title": typed}).json())
    assert found[0] == film
    assert set(ids(page_of(visitor, keywords=typed))) == set(found)


def test_an_empty_list_says_whether_the_users_own_choices_emptied_it(visitor):
    assert page_of(visitor, keywords="zzzz", ratings={GREASE: 3})["ruled_out"] == 0
    assert page_of(visitor, keywords="rashomon", ratings={"rashomon-1950": 3})["ruled_out"] == 1
    assert page_of(visitor, keywords="rashomon", taste={"avoided_genres": ["Drama"]})["ruled_out"] == 1


def test_the_catalogues_cursor_skips_what_was_shown_whatever_the_order(visitor):
    first = visitor.get("/catalogue/movies?title=star&limit=2").json()
    rest = visitor.get("/catalogue/movies", params={"cursor": first["next_cursor"], "limit": 500}).json()
    assert len({*ids(first), *ids(rest)}) == len(ids(rest)) + 2 == rest["film_count"]
    assert rest["next_cursor"] is None


def test_an_avoided_genre_is_on_no_films_page(visitor):
    visitor.put("/me/movies/taste", json={"avoided_genres": ["Horror"]})
    for kind in ("similar", "also-liked"):
        items = visitor.get(f"/movies/{SAW}/{kind}").json()["items"]
        assert ["Horror" in item["genres"] for item in items] == [False] * 10


def test_a_viewing_can_be_undone(visitor):
    events = [{"movie": SAW, "type": kind} for kind in ("viewed", "bought")]
    visitor.post("/me/movies/events", json={"events": events})
    visitor.delete(f"/movies/{SAW}/events?type=viewed")
    film = visitor.get(f"/movies/{SAW}").json()
    assert (film["viewed"], film["bought"]) == (False, True)
    visitor.delete(f"/movies/{SAW}/events")
    assert SAW in ids(page_of(visitor, keywords="saw"))


def test_a_short_is_not_the_feature_of_its_name(visitor):
    export = "Const,Your Rating,Title,Title Type,Year\ntt2654430,8,Whiplash,Short,2013\n"
    assert upload(visitor, export)["unmatched"][0]["reason"].startswith("A short")


def test_a_film_with_another_imdb_id_is_not_the_one_of_its_name(visitor):
    export = "Const,Your Rating,Title,Title Type,Year\ntt0000001,8,Heat,TV Movie,1995\n"
    assert upload(visitor, export)["unmatched"][0]["reason"] == "Not in the catalogue"


def test_actors_are_found_shown_and_given_as_reasons(visitor):
    found = page_of(visitor, "/recommend/movies/search", q="audrey hepburn")
    assert {item["name"] for item in found["items"]} == {"Roman Holiday", "Breakfast at Tiffany's"}
    similar = visitor.get("/movies/roman-holiday-1953/similar?n=5").json()["items"]
    assert "Also with Audrey Hepburn" in [item["reason"] for item in similar]
    reasons = [item["reason"] for item in page_of(visitor, ratings={"roman-holiday-1953": 5})["items"]]
    assert "Because you liked Roman Holiday, also with Audrey Hepburn" in reasons
    assert "With Audrey Hepburn, Gregory Peck" in visitor.get("/movies/roman-holiday-1953/page").text


@pytest.mark.parametrize("algorithm", ["user_knn", "user_knn_content", "latent_factors"])
def test_a_list_predicts_by_the_algorithm_that_was_asked_for(visitor, algorithm):
    asked = {"ratings": CARTOON_FAN, "algorithm": algorithm}
    page = page_of(visitor, **asked)
    predictions = page_of(visitor, "/recommend/movies/predictions", items=ids(page), **asked)["predictions"]
    assert {item["id"]: item["predicted_rating"] for item in page["items"]} == predictions
