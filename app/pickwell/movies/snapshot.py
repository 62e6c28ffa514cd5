"""A catalogue with its trained model: what a process serves from, and how it is stored."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pickwell.base.errors import InvalidInputError, NotFoundError, PickwellError, unknown
from pickwell.movies.films import Film
from pickwell.movies.model import Model
from pickwell.movies.ratings import History
from pickwell.movies.scale import MIDDLE_STARS, Scale
from pickwell.movies.titles import Titles

PART_BYTES = 1 << 24
FILMS_AT_ONCE = 1000
"""Decoding holds the GIL, so requests are answered between batches."""
FORMAT = 4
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

    def find(self, film_id: str) -> int:
        """The position of a film that an address names, or a 404."""
        return self.position(film_id, "id", NotFoundError)

    def key_of(self, film_id: str) -> int:
        return self.keys[self.find(film_id)]

    def genres(self, names: tuple[str, ...], field: str) -> tuple[str, ...]:
        """As the catalogue spells them."""
        known = {name.casefold(): name for name in self.model.content.genre_names}
        for name in names:
            if name.casefold() not in known:
                raise unknown("genre", field, name, known.values())
        return tuple(known[name.casefold()] for name in names)


def pack(snapshot: Snapshot) -> Iterator[bytes]:
    """Parts of one stream: the snapshot without arrays and films, then the raw arrays, then the films."""
    arrays: list[NDArray[Any]] = []

    def set_aside(value: Any) -> object:
        if isinstance(value, csr_array):
            return value.shape, value.data, value.indices, value.indptr
        arrays.append(value)
        return value.shape, value.dtype.str

    def framed(value: object) -> tuple[NDArray[Any], NDArray[Any]]:
        encoded = np.frombuffer(msgspec.msgpack.encode(value, enc_hook=set_aside), np.uint8)
        return np.array([len(encoded)], "<u8"), encoded

    outline = framed(replace(snapshot, films=[]))
    starts = range(0, len(snapshot.films), FILMS_AT_ONCE)
    films = (array for start in starts for array in framed(snapshot.films[start : start + FILMS_AT_ONCE]))
    part = bytearray()
    for array in chain(outline, arrays, films):
        rest = _bytes_of(array)
        while rest:
            room = PART_BYTES - len(part)
            part += rest[:room]
            rest = rest[room:]
            if len(part) == PART_BYTES:
                yield bytes(part)
                part.clear()
    yield bytes(part)


def unpack(parts: Iterator[bytes]) -> Snapshot:
    unread = memoryview(b"")

    def read(shape: list[int], dtype: str) -> NDArray[Any]:
        nonlocal unread
        array = np.empty(shape, dtype)
        empty = _bytes_of(array)
        while empty:
            unread = unread or memoryview(next(parts))
            size = min(len(empty), len(unread))
            empty[:size] = unread[:size]
            empty, unread = empty[size:], unread[size:]
        # All requests share it.
        array.flags.writeable = False
        return array

    def bring_back(kind: Any, value: Any) -> object:
        if kind is csr_array:
            return csr_array(tuple(read(*part) for part in value[1:]), shape=tuple(value[0]))
        return read(*value)

    def frame() -> memoryview:
        return read(read([1], "<u8").tolist(), "u1").data

    snapshot = msgspec.msgpack.decode(frame(), type=Snapshot, dec_hook=bring_back)
    while len(snapshot.films) < len(snapshot.keys):
        snapshot.films.extend(msgspec.msgpack.decode(frame(), type=list[Film]))
    return snapshot


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return array.ravel().view(np.uint8).data
