"""A snapshot as bytes: its length-prefixed outline in MessagePack, and then its arrays, cut into parts."""

from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pickwell.movies.snapshot import Snapshot

PART_BYTES = 1 << 24


def pack(snapshot: Snapshot) -> Iterator[bytes]:
    arrays: list[NDArray[Any]] = []

    def set_aside(value: Any) -> object:
        if isinstance(value, csr_array):
            return value.shape, value.data, value.indices, value.indptr
        arrays.append(value)
        return value.shape, value.dtype.str

    outline = np.frombuffer(msgspec.msgpack.encode(snapshot, enc_hook=set_aside), np.uint8)
    part = bytearray()
    for array in (np.array([len(outline)], "<u8"), outline, *arrays):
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

    outline = read(read([1], "<u8").tolist(), "u1")
    return msgspec.msgpack.decode(outline.data, type=Snapshot, dec_hook=bring_back)


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return array.ravel().view(np.uint8).data
