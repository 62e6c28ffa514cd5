"""Importing, reseeding and retraining."""

from datetime import UTC, datetime

import pytest
from sqlalchemy import select, update

from harness.server import ADMIN, eventually
from pickwell.base.access import client_user
from pickwell.base.context import open_context
from pickwell.base.errors import InvalidInputError
from pickwell.movies.events import Event
from pickwell.movies.filters import Wanted
from pickwell.movies.readers.dataset import read_dataset
from pickwell.movies.records import Records
from pickwell.movies.service import Movies
from pickwell.movies.storage.tables import snapshot_parts, snapshots
from pickwell.movies.viewers import Viewers
from tests.movies import samples

RATINGS = {"1": 5, "2": 4, "25": 1}


@pytest.fixture
def movies(context, tmp_path):
    context.get(Movies).replace_catalogue(read_dataset(samples.write_folder(tmp_path / "world")))
    return context.get(Movies)


def replace_with(movies, folder, **files):
    texts = {f"{name}.csv": text for name, text in files.items()}
    movies.replace_catalogue(read_dataset(samples.write_files(folder, texts)))


def top(context, user=None, ratings=RATINGS):
    return context.get(Viewers).lists(user, ratings).top(Wanted(40)).items


def test_an_import_outlives_demo_seeding_and_a_restart(context, movies, empty_settings):
    with open_context(Movies, settings=empty_settings) as restarted:
        assert top(restarted) == top(context)


def test_imported_users_are_the_clients_and_their_own_changes_survive_the_next_import(
    context, movies, tmp_path
):
    user, records = client_user("admin", "u0"), context.get(Records)
    film = records.own_data(user).ratings[0].movie.id
    context.get(Viewers).rate(user, film, 3.5)
    before = records.details(user, film)
    movies.replace_catalogue(read_dataset(tmp_path / "world"))
    after = records.details(user, film)
    assert (after.own_rating, after.rating_count) == (3.5, before.rating_count)
    assert len(top(context, user, None)) == 40 - 16
    assert records.own_data(client_user("other", "u0")).ratings == []


def test_forgetting_the_client_takes_no_ratings_from_its_users(context, movies, tmp_path):
    dataset = read_dataset(tmp_path / "world")
    movies.replace_catalogue(dataset, "shop")
    with pytest.raises(InvalidInputError, match="--client"):
        movies.replace_catalogue(dataset)
    assert context.get(Records).own_data(client_user("shop", "u0")).ratings


def test_films_without_a_file_of_ratings_leave_the_imported_ratings_alone(context, movies, tmp_path):
    user, records = client_user("admin", "u0"), context.get(Records)
    before, scale = records.own_data(user).ratings, movies.snapshot.scale
    films = tmp_path / "world" / "movies.csv"
    movies.replace_catalogue(read_dataset(films))
    assert (records.own_data(user).ratings, movies.snapshot.scale) == (before, scale)
    assert (movies.snapshot.real_users, movies.scale_of_imported()) == (60, scale)

    replace_with(movies, tmp_path / "none", items=films.read_text(), ratings="user,movie,rating\n")
    assert (records.own_data(user).ratings, movies.scale_of_imported()) == ([], None)


def test_what_a_user_deleted_stays_out_of_later_imports(context, movies, tmp_path):
    viewers, records = context.get(Viewers), context.get(Records)
    gone, picky = client_user("admin", "u0"), client_user("admin", "u1")
    film = records.own_data(picky).ratings[0].movie.id
    viewers.rate(picky, film, None)
    viewers.forget(gone)
    assert movies.replace_catalogue(read_dataset(tmp_path / "world")) == 17
    assert (records.own_data(gone).ratings, movies.snapshot.real_users) == ([], 59)
    assert len(records.own_data(picky).ratings) == 15
    assert records.details(picky, film).own_rating is None

    since = "user,movie,rating,date\nu0,1,5,2020-01-01\nu0,2,4,2100-01-01\n"
    movies.replace_catalogue(read_dataset(samples.write_folder(tmp_path / "later", ratings=since)))
    assert [rating.movie.id for rating in records.own_data(gone).ratings] == ["2"]


def test_an_imported_user_changes_and_deletes_ratings_and_the_averages_follow(context, movies):
    given, user = samples.ratings(), client_user("admin", "u0")
    viewers, records = context.get(Viewers), context.get(Records)

    def check(film, *own):
        stars = [*given.stars[(given.films == film) & (given.users > 0)], *own]
        found = records.details(user, str(film))
        assert (found.rating_count, found.own_rating) == (len(stars), own[0] if own else None)
        assert found.average_rating == pytest.approx(sum(stars) / len(stars), abs=1e-4)

    changed, withdrawn, untouched = given.films[:3]
    viewers.rate(user, str(changed), 0.5)
    viewers.rate(user, str(withdrawn), None)
    viewers.record(user, [Event(str(untouched), "viewed")])
    check(changed, 0.5)
    check(withdrawn)
    check(untouched, given.stars[2])
    movies.reseed(None, 0)
    assert (movies.snapshot.real_users, movies.snapshot.model.stars.nnz) == (60, len(given.stars) - 1)
    viewers.forget(user)
    check(changed)
    check(untouched)
    assert records.own_data(user).ratings == []


def test_an_upload_does_not_undo_a_newer_rating(context, movies):
    viewers = context.get(Viewers)
    viewers.rate("ann", "1", 5)
    export = b"Date,Name,Year,Rating\n2020-01-01,Film 1,1981,1\n2020-01-01,Film 2,1982,2\n"
    report = viewers.upload("ann", export, "ratings.csv")
    assert (report.rated, report.kept) == (1, 1)
    assert [own.rating for own in context.get(Records).own_data("ann").ratings] == [5, 2]


def test_an_added_film_joins_its_genre_and_one_that_returns_has_its_ratings(context, movies, tmp_path):
    context.get(Viewers).rate("ann", "1", 4)
    replace_with(movies, tmp_path / "other", items="id,title,genre,imdb_id\nx,Other,Sci-Fi,tt7\n")
    movies.add_films([samples.film(1, year=1981, genres=("sci-fi",)), samples.film("x", genres=("SCI-FI",))])
    assert len(context.get(Viewers).lists(None).top(Wanted(genres=("Sci-Fi",))).items) == 2
    assert context.get(Records).details("ann", "1").own_rating == 4
    assert movies.snapshot.films[0].imdb_id == "tt0000007"


def test_a_snapshot_in_many_parts_survives_a_training_that_was_cut_short(
    context, movies, empty_settings, monkeypatch
):
    before = top(context)
    monkeypatch.setattr("pickwell.movies.snapshot.PART_BYTES", 30_001)
    monkeypatch.setattr("pickwell.movies.snapshot.FILMS_AT_ONCE", 7)
    with monkeypatch.context() as patched:
        patched.setattr("pickwell.movies.storage.snapshots.write_training", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            movies.reseed(None, 1)
    with open_context(settings=empty_settings) as restarted:
        assert top(restarted) == before
    movies.reseed(None, 0)
    assert top(context) == before
    with context.database.read() as connection:
        generations = connection.scalars(select(snapshot_parts.c.generation)).all()
    assert len(generations) > len(set(generations)) == 1


def test_opinions_follow_their_film_to_another_catalogue_and_back(context, movies, tmp_path):
    viewers, records = context.get(Viewers), context.get(Records)
    viewers.rate("ann", "1", 4.5)
    viewers.rate("ann", "2", 0.5)
    replace_with(
        movies,
        tmp_path / "other",
        items="id,title,year\n2,Film 1,1981\n1,Other,1981\n",
        ratings="user,item,rating\nb,1,10\n",
    )
    assert [records.details("ann", film).own_rating for film in "21"] == [9, None]
    assert records.details("ann", "2").average_rating == 9
    assert {rating.movie.name: rating.movie.listed for rating in records.own_data("ann").ratings} == {
        "Film 1": True,
        "Film 2": False,
    }
    movies.replace_catalogue(read_dataset(tmp_path / "world"))
    assert [records.details("ann", film).own_rating for film in "12"] == [4.5, 0.5]


def test_a_failed_import_changes_nothing(context, movies, tmp_path, monkeypatch):
    before = top(context)
    monkeypatch.setattr("pickwell.movies.service.replace_imported", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        replace_with(
            movies, tmp_path / "other", items="id,title\n1,Other\n", ratings="user,item,rating\na,1,5\n"
        )
    movies.reseed(None, 0)
    assert top(context) == before


def test_a_large_catalogue_is_paged_to_its_end_from_few_candidates(context, movies, monkeypatch):
    monkeypatch.setattr("pickwell.movies.scorers.blend.COMMON_FILMS", 5)
    monkeypatch.setattr("pickwell.movies.lists.CANDIDATES", 8)
    movies.reseed(None, 0)
    lists, shown, cursor = context.get(Viewers).lists(None, RATINGS), [], None
    for _ in range(3):
        page = lists.top(Wanted(7, ("Romance",), cursor=cursor))
        shown, cursor = shown + [int(item.id) for item in page.items], page.next_cursor
    assert (sorted(shown), cursor) == ([film for film in samples.LOVE if film != 25], None)


def test_reseeding_is_repeatable_and_keeps_real_ratings(context, movies):
    lists = []
    for seed in (1, 2, 1):
        assert movies.reseed(30, seed) == 30
        lists.append(top(context))
    assert lists[0] == lists[2] != lists[1]
    assert movies.reseed(0, 0) == 0
    assert (movies.snapshot.profiles, movies.snapshot.real_users) == (0, 60)


def test_the_papers_schemes_can_serve_user_knn(movies, monkeypatch):
    monkeypatch.setenv("PICKWELL_MOVIE_KNN_SCHEME", "constant")
    movies.reseed(None, 0)
    raters = movies.snapshot.model.raters
    assert raters.shape == (50, 40)
    assert (raters == raters[:, :1]).all()


def test_a_chosen_scheme_stays_and_one_without_data_is_refused(movies, tmp_path):
    with pytest.raises(InvalidInputError, match="top_rank"):
        movies.reseed(None, 0, scheme="constant_ranks")
    replace_with(movies, tmp_path / "ranked", items="id,title,top_rank\n1,A,1\n2,B,\n3,C,\n4,D,\n")
    with pytest.raises(InvalidInputError, match="plot or actors"):
        movies.reseed(None, 0, scheme="random_clusters")
    movies.reseed(None, 0, scheme="constant_ranks")
    movies.reseed(None, 1)
    means = movies.snapshot.model.raters.mean(axis=0)
    assert means[0] > means[1] == means[2]
    replace_with(movies, tmp_path / "bare", items='id,title,cast\n1,A,"Ann Lee, Bo Day, Jr."\n')
    assert movies.snapshot.model.scheme == "informed"
    assert movies.snapshot.films[0].actors == ("Ann Lee", "Bo Day, Jr.")


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_the_admin_reseeds_the_demo_by_its_ranks(fresh_client):
    def reseed(target):
        body = {"target": target, "scheme": "constant_ranks"}
        return fresh_client.post("/admin/genesis/reseed", json=body, headers=ADMIN)

    assert reseed("pc").json()["field"] == "scheme"
    assert reseed("movies").status_code == 200
    eventually(lambda: fresh_client.get("/catalogue/movies").json()["scheme"] == "constant_ranks", 60)


def test_also_liked_counts_real_fans(context, movies):
    ratings = samples.ratings()
    liked = ratings.matrix(ratings.stars >= 4).toarray()
    page = context.get(Viewers).lists(None).also_liked(0, Wanted())
    assert not page.fallback
    for item in page.items:
        assert item.reason.startswith(f"{liked[:, 0] @ liked[:, int(item.id)]:.0f} people who liked Film 0")


def test_a_new_film_is_recommended_and_reported_as_added(context, movies):
    since = datetime.now(UTC)
    movies.add_films([samples.film("new", genres=("Sci-Fi",), year=1990, plot="A robot in orbit.")])
    assert [film.id for film in movies.added_since(since, ["robots", "volcano"])] == ["new"]
    assert movies.added_since(since, ["wedding", "robot wedding"]) == []
    page = context.get(Viewers).lists(None, RATINGS).top(Wanted(20), "virtual_users")
    assert "new" in [item.id for item in page.items]


def test_a_film_added_without_waiting_counts_from_the_next_retraining(context, movies, monkeypatch):
    monkeypatch.setenv("PICKWELL_MOVIE_RETRAIN_SECONDS", "0.05")
    monkeypatch.setattr("pickwell.movies.training.REST_FACTOR", 0)
    movies.add_films([samples.film("new")], wait=False)
    assert "new" not in movies.snapshot.by_id
    with context.running(Movies):
        eventually(lambda: "new" in movies.snapshot.by_id, 120)


def test_a_snapshot_of_another_format_is_trained_anew(context, movies, empty_settings):
    with context.database.write() as connection:
        connection.execute(update(snapshots).values(format=0))
        connection.execute(update(snapshot_parts).values(packed=b"?"))
    with open_context(settings=empty_settings) as upgraded:
        assert top(upgraded) == top(context)


def test_a_running_service_learns_from_new_users_by_itself(context, movies, monkeypatch):
    monkeypatch.setenv("PICKWELL_MOVIE_RETRAIN_SECONDS", "0.05")
    monkeypatch.setattr("pickwell.movies.training.REST_FACTOR", 0)
    viewers = context.get(Viewers)
    viewers.rate("ann", "1", 5)
    viewers.record("bob", [Event("1", "bought")])
    viewers.record("cat", [Event("1", "time_spent", 1)])
    with context.running(Movies):
        assert eventually(lambda: movies.snapshot.real_users == 62, 120)


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_the_admin_adds_a_film_whose_id_needs_escaping(fresh_client):
    film = {"id": "a/b c", "title": "<i>Moon</i>", "year": 2009, "genres": ["Sci-Fi"]}
    assert fresh_client.post("/admin/movies", json={"films": [film]}).status_code == 401
    assert fresh_client.post("/admin/movies", json={"films": [film]}, headers=ADMIN).status_code == 204
    assert fresh_client.put("/movies/a%2Fb%20c/rating", json={"rating": 4}).json()["id"] == "a/b c"
    assert "&lt;i&gt;Moon" in fresh_client.get("/movies/a%2Fb%20c/page").text
