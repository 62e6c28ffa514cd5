"""A small world of space films and love stories, whose fans like the one and not the other."""

import numpy as np

from pickwell.movies.films import Film
from pickwell.movies.ratings import Ratings

HALF = 20
SPACE, LOVE = range(HALF), range(HALF, 2 * HALF)
THEMES = {"Sci-Fi": "rocket alien planet robot orbit", "Romance": "wedding kiss letter heart dance"}


def film(film_id, name="", **details):
    return Film(str(film_id), name or f"Film {film_id}", name or f"Film {film_id}", **details)


def films():
    random = np.random.default_rng(0)
    return [
        film(
            at, year=1980 + at % HALF, genres=(genre,), plot=" ".join(random.choice(THEMES[genre].split(), 3))
        )
        for at, genre in enumerate(np.repeat(list(THEMES), HALF).tolist())
    ]


def ratings(users=60, unrated=()):
    """Even users are space fans. Each has seen twelve films of their kind and four of the other."""
    random = np.random.default_rng(1)
    rows = [
        (user, position, random.choice(stars))
        for user in range(users)
        for kind, count, stars in zip(
            (SPACE, LOVE)[:: -1 if user % 2 else 1], (12, 4), ([4, 5], [1, 2]), strict=True
        )
        for position in random.choice(kind, count, replace=False)
        if position not in unrated
    ]
    return Ratings.of(*np.reshape(rows, (-1, 3)).T, 2 * HALF)


def write_folder(folder, users=60, **files):
    """As MovieLens's latest layout. Film ids are positions, and user ids start with `u`."""
    given = ratings(users)
    texts = {
        "movies": "movieId,title,genres\n"
        + "".join(f"{f.id},{f.name} ({f.year}),{f.genres[0]}\n" for f in films()),
        "priors": "movieId,plot\n" + "".join(f"{f.id},{f.plot}\n" for f in films()),
        "ratings": "userId,movieId,rating\n"
        + "".join(f"u{u},{f},{s}\n" for u, f, s in zip(given.users, given.films, given.stars, strict=True)),
    }
    return write_files(folder, {f"{name}.csv": text for name, text in (texts | files).items()})


def write_files(folder, files):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder
