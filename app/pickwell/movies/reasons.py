"""Why a film is on a list, in a few words."""

from collections.abc import Mapping

from pickwell.core.ranking import closest, rank
from pickwell.movies.films import Film
from pickwell.movies.model import RankerName
from pickwell.movies.ratings import Floats, History, Indices
from pickwell.movies.scale import HIGHEST_STARS, LIKED_STARS, MIDDLE_STARS
from pickwell.movies.snapshot import Snapshot

FAVOURITES_TRIED = 100
PULL_LIKENESS = 8.0
CLEAR_LIKENESS = 0.33
CLEAR_FIT = 0.5
WELL_RATED_STARS = 3.8
SHOWN_GENRES = 2
FROM_OTHER_VIEWERS: Mapping[RankerName, str] = {
    "user_knn": "Predicted from profiles that rate as you do",
    "user_knn_default_voting": "Predicted from profiles that see and rate as you do",
    "user_knn_content": "Predicted from profiles that like the same kinds of film",
    "latent_factors": "Predicted from the pattern of your ratings",
    "virtual_users": "Predicted from real and virtual viewers with your taste",
}


def personal(
    snapshot: Snapshot,
    history: History,
    algorithm: RankerName,
    fit: Floats | None,
    picks: Mapping[int, str],
    films: Indices,
) -> list[str]:
    """`fit` is how well each film of the catalogue suits the stated taste."""
    if algorithm in FROM_OTHER_VIEWERS:
        return [FROM_OTHER_VIEWERS[algorithm]] * len(films)
    sources = _closest_liked(snapshot, history, films)
    seen, stars, explicit = history.films.tolist(), history.stars.tolist(), history.explicit.tolist()

    def reason(film: int, source: int | None) -> str:
        if film in picks:
            return pick(picks[film])
        if source is not None:
            liked = snapshot.films[seen[source]]
            loved = stars[source] >= LIKED_STARS
            verb = ("liked" if loved else "rated") if explicit[source] else "showed interest in"
            return f"Because you {verb} {liked.name}{_same_people(liked, snapshot.films[film])}"
        if fit is not None and fit[film] >= CLEAR_FIT:
            return "Matches the taste that you described"
        return _standing(snapshot, film)

    return [reason(film, source) for film, source in zip(films.tolist(), sources, strict=True)]


def _same_people(film: Film, other: Film) -> str:
    if film.director and film.director == other.director:
        return f", also by {film.director}"
    return f", also with {actor}" if (actor := _shared_actor(film, other)) else ""


def _shared_actor(film: Film, other: Film) -> str | None:
    return next((actor for actor in film.actors if actor in other.actors), None)


def pick(note: str) -> str:
    return f"Editor's pick: {note}" if note else "Editor's pick"


def fans(liked: Film, count: float) -> str:
    return f"{count:,.0f} people who liked {liked.name} liked this too"


def likeness(film: Film, other: Film) -> str:
    if film.director and film.director == other.director:
        return f"Also directed by {film.director}"
    if actor := _shared_actor(film, other):
        return f"Also with {actor}"
    if shared := [genre for genre in other.genres if genre in film.genres]:
        return f"{' and '.join(shared[:SHOWN_GENRES])}, like {film.name}"
    return f"Among the closest to {film.name} in story, era and audience"


def _closest_liked(snapshot: Snapshot, history: History, films: Indices) -> list[int | None]:
    """For each film, the entry of the history that is most like it in content and audience, if any is."""
    best: Indices = (history.stars >= MIDDLE_STARS).nonzero()[0]
    if len(best) > FAVOURITES_TRIED:
        best = rank(history.stars, FAVOURITES_TRIED)
    if not len(best):
        return [None] * len(films)
    blend, liked = snapshot.model.blend, history.films[best]
    profile = blend.signals.content.profile
    company = PULL_LIKENESS * (1 - blend.artificial_share) * blend.signals.sessions.pull(liked, films)
    fondness = history.stars[best, None] / HIGHEST_STARS
    alike = (profile.take(liked, 0) @ profile.take(films, 0).T + company) * fondness
    return [best.item(at) if strength >= CLEAR_LIKENESS else None for at, strength in closest(alike)]


def _standing(snapshot: Snapshot, film: int) -> str:
    signals = snapshot.model.blend.signals
    well_rated = signals.predictor.means[film] >= WELL_RATED_STARS
    if signals.popularity[film] > 0:
        return "Well known and well rated" if well_rated else "Well known"
    return "Well rated" if well_rated else "The next best match in the catalogue"
