"""Films. At scale 1 there are a million ratings of 30,000 films, and a fan uploads 500 ratings."""

from benchmarks.movie_inputs import FILMS, RATINGS, USERS, letterboxd_export, write_movielens
from pickwell.base import limits
from pickwell.base.resources import resource_folder

FAN_RATINGS = 500
FAN = {"user": "fan"}
OTHER_ALGORITHMS = ("user_knn", "content", "item_to_item", "latent_factors", "virtual_users")


def measure(meter):
    folder = resource_folder("seed") / "movies"
    if meter.scale:
        folder = generated(meter, "films", meter.scale)
    meter.command("import movies", folder)
    with meter.serve("films", movie_retrain_seconds=3_600) as visit:
        films = famous_films(visit, int(FAN_RATINGS * max(meter.scale, 0.2)))
        ids = [film["id"] for film in films]
        own_data(visit, ids, letterboxd_export(films, meter.rng))
        lists(visit, ids, "w7" if meter.scale else "war")
        admin(visit, ids)
        visit.pages(
            ("/movies", "/movies", "#to-rate .film"),
            ("/movies#list", "/movies#list", "#recommended .film"),
            ("/movies/{id}/page", f"/movies/{ids[0]}/page", "#similar .film"),
        )
        visit.pages(("/admin#films", "/admin#films", "#film-comments td"), admin=True)
        visit.route("DELETE /me/movies", lambda _: {"params": FAN}, repeats=1)
        # One training. A reseed is the same work, so it is left out at the larger sizes.
        visit.route("POST /admin/movies", repeats=1)
        if meter.scale <= 1:
            visit.route(
                "POST /admin/genesis/reseed",
                lambda _: {"json": {"target": "movies"}},
                case="movies",
                repeats=1,
            )
    if meter.scale <= 1:
        meter.command("reseed", "movies", "--seed", 1, case="movies")
    # It trains ten models, so it gets a hundredth of the data. The demo has no ratings of its own.
    sample = generated(meter, "sample", max(meter.scale / 100, 0.01))
    meter.command("evaluate movies", sample, "--runs", 2, case="a hundredth of the ratings")


def generated(meter, name, scale):
    folder = meter.scratch / name
    folder.mkdir()
    write_movielens(folder, meter.rng, *(int(scale * size) for size in (FILMS, RATINGS, USERS)))
    return folder


def famous_films(visit, count):
    pages = ({"offset": offset, "limit": limits.PAGE_SIZE} for offset in range(0, count, limits.PAGE_SIZE))
    replies = (visit.client.get("/catalogue/movies", params=page) for page in pages)
    return [film for reply in replies for film in reply.json()["items"]][:count]


def own_data(visit, ids, export):
    visit.route("POST /me/movies/uploads", lambda _: {"params": FAN, "files": {"file": ("r.csv", export)}})
    visit.route("GET /me/movies", lambda _: {"params": FAN})
    for part in ("rating", "hidden", "comment"):
        for method in ("PUT", "DELETE"):
            # User 0 is an imported one.
            visit.route(
                f"{method} /movies/{{id}}/{part}", lambda turn: {"id": ids[turn], "params": {"user": 0}}
            )
    events = [{"movie": film, "type": "viewed"} for film in ids[: limits.PAGE_SIZE]]
    visit.route("POST /me/movies/events", lambda turn: {"params": {"user": turn}, "json": {"events": events}})
    visit.route("DELETE /movies/{id}/events", lambda turn: {"id": ids[turn], "params": {"user": 0}})
    visit.route("PUT /me/movies/taste", lambda _: {"params": {"user": "reader"}, "json": {"keywords": "war"}})


def lists(visit, ids, word):
    def five(**more):
        return lambda turn: {"json": {"ratings": dict.fromkeys(ids[turn : turn + 5], 4.5), **more}}

    visit.route("POST /recommend/movies", five(), case="five ratings")
    visit.route("POST /recommend/movies", five(year_from=1990), case="filtered")
    visit.route("POST /recommend/movies", lambda _: {"params": FAN, "json": {}}, case="the fan")
    for algorithm in ("user_knn", "virtual_users"):
        visit.route(
            "POST /recommend/movies", five(algorithm=algorithm), case=f"{algorithm}, first use", repeats=1
        )
    for algorithm in OTHER_ALGORITHMS:
        visit.route("POST /recommend/movies", five(algorithm=algorithm), case=algorithm)
    visit.route("POST /recommend/movies/search", five(q=word))
    visit.route("POST /recommend/movies/predictions", five(items=ids[:100]))
    visit.route("GET /catalogue/movies", lambda _: {"params": {"title": word}})
    visit.route("GET /catalogue/movies", lambda _: {"params": {"title": "flim"}}, case="mistyped")
    for part in ("", "/similar", "/also-liked"):
        visit.route(f"GET /movies/{{id}}{part}", lambda turn: {"id": ids[turn]})


def admin(visit, ids):
    visit.route("PUT /admin/movies/{id}/pick", lambda turn: {"id": ids[turn]})
    visit.route("GET /recommend/movies/picks")
    visit.route("GET /admin/movies/picks")
    visit.route("DELETE /admin/movies/{id}/pick", lambda turn: {"id": ids[turn]})
    for user in range(100):
        visit.send("PUT /movies/{id}/comment", id=ids[0], params={"user": user})
    visit.route("GET /movies/{id}/comments", lambda _: {"id": ids[0]})
    comments = visit.route("GET /admin/movies/comments", lambda _: {"params": {"limit": 50}}).json()[
        "comments"
    ]
    visit.route("DELETE /admin/movies/comments/{comment}", lambda turn: {"comment": comments[turn]["id"]})
