"""Files of films and ratings."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pytest

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.base.resources import resource_folder
from pickwell.movies.matching import predecessors
from pickwell.movies.readers.dataset import read_dataset
from pickwell.movies.readers.exports import read_export
from pickwell.movies.scale import HALF_STARS, OUT_OF_TEN, WHOLE_STARS, Scale, scale_of, stray
from pickwell.movies.titles import Titles
from tests.movies.samples import film, write_files

CASES = Path(__file__).parents[1] / "cases" / "films"
TITLE = "Misérables, Les (a.k.a. The Wretched) (1995)"
LAYOUTS = {
    "latest": {
        "movies.csv": f'movieId,title,genres\n007,"{TITLE}",Drama|War\n8,Up (2009),(no genres listed)\n',
        "ratings.csv": "userId,movieId,rating,timestamp\n1,007,4.0,964982703\n2,8,2.0,964982704\n",
    },
    "1M": {
        "movies.dat": f"007::{TITLE}::Drama|War\n8::Up (2009)::\n".encode("latin-1"),
        "ratings.dat": "1::007::4::964982703\r\n2::8::2::964982704\r\n",
    },
    "100K": {
        "u.item": (
            f"007|{TITLE}|01-Jan-1995||http://x|0|0|0|0|0|0|0|0|1|0|0|0|0|0|0|0|0|1|0\n"
            "8|Up (2009)||||1|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0\n"
        ).encode("latin-1"),
        "u.data": "1\t007\t4\t964982703\n2\t8\t2\t964982704\n",
    },
    "a client's": {
        "Items.csv": f"Our films\n\nItem ID;Name;Genre\n007;{TITLE};Drama, War\n;;\n8;Up (2009);\n",
        "ratings.csv": "Customer;Item;Stars;Date\n1;007;4,0;2000-07-30 18:45:03\n2;8;2;30.07.2000 18:45:04\n",
    },
}
LETTERBOXD = b"Date,Name,Year,Letterboxd URI,Rating\n2024-01-02,Alien,1979,x,4.5\n"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_reads_alike(tmp_path, layout):
    dataset = read_dataset(write_files(tmp_path, LAYOUTS[layout]))
    assert [(f.id, f.title, f.names, f.year, f.genres) for f in dataset.films] == [
        ("007", TITLE, ("Les Misérables", "The Wretched"), 1995, ("Drama", "War")),
        ("8", "Up (2009)", ("Up",), 2009, ()),
    ]
    assert dataset.scale == (HALF_STARS if layout == "latest" else WHOLE_STARS)
    assert (dataset.user_ids, dataset.rated.tolist(), dataset.values.tolist()) == (["1", "2"], [0, 1], [4, 2])
    assert dataset.times.tolist() == [964982703, 964982704]


def test_priors_and_links_add_to_the_films(tmp_path):
    priors = "movieId,average,votes,top_rank,female_rank,plot\n8,8.3,900,12,3,A house flies.\n99,5,5,,,\n"
    files = LAYOUTS["latest"] | {"priors.csv": priors, "links.csv": "movieId,imdbId\n8,49413\n"}
    first, up = read_dataset(write_files(tmp_path, files)).films
    assert (up.average, up.votes, up.plot, up.imdb_id) == (8.3, 900, "A house flies.", "tt0049413")
    assert (up.ranks, first.average) == ({"top": 12, "female": 3}, None)


def test_the_latest_of_repeated_ratings_counts_and_skipped_rows_are_reported(tmp_path):
    ratings = "user,film,rating,date\n1,8,5,2024-03-01\n1,8,1,2024-01-01\n1,007,,\n"
    dataset = read_dataset(write_files(tmp_path, LAYOUTS["latest"] | {"ratings.csv": ratings}))
    assert dataset.values.tolist() == [5]
    assert len(dataset.notes) == 2


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "ratings.csv",
            "userId,movieId,rating\n1,9,4\n",
            "line 2, column movieId: there is no film with the id '9'",
        ),
        ("ratings.csv", "userId,movieId,rating\n1,8,good\n", "line 2, column rating: 'good' is not a number"),
        ("ratings.csv", "userId,movieId,rating\n,8,4\n", "line 2, column userId: an id has 1 to"),
        ("ratings.csv", "userId,movieId\n1,8\n", "there is no column 'rating'"),
        (
            "movies.csv",
            "movieId,title\n8,Up\n8,Down\n",
            "line 3, column movieId: the id '8' is on line 2 too",
        ),
        ("movies.csv", "movieId,title\n8,\n", "line 2, column title: the film has no title"),
        ("movies.csv", "movieId,title\n", "has no films"),
        ("movies.csv", "movieId,title,year\n8,Up,09\n", "'09' is not from 1800 to 2200"),
        ("priors.csv", "movieId,average\n8,83\n", "'83' is not from 0 to 10"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, name, text, message):
    with pytest.raises(FileError, match=f"{name}.*{message}"):
        read_dataset(write_files(tmp_path, LAYOUTS["latest"] | {name: text}))


@pytest.mark.parametrize(
    ("name", "kept", "note"),
    [
        ("ratings-typo.csv", [4, 5], "the others: 1. The first is 45, on line 3."),
        ("ratings-unknown.csv", [4], "line 3, column movie: there is no film with the id '99'."),
    ],
)
def test_a_stray_row_is_reported_and_skipped(tmp_path, name, kept, note):
    dataset = read_dataset(write_files(tmp_path, {"films.csv": "id,title\n1,Heat\n2,Up\n"}), CASES / name)
    assert (dataset.values.tolist(), dataset.scale) == (kept, WHOLE_STARS)
    assert [note in text for text in dataset.notes] == [True]


@pytest.mark.parametrize(
    ("values", "strays"),
    [
        ([3, 4] * 100 + [7, -4], [7, -4]),
        ([7, 8, 85], [85]),
        ([70, 80, 955], [955]),
        ([4, 5, 8], []),
        ([4, 45, 80], []),
        ([3, 4] * 100 + [0.5, np.nan], []),
        ([1] * 50 + [20, 30, 40, 50], []),
    ],
)
def test_only_rare_or_far_ratings_are_stray(values, strays):
    assert np.array(values)[stray(np.array(values, float))].tolist() == strays


def test_one_batch_of_ratings_settles_the_dates_of_another(tmp_path, monkeypatch):
    monkeypatch.setattr("pickwell.tables.batches.BATCH_CELLS", 1)
    ratings = "user,film,rating,date\n1,8,5,02/01/1970\n2,8,1,1970-01-03\n3,8,2,13/01/1970\n4,8,2,\n"
    dataset = read_dataset(write_files(tmp_path, LAYOUTS["latest"] | {"ratings.csv": ratings}))
    assert (dataset.values.tolist(), (dataset.times / 86_400).tolist()) == ([5, 1, 2, 2], [1, 2, 12, 0])


def test_ids_that_were_saved_as_floats_are_the_same_ids(tmp_path):
    files = LAYOUTS["latest"] | {"ratings.csv": "user,movie,rating\n12.0,8.0,5.0\n"}
    dataset = read_dataset(write_files(tmp_path, files))
    assert (dataset.user_ids, dataset.rated.tolist()) == (["12"], [1])


def test_a_row_number_is_not_taken_for_the_film(tmp_path):
    ratings = "id,user,movie,rating\n8,1,007,5\n"
    assert read_dataset(
        write_files(tmp_path, LAYOUTS["latest"] | {"ratings.csv": ratings})
    ).rated.tolist() == [0]


def test_a_stated_scale_is_enforced(tmp_path):
    with pytest.raises(FileError, match="is not from 1 to 3"):
        read_dataset(write_files(tmp_path, LAYOUTS["1M"]), scale=Scale(1, 3))


@pytest.mark.parametrize(
    ("values", "ends"),
    [
        ([3, 4], (1, 5)),
        ([3.5], (0.5, 5)),
        ([0, 4], (0, 5)),
        ([2, 8], (1, 10)),
        ([1], (0, 1)),
        ([-3, 9], (-3, 9)),
    ],
)
def test_the_scale_is_taken_from_the_data(values, ends):
    assert scale_of(np.array(values, float)) == Scale(*ends)


@pytest.mark.parametrize(
    ("top", "ends"), [(3, (1, 3)), (4, (1, 5)), (7, (1, 7)), (9, (1, 10)), (20, (0, 20))]
)
def test_many_ratings_are_not_read_on_a_scale_where_none_is_a_like(top, ends):
    assert scale_of(np.tile(np.arange(1.0, top + 1), 40)) == Scale(*ends)


def test_ratings_convert_as_people_would_say():
    assert [HALF_STARS.convert(rating, OUT_OF_TEN) for rating in (1, 7, 10)] == [0.5, 3.5, 5]
    assert WHOLE_STARS.convert(0.5, HALF_STARS) == 1


def test_the_demo_films_are_complete():
    films = read_dataset(resource_folder("seed") / "movies").films
    assert len(films) >= 300
    assert all(f.year and f.genres and f.director and f.plot and f.average and f.votes for f in films)


def test_titles_match_however_they_are_spelt_but_never_by_guess():
    titles = Titles.of(
        [film(0, "Thelma & Louise", year=1991), film(1, "Dune", year=1984), film(2, "Dune", year=2021)]
    )
    assert titles.match(["THELMA AND LOUISE"], 1992) == [0]
    assert titles.match(["Dune"], 2021) == [2]
    assert titles.match(["Dune"], None) == [1, 2]
    assert titles.match(["Dune"], 2000) == []
    assert titles.typed("lou the").tolist() == [True, False, False]


def test_titles_are_found_as_people_type_them():
    names = [
        "Star Wars: Episode V - The Empire Strikes Back",
        "Ocean's Eleven",
        "E.T. the Extra",
        "12 Monkeys",
    ]
    titles = Titles.of([film(at, name, year=1980 + at) for at, name in enumerate(names)])
    typed = {"star wars 5": [0], "oceans 11": [1], "et": [2], "twelve monk": [3], "Empire (1980)": [0]}
    for text, found in (typed | {"empire 1981": [], "1980": [], "monkyes": [], "?": []}).items():
        assert titles.typed(text).nonzero()[0].tolist() == found, text
    assert titles.typed("monkyes", forgiving=True).nonzero()[0].tolist() == [3]
    assert [titles.match(["The Empire Strikes Back"], year) for year in (1980, 1981, None)] == [[0], [], []]
    assert titles.match(["Twelve Monkeys"], 1983) == [3]
    assert titles.match(["12 Monkeys: The Making"], 1983) == []


def test_films_carry_over_by_id_only_between_catalogues_that_number_alike():
    old = [film(1, "Heat", year=1995), film(2, "Casino", year=1995), film(3, "Sevn", year=1995)]
    assert predecessors([*old[:2], film(3, "Seven", year=1995)], old, 3) == [0, 1, 2]
    assert predecessors([film(1, "Casino", year=1995), film(2, "Jumanji", year=1995)], old, 3) == [1, None]


def zipped(content, **more):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("deleted/ratings.csv", "other")
        for name, text in (more | {"ratings": content}).items():
            archive.writestr(f"{name}.csv", text)
    return buffer.getvalue()


def test_letterboxds_zip_file_reads_as_its_ratings():
    assert read_export(zipped(LETTERBOXD), "a.zip") == read_export(LETTERBOXD, "a.csv")


def test_the_zip_file_also_tells_what_was_watched_and_not_rated():
    watched = "Date,Name,Year,Letterboxd URI\n2024-01-02,Alien,1979,x\n2024-01-02,Up,2009,y\n"
    entries = read_export(
        zipped(LETTERBOXD, watched=watched, watchlist=watched + ",Jaws,1975,z"), "a"
    ).entries
    assert [(entry.titles[0], entry.rating) for entry in entries] == [("Alien", 4.5), ("Up", None)]


def test_exports_past_the_limits_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "UPLOADED_RATINGS", 2)
    with pytest.raises(FileError, match="more than 2 rows"):
        read_export(LETTERBOXD + b"2024-01-02,Up,2009,x,4\n" * 2, "a.csv")
    monkeypatch.setattr(limits, "UPLOADED_RATINGS_BYTES", 1000)
    with pytest.raises(FileError, match="larger than 1,000 bytes"):
        read_export(zipped(b" " * 2000), "a.zip")


@pytest.mark.parametrize(
    ("kinds", "is_film"),
    [
        ("Movie|tvMovie|Film|Película|Filme|Kurzfilm|Téléfilm|Court-métrage|Vidéo|फ़िल्म", True),
        (
            "TV Mini Series|tvEpisode|Fernsehserie|Série télévisée|Épisode télévisé|Videospiel|Video Game",
            False,
        ),
    ],
)
def test_imdb_names_kinds_in_the_accounts_language(kinds, is_film):
    rows = "".join(f"tt1,8,Fargo,{kind}\n" for kind in kinds.split("|"))
    export = read_export(f"Const,Your Rating,Title,Title Type\n{rows}".encode(), "a.csv")
    assert {entry.is_film for entry in export.entries} == {is_film}


def test_a_faulty_cell_costs_its_row_but_another_scale_is_refused():
    rows = b"2024-01-02,Up,2009,x,good\n2024-01-02,Up,209,x,4\n"
    faults = [entry.fault for entry in read_export(LETTERBOXD + rows, "a.csv").entries]
    assert [fault[:13] for fault in faults] == ["", "Rating 'good'", "Year '209' is"]
    with pytest.raises(FileError, match=r"is not from 0\.5 to 5"):
        read_export(LETTERBOXD + b"".join(b"2024-01-02,Up,2009,x,%d\n" % n for n in range(11)), "a.csv")


def test_a_watchlist_is_not_taken_for_films_seen():
    with pytest.raises(FileError, match="not Letterboxd's ratings"):
        read_export(b"Date,Name,Year,Letterboxd URI\n2024-01-02,Alien,1979,x\n", "watchlist.csv")


def test_the_real_export_headers_are_recognised(shared_data):
    paths = sorted((shared_data / "movies" / "export-headers").iterdir())
    assert [read_export(path.read_bytes(), path.name).source for path in paths] == ["IMDb"] * 2 + [
        "Letterboxd"
    ] * 2
