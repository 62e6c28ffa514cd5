"""Web addresses, as people type them and as feeds give them."""

import re
from urllib.parse import parse_qsl, quote, urlencode, urljoin, urlsplit, urlunsplit

from pickwell.base.errors import SHOWN_CHARACTERS, InvalidInputError

URL_CHARACTERS = 2_000
FOREIGN_HOST_CHARACTERS = 100

_FEED_SCHEME = re.compile(r"^feed:(?://|(?=https?:))", re.IGNORECASE)
_TRACKING = re.compile(r"utm_\w+|fbclid|gclid|mc_[ce]id", re.IGNORECASE)
_URL_PUNCTUATION = "%/:?#[]@!$&'()*+,;=~"


def ascii_host(host: str) -> str:
    """Raises `ValueError`. The codec checks lengths only after work that is quadratic in them."""
    if not host.isascii() and len(host) > FOREIGN_HOST_CHARACTERS:
        raise ValueError("the name is too long")
    return host.encode("idna").decode().lower()


def web_address(text: str | None, base: str = "") -> str | None:
    """The absolute address, if it is one that a browser can safely open."""
    if not text or not text.strip() or len(text) > URL_CHARACTERS:
        return None
    try:
        parts = urlsplit(urljoin(base, text.strip()))
        host = ascii_host(parts.netloc)
        url = quote(urlunsplit(parts._replace(netloc=host)), _URL_PUNCTUATION)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return None
    return url if is_valid and len(url) <= URL_CHARACTERS else None


def feed_address(typed: str) -> str:
    """Also takes an address without a scheme, or with that of `feed:` links."""
    text = _FEED_SCHEME.sub("", typed.strip()).partition("#")[0]
    url = web_address(text if "://" in text else f"https://{text}")
    if url is None or "%" in urlsplit(url).netloc:
        cause = "is not an http or https address"
    elif "@" in urlsplit(url).netloc:
        typed, cause = "The address", "holds a user name or password, which Pickwell does not store"
    else:
        return url
    raise InvalidInputError(f"{typed[:SHOWN_CHARACTERS]!r} {cause}.", field="url")


def canonical(url: str) -> str:
    """One spelling for an address. The fragment stays, since some blogs tell posts apart by it."""
    parts = urlsplit(url)
    query = [
        pair for pair in parse_qsl(parts.query, keep_blank_values=True) if not _TRACKING.fullmatch(pair[0])
    ]
    place = parts.netloc.removeprefix("www.") + parts.path.rstrip("/")
    return f"{place}?{urlencode(sorted(query))}#{parts.fragment}"
