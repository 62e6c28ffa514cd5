"""The base of the results that the Python API returns and the routes send."""

from functools import cache
from typing import Any

import msgspec
from pydantic import BaseModel, GetCoreSchemaHandler, create_model


class Result(msgspec.Struct, omit_defaults=True, kw_only=True):
    """Quick to make and to encode. A field that still holds its default is left out of the JSON."""

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: Any, handler: GetCoreSchemaHandler) -> Any:
        # FastAPI describes replies through pydantic.
        return handler.generate_schema(_as_model(cls))


@cache
def _as_model(result: type[Result]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        field.name: (field.type, ... if field.required else field.default)
        for field in msgspec.structs.fields(result)
    }
    return create_model(result.__name__, **fields)
