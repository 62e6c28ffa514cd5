"""Requests to addresses that users give: kept off private networks, and bounded in size and time."""

import asyncio
import re
import socket
import threading
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from importlib.metadata import version
from ssl import SSLContext
from time import monotonic, time
from typing import TYPE_CHECKING

from pickwell.base import limits
from pickwell.base.context import Context, Service
from pickwell.base.errors import InvalidInputError, UnavailableError
from pickwell.base.faults import unreachable_in_words
from pickwell.news.settings import NewsSettings

if TYPE_CHECKING:
    import httpx
    import ssrfguard

REDIRECTS = 5
PERMANENT_REDIRECTS = (301, 308)
STOP_CHECK_SECONDS = 0.2
ANY_ZLIB_HEADER = zlib.MAX_WBITS | 32
PRIVATE_ADDRESS = (
    "The address is private, local or otherwise not allowed. "
    "An admin can allow a network with PICKWELL_ALLOWED_NETWORKS."
)


class FetchError(InvalidInputError):
    def __init__(self, message: str, wait_seconds: float = 0) -> None:
        super().__init__(message, field="url")
        self.wait_seconds = wait_seconds


@dataclass(frozen=True, slots=True)
class Reply:
    url: str
    """After redirects."""
    status: int
    headers: Mapping[str, str]
    body: bytes
    moved_to: str | None = None
    """Where the redirects lead, as far as they are permanent."""

    @property
    def fresh_seconds(self) -> int:
        """For how long Cache-Control says that asking again is needless."""
        control = self.headers.get("cache-control", "").lower()
        allowed = re.search(r"(?<![\w-])max-age=\"?([0-9]{1,9})", control)
        if not allowed or "no-cache" in control or "no-store" in control:
            return 0
        age = re.fullmatch("[0-9]{1,9}", self.headers.get("age", ""))
        return int(allowed[1]) - (int(age[0]) if age else 0)

    @property
    def wait_seconds(self) -> float:
        """As asked for by Retry-After, in either of its forms."""
        asked = self.headers.get("retry-after", "")
        if asked.isdecimal():
            return float(asked[:9])
        date = parsedate_tz(asked)
        return max(0.0, mktime_tz(date) - time()) if date and 0 < date[0] < 9999 else 0.0


class Http(Service):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._networks = tuple(NewsSettings.load().allowed_networks)
        self._stopping = threading.Event()

    def stop(self) -> None:
        """Ends the requests under way."""
        self._stopping.set()

    def check(self, url: str) -> None:
        """Refuses what can be refused without a name lookup."""
        from ssrfguard import SSRFGuardError

        try:
            self._policy.check_url(url)
        except SSRFGuardError:
            raise FetchError(PRIVATE_ADDRESS) from None

    def get(self, url: str, headers: Mapping[str, str]) -> Reply:
        return asyncio.run(self._in_time("GET", url, headers, None, limits.FEED_BYTES))

    def post_json(self, url: str, body: str) -> Reply:
        """Follows no redirect."""
        headers = {"Content-Type": "application/json"}
        return asyncio.run(self._in_time("POST", url, headers, body, limits.PEER_MESSAGE_BYTES))

    @cached_property
    def _policy(self) -> "ssrfguard.Policy":
        from ssrfguard import Policy

        # Any port, since peers and small feeds often have their own. The address is what is guarded.
        ports = frozenset(range(1, 2**16))
        return Policy(allowed_networks=self._networks, allowed_ports=ports, max_redirects=REDIRECTS)

    @cached_property
    def _headers(self) -> dict[str, str]:
        return {"User-Agent": f"Pickwell/{version('pickwell')}", "Accept-Encoding": "gzip"}

    @cached_property
    def _tls(self) -> SSLContext:
        import httpx

        return httpx.create_ssl_context()

    async def _in_time(
        self, method: str, url: str, headers: Mapping[str, str], body: str | None, most: int
    ) -> Reply:
        """httpx times each read apart, which a server that drips bytes would outlast."""
        deadline = monotonic() + limits.FEED_SECONDS
        task = asyncio.create_task(self._request(method, url, headers, body, most))
        while not self._stopping.is_set():
            if (await asyncio.wait([task], timeout=STOP_CHECK_SECONDS))[0]:
                return task.result()
            if monotonic() > deadline:
                raise FetchError(f"There was no full answer within {limits.FEED_SECONDS} s.")
        raise UnavailableError("The server is shutting down.")

    async def _request(
        self, method: str, url: str, headers: Mapping[str, str], body: str | None, most: int
    ) -> Reply:
        import httpx
        import ssrfguard.httpx

        host = "the site"
        try:
            # No proxy from the environment: it would look the name up again, past the guard.
            async with ssrfguard.httpx.AsyncClient(
                policy=self._policy,
                resolver=socket.getaddrinfo,
                verify=self._tls,
                trust_env=False,
                timeout=None,
            ) as client:
                request = client.build_request(
                    method, url, headers=self._headers | dict(headers), content=body
                )
                moved_to, is_permanent = None, True
                # Followed here, as httpx would read the body of each redirect without a limit.
                for _ in range(REDIRECTS + 1):
                    host = request.url.netloc.decode()
                    response = await client.send(request, stream=True)
                    if response.next_request is None or method != "GET":
                        content = await _bounded_body(response, most)
                        return Reply(
                            str(response.url), response.status_code, response.headers, content, moved_to
                        )
                    await response.aclose()
                    request = response.next_request
                    if is_permanent := is_permanent and response.status_code in PERMANENT_REDIRECTS:
                        moved_to = str(request.url)
        except ssrfguard.TooManyRedirectsError:
            pass
        except ssrfguard.SSRFGuardError:
            raise FetchError(PRIVATE_ADDRESS) from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, zlib.error) as error:
            raise FetchError(unreachable_in_words(error, host)) from None
        raise FetchError(f"There were more than {REDIRECTS} redirects.")


async def _bounded_body(response: "httpx.Response", most: int) -> bytes:
    """Unpacks it here, since httpx sets no limit on what one packed chunk may grow to."""
    is_packed = response.headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate")
    unpacker = zlib.decompressobj(ANY_ZLIB_HEADER)
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += unpacker.decompress(chunk, most + 1 - len(body)) if is_packed else chunk
        if max(len(body), response.num_bytes_downloaded) > most:
            raise FetchError(f"The answer is larger than the limit of {most:,} bytes.")
    return bytes(body)
