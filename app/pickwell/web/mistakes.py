"""Says what is wrong with a request that no route took, and what was probably meant."""

from fastapi import Request
from fastapi.exceptions import RequestValidationError

from pickwell.base.errors import (
    SHOWN_CHARACTERS,
    InvalidInputError,
    NotFoundError,
    PickwellError,
    nearest,
    unknown,
)

_SEND_JSON = "Send the body as JSON, with 'Content-Type: application/json'."


def unknown_path(request: Request) -> NotFoundError:
    """Describing the API takes a moment the first time, so keep this off the event loop."""
    path = request.scope["path"][:SHOWN_CHARACTERS]
    routes = request.app.openapi()["paths"]
    below = [route for route in routes if route.startswith(f"{path.rstrip('/')}/")]
    closest = nearest(path, below or routes)
    hint = f"Below it are {', '.join(below)}." if below else f"The nearest route is {closest}."
    return NotFoundError(f"There is nothing at {path}. {hint}", field="path", value=path, nearest=closest)


def first_fault(request: Request, error: RequestValidationError) -> PickwellError:
    # A mistyped field is also a missing one, and the first is the better explanation.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    source, *path = fault["loc"]
    field = ".".join(str(step)[:SHOWN_CHARACTERS] for step in path) or source
    value = fault.get("input")
    if isinstance(value, bytes) or (field == "body" and fault["type"] == "missing"):
        return InvalidInputError(_SEND_JSON, field=field)
    if fault["type"] == "extra_forbidden" and source == "body" and len(path) == 1:
        model = request.scope["route"].body_field.field_info.annotation
        return unknown("field", field, field, getattr(model, "model_fields", ()))
    details: dict[str, object] = {"field": field}
    if isinstance(value, str | int | float):
        details["value"] = value[:SHOWN_CHARACTERS] if isinstance(value, str) else value
    if fault["type"] in ("literal_error", "enum") and isinstance(value, str):
        # Pydantic gives the choices only as prose: 'a', 'b' or 'c'.
        details["nearest"] = nearest(value, fault["ctx"]["expected"].split("'")[1::2])
    return InvalidInputError(f"{field}: {fault['msg']}", **details)
