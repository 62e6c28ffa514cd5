"""Errors that a user can act on. The routes answer with `status`; the command line prints the message."""

from collections.abc import Iterable
from difflib import SequenceMatcher

SHOWN_CHARACTERS = 80
LEAST_LIKENESS = 0.5


class PickwellError(Exception):
    status = 400

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.message = message
        self.details = details


class UnauthorizedError(PickwellError):
    status = 401


class ForbiddenError(PickwellError):
    status = 403


class NotFoundError(PickwellError):
    status = 404


class ConflictError(PickwellError):
    """The request is well formed, but the product or the stored state does not allow it."""

    status = 409


class TooLargeError(PickwellError):
    status = 413


class InvalidInputError(PickwellError):
    status = 422


class FileError(InvalidInputError):
    """A fault in a user's file. Read as `cpu.csv, line 7, column price: cause`."""

    def __init__(self, file: str, cause: str, line: int | None = None, column: str | None = None) -> None:
        place = [file, line and f"line {line}", column and f"column {column}"]
        super().__init__(
            f"{', '.join(map(str, filter(None, place)))}: {cause}", file=file, line=line, column=column
        )
        self.file, self.cause, self.line, self.column = file, cause, line, column

    def __reduce__(self) -> tuple[object, ...]:
        # Lets the error cross from a worker process.
        return type(self), (self.file, self.cause, self.line, self.column)


class RateLimitError(PickwellError):
    status = 429


class UnavailableError(PickwellError):
    """A search met its deadline or a service is down; the same request may work later."""

    status = 503


def nearest(value: str, known: Iterable[str]) -> str | None:
    """The known name that a mistyped one most resembles."""
    from rapidfuzz import fuzz, process

    match = process.extractOne(value[:SHOWN_CHARACTERS], list(known), scorer=fuzz.ratio, processor=str.lower)
    return match[0] if match else None


def hint_for(value: str, suggestion: str | None) -> str:
    """Empty unless the two are alike."""
    typed, meant = (text[:SHOWN_CHARACTERS].lower() for text in (value, suggestion or ""))
    is_alike = SequenceMatcher(None, typed, meant).ratio() >= LEAST_LIKENESS
    return f" Did you mean {suggestion!r}?" if suggestion and is_alike else ""


def unknown(
    what: str, field: str, value: str, known: Iterable[str], kind: type[PickwellError] = InvalidInputError
) -> PickwellError:
    """An error that names the field, the bad value and the nearest known one."""
    suggestion = nearest(value, known)
    shown, hint = value[:SHOWN_CHARACTERS], hint_for(value, suggestion)
    return kind(f"Unknown {what} {shown!r}.{hint}", field=field, value=shown, nearest=suggestion)
