"""A catalogue with its trained model: what a process serves from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pickwell.base.errors import InvalidInputError, PickwellError, unknown
from pickwell.movies.films import Film
from pickwell.movies.model import Model
from pickwell.movies.ratings import History
from pickwell.movies.scale import MIDDLE_STARS, Scale
from pickwell.movies.titles import Titles

FORMAT = 2
"""Raise it when the model's classes change: a snapshot in another format is trained anew."""


@dataclass(frozen=True)
class Snapshot:
    films: list[Film]
    keys: list[int]
    """The database's number for each film, which stays the same from one catalogue to the next."""
    added: NDArray[np.float64]
    """When each film first came, in seconds since 1970."""
    scale: Scale
    profiles: int
    real_users: int
    titles: Titles
    model: Model

    @cached_property
    def by_id(self) -> dict[str, int]:
        return {film.id: position for position, film in enumerate(self.films)}

    @cached_property
    def by_key(self) -> dict[int, int]:
        return {key: position for position, key in enumerate(self.keys)}

    def warm_up(self) -> None:
        """Builds the indexes that are otherwise built by the first request to need them."""
        history = History.of([self.by_key[self.keys[0]]], [MIDDLE_STARS])
        self.model.blend.score(history)
        _ = self.model.blend.signals.common_films
        self.model.real_fans.with_film(self.by_id[self.films[0].id])

    def position(self, film_id: str, field: str, kind: type[PickwellError] = InvalidInputError) -> int:
        if film_id not in self.by_id:
            raise unknown("film", field, film_id, self.by_id, kind)
        return self.by_id[film_id]

    def genres(self, names: tuple[str, ...], field: str) -> tuple[str, ...]:
        """As the catalogue spells them."""
        known = {name.casefold(): name for name in self.model.content.genre_names}
        for name in names:
            if name.casefold() not in known:
                raise unknown("genre", field, name, known.values())
        return tuple(known[name.casefold()] for name in names)
