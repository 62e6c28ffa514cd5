"""Generates films and ratings in MovieLens's layout, and a Letterboxd export of them."""

import csv

import numpy as np

FILMS, RATINGS, USERS = 30_000, 1_000_000, 10_000
GENRES, WORDS, PLOT_WORDS, FACTORS = 20, 20_000, 40, 8
ROWS_AT_ONCE = 500_000


def write_movielens(folder, random, films=FILMS, ratings=RATINGS, users=USERS):
    """Ids count from 0, and film 0 is the most famous. The ratings come in no order."""
    fame = 1 / (np.arange(films) + 30)
    quality, traits = random.normal(0, 0.4, films), random.normal(0, 0.4, (films, FACTORS))
    _write_films(folder, random, np.clip(6.5 + 2 * quality, 1, 10), 3e6 * fame)
    activity, tastes = random.lognormal(0, 1, users), random.normal(0, 0.4, (users, FACTORS))
    raters, rated = (
        np.arange(len(odds)).repeat(random.multinomial(3 * ratings // 2, odds / odds.sum()))
        for odds in (activity, fame)
    )
    pairs = np.sort(raters * films + random.permutation(rated))
    pairs = random.permutation(pairs[np.diff(pairs, prepend=-1) > 0])[:ratings]
    with (folder / "ratings.csv").open("w") as file:
        file.write("userId,movieId,rating,timestamp\n")
        for start in range(0, len(pairs), ROWS_AT_ONCE):
            user, film = np.divmod(pairs[start : start + ROWS_AT_ONCE], films)
            liking = quality[film] + (tastes[user] * traits[film]).sum(axis=1)
            stars = np.clip(np.round(2 * random.normal(3.5 + liking, 0.7)) / 2, 0.5, 5)
            columns = (user, film, stars, random.integers(10**9, 17 * 10**8, len(user)))
            file.writelines(map("{},{},{},{}\n".format, *(column.tolist() for column in columns)))


def _write_films(folder, random, averages, votes):
    count = len(votes)
    words = np.array([f"w{number}" for number in range(WORDS + 1)], object)
    plots = words[np.minimum(random.zipf(1.2, (count, PLOT_WORDS)), WORDS)]
    years, genres = random.integers(1930, 2025, count), random.integers(GENRES, size=(count, 2)).tolist()
    movies = (
        (film, f"Film {film} {plots[film, 0]} ({years[film]})", f"Genre {first}|Genre {second}")
        for film, (first, second) in enumerate(genres)
    )
    priors = zip(range(count), averages.round(1), votes.astype(int), map(" ".join, plots), strict=True)
    for name, header, rows in (
        ("movies", "movieId,title,genres", movies),
        ("priors", "movieId,average,votes,plot", priors),
    ):
        with (folder / f"{name}.csv").open("w", newline="") as file:
            file.write(f"{header}\n")
            csv.writer(file).writerows(rows)


def letterboxd_export(films, random):
    """`films` are as `GET /catalogue/movies` gives them."""
    rows = (f'2024-01-31,"{film["name"]}",{film["year"]},{random.integers(1, 11) / 2}\n' for film in films)
    return ("Date,Name,Year,Rating\n" + "".join(rows)).encode()
