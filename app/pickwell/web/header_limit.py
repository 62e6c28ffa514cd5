"""Uvicorn's fast HTTP protocol, with the limit on a request's address and headers that it lacks."""

from http import HTTPStatus

import msgspec
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from pickwell.base import limits
from pickwell.web.problems import MEDIA_TYPE

_STATUS = HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE
_DETAIL = f"The address and headers are larger than the limit of {limits.HEADER_BYTES:,} bytes."
_BODY = msgspec.json.encode({"title": _STATUS.phrase, "status": _STATUS.value, "detail": _DETAIL})
_REFUSAL = (
    f"HTTP/1.1 {_STATUS.value} {_STATUS.phrase}\r\ncontent-type: {MEDIA_TYPE}\r\n"
    f"content-length: {len(_BODY)}\r\nconnection: close\r\n\r\n"
).encode() + _BODY


class BoundedProtocol(HttpToolsProtocol):
    _room = limits.HEADER_BYTES
    """How much more the parser may take in before it hands anything on. This bounds trailers too."""

    def data_received(self, data: bytes) -> None:
        while data and not self.transport.is_closing():
            if not self._room:
                self.transport.write(_REFUSAL)
                self.transport.close()
                return
            taken, data = data[: self._room], data[self._room :]
            self._room -= len(taken)
            super().data_received(taken)

    def on_headers_complete(self) -> None:
        self._room = limits.HEADER_BYTES
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._room = limits.HEADER_BYTES
        super().on_body(body)
