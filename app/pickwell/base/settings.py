"""Settings, read from `PICKWELL_*` environment variables. docs/deployment.md lists them."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_core import PydanticCustomError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from pickwell.base.errors import InvalidInputError

PREFIX = "PICKWELL_"


def _split_commas(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value


def _origin(text: str) -> str:
    origin = text.strip().rstrip("/").lower()
    if not re.fullmatch(r"https?://[a-z0-9.:_\[\]-]+", origin):
        raise PydanticCustomError("origin", "Give an address without a path, such as https://shop.example.")
    return origin


COMMA_SEPARATED = BeforeValidator(_split_commas)

Origin = Annotated[str, AfterValidator(_origin)]


class EnvironmentSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            fault = error.errors()[0]
            raise InvalidInputError(f"{PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}") from None


class Settings(EnvironmentSettings):
    data_dir: Path = Field(default_factory=lambda: user_data_path("pickwell"))
    database_url: SecretStr | None = None
    admin_token: SecretStr | None = None
    public_url: Origin | None = None
    allowed_origins: Annotated[list[Origin], NoDecode, COMMA_SEPARATED] = []
    search_seconds: float = Field(default=2.0, gt=0, le=600)
