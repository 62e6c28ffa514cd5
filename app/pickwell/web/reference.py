"""The OpenAPI document, and the page at /docs that shows it."""

from functools import cache
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute

from pickwell.web.problems import MEDIA_TYPE, Problem
from pickwell.web.replies import page

Json = dict[str, Any]

DESCRIPTION = """
Open a route and press **Execute** to send its example. Routes without a padlock need no token.

- `product` defaults to `pc`. `selections` maps attribute ids to value ids, which the
  **Products** routes list.
- Money is an integer of minor units, VAT included. An unknown price is `null`.
- Send the admin token or an API key as `Authorization: Bearer ...`, or enter it under **Authorize**.
- Films and news are the visitor's, by cookie, or with a token those of the query parameter `user`.
- Errors are `application/problem+json`, and name the field, the bad value and the nearest known one.
"""

TAGS = {
    "Configurator": "What still fits, how to make room for a choice, and how to finish a build.",
    "Recommendations": "What others chose, among the values and builds that still fit.",
    "Products": "Attributes, and the parts or values that each can take.",
    "Help": "Articles, with broader and narrower topics.",
    "Orders": "Placing an order, or handing a build to your shop's cart.",
    "Movies": "Film lists, predictions and what a user tells of their taste.",
    "News": "Feeds, articles, recommendations and peer servers.",
    "Admin": "Imports, versions, orders, Genesis and keys. These need the admin token.",
    "Operations": "Health and metrics.",
}

_PROBLEM = {"content": {MEDIA_TYPE: {"schema": {"$ref": f"#/components/schemas/{Problem.__name__}"}}}}
REFUSALS: dict[int | str, Json] = {
    "4XX": {"description": "Refused; `detail` says why", **_PROBLEM},
    503: {"description": "A search met its deadline, or the database is away", **_PROBLEM},
}


def operation_id(route: APIRoute) -> str:
    """Generated clients name their methods by it."""
    words = (word.strip("{}").partition(":")[0] for word in route.path.replace("-", "_").split("/") if word)
    return "_".join([min(route.methods or ()).lower(), *words])


def _example_of(schema: Json, named: Json) -> Any:
    """A schema's first example, or an object made of its properties' examples."""
    if schema.get("examples"):
        return schema["examples"][0]
    if "$ref" in schema:
        return _example_of(named[schema["$ref"].rpartition("/")[2]], named)
    if "anyOf" in schema:
        return _example_of(schema["anyOf"][0], named)
    values = {name: _example_of(part, named) for name, part in schema.get("properties", {}).items()}
    return {name: value for name, value in values.items() if value is not None} or None


def _completed(document: Json) -> Json:
    named = document["components"]["schemas"]
    # As a response model, FastAPI would list it under application/json too.
    named[Problem.__name__] = Problem.model_json_schema()
    # Swagger UI ignores the examples in a parameter's schema, and pads those of a body with made-up values.
    for operation in (operation for path in document["paths"].values() for operation in path.values()):
        bodies = operation.get("requestBody", {}).get("content", {}).values()
        for part in (*operation.get("parameters", ()), *bodies):
            if (example := _example_of(part.get("schema", {}), named)) is not None:
                part.setdefault("example", example)
    return document


def install_reference(app: FastAPI) -> None:
    generate = app.openapi
    app.description = DESCRIPTION
    app.openapi_tags = [{"name": name, "description": text} for name, text in TAGS.items()]
    app.openapi = cache(lambda: _completed(generate()))  # type: ignore[method-assign]

    # FastAPI's own page takes Swagger UI from a CDN and starts it inline, which the security policy forbids.
    @app.get("/docs", include_in_schema=False)
    async def api_reference(request: Request) -> Response:
        return page(request, "reference.html")
