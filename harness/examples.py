"""The request that the OpenAPI document gives as each route's example."""

from dataclasses import dataclass, replace

JSON = "application/json"


@dataclass(frozen=True)
class Example:
    method: str
    template: str
    path_values: dict
    """`None` for an id that only an earlier reply can give."""
    options: dict
    """Keyword arguments for httpx."""

    @property
    def name(self):
        return f"{self.method} {self.template}"

    def changed(self, **changes):
        """With other path values, or other keyword arguments for httpx. `params` add to the example's."""
        path_values = {name: changes.pop(name, value) for name, value in self.path_values.items()}
        params = self.options["params"] | changes.pop("params", {})
        kept = {} if changes.keys() & {"json", "files"} else self.options
        return replace(self, path_values=path_values, options=kept | changes | {"params": params})

    def send(self, client):
        return client.request(self.method, self.template.format(**self.path_values), **self.options)


def examples_of(document, user="example"):
    """In the order of the document."""
    return [
        _example(method, template, operation, user)
        for template, operations in document["paths"].items()
        for method, operation in operations.items()
    ]


def _example(method, template, operation, user):
    parameters = operation.get("parameters", [])
    path_values = {p["name"]: p.get("example") for p in parameters if p["in"] == "path"}
    query = {p["name"]: p.get("example") for p in parameters if p["in"] == "query"}
    if "user" in query:
        query["user"] = user
    options = {"params": {name: value for name, value in query.items() if value is not None}}
    for media_type, content in operation.get("requestBody", {}).get("content", {}).items():
        body = content.get("example")
        if media_type == JSON:
            options["json"] = body
        else:
            options |= {"content": body, "headers": {"Content-Type": media_type}}
        break
    return Example(method.upper(), template, path_values, options)
