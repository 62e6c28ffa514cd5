"""What libraries report, in words for the person who sees it, without patterns or error codes."""

import socket
import ssl
from collections.abc import Mapping, Sequence
from typing import Any

from pickwell.base.errors import SHOWN_CHARACTERS

_BY_TYPE = {
    "missing": "is missing",
    "missing_argument": "is missing",
    "extra_forbidden": "is not expected here",
    "unexpected_keyword_argument": "is not expected here",
    "json_invalid": "is not valid JSON",
    "string_too_short": "needs {min_length:,} or more characters",
    "string_too_long": "can have at most {max_length:,} characters",
    "too_short": "needs {min_length:,} or more entries",
    "too_long": "can have at most {max_length:,} entries",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be less than {lt}",
    "less_than_equal": "must be at most {le}",
    "multiple_of": "must be a multiple of {multiple_of}",
    "finite_number": "must be a number",
    "literal_error": "must be {expected}",
    "enum": "must be {expected}",
    "timezone_aware": "needs a time zone",
}
# By the first word of pydantic's type, as in int_parsing and int_from_float.
_BY_FAMILY = {
    "int": "must be a whole number",
    "float": "must be a number",
    "decimal": "must be a number",
    "bool": "must be true or false",
    "string": "must be a text",
    "list": "must be a list",
    "dict": "must be a set of names with values",
    "model": "must be a set of names with values",
    "date": "must be a date such as 2026-03-14",
    "datetime": "must be a time such as 2026-03-14T09:30:00Z",
    "time": "must be a time of day such as 09:30",
    "url": "must be a web address such as https://example.com",
}
_FORMS = {"email": "an address such as name@example.com", "currency": "three capital letters such as EUR"}
_OUR_OWN_WORDS = ("value_error", "assertion_error")

# OpenSSL's X509_V_ERR_* numbers.
_CERTIFICATES = {
    9: "is not valid yet",
    10: "has expired",
    62: "is for another name",
    64: "is for another name",
}


def invalid_in_words(fault: Mapping[str, Any], path: Sequence[object] | None = None) -> str:
    """One entry of a pydantic `ValidationError` as a sentence: "The email must be an address such as…"."""
    steps = [step for step in (fault["loc"] if path is None else path) if isinstance(step, str)]
    # Pydantic names the member of a union that it tried, as in "list[str]".
    name = next((step for step in reversed(steps) if step.isidentifier()), "request")[:SHOWN_CHARACTERS]
    subject = f"The field \N{LEFT DOUBLE QUOTATION MARK}{name}\N{RIGHT DOUBLE QUOTATION MARK}"
    if name in (*_FORMS, "request"):
        subject = f"The {name}"
    kind, facts = fault["type"], fault.get("ctx", {})
    if kind in _OUR_OWN_WORDS and (cause := str(facts.get("error", "")).rstrip(".")):
        return f"{subject} is not valid: {cause}."
    if kind == "string_pattern_mismatch" or (kind in _OUR_OWN_WORDS and name in _FORMS):
        return (
            f"{subject} must be {_FORMS[name]}." if name in _FORMS else f"{subject} is not in the right form."
        )
    if kind in _BY_TYPE:
        return f"{subject} {_BY_TYPE[kind].format_map(facts)}."
    return f"{subject} {_BY_FAMILY.get(kind.partition('_')[0], 'is not valid')}."


def unreachable_in_words(error: BaseException, host: str) -> str:
    """Why a request of httpx to `host` got no usable answer."""
    import httpx

    cause: BaseException | None = error
    while cause and not isinstance(cause, socket.gaierror | ssl.SSLError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        fault = _CERTIFICATES.get(cause.verify_code, "is not from a known authority")
        return f"The connection to {host} is not secure: its certificate {fault}."
    if isinstance(cause, socket.gaierror):
        return f"The name {host} could not be found."
    if isinstance(error, httpx.TimeoutException):
        return f"There was no answer from {host} in time."
    if isinstance(error, httpx.ConnectError):
        return f"Could not connect to {host}{' securely. It may not offer https' if cause else ''}."
    if isinstance(
        error, httpx.InvalidURL | httpx.UnsupportedProtocol | httpx.LocalProtocolError | ValueError
    ):
        return "The address, or one that it leads to, is not a valid web address."
    return f"The answer from {host} broke off or could not be read."
