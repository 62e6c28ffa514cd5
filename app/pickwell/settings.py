"""Settings, read from `PICKWELL_*` environment variables. docs/settings.md lists them all."""

from pathlib import Path
from typing import Annotated, Any, Self

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, SecretStr, StringConstraints, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from pickwell.errors import InvalidInputError

PREFIX = "PICKWELL_"


def _split_commas(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip().rstrip("/") for item in value.split(",") if item.strip()]
    return value


COMMA_SEPARATED = BeforeValidator(_split_commas)

Origin = Annotated[str, StringConstraints(pattern=r"^https?://[A-Za-z0-9.:\[\]-]+$")]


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
    public_url: str | None = None
    allowed_origins: Annotated[list[Origin], NoDecode, COMMA_SEPARATED] = []
    search_seconds: float = Field(default=2.0, gt=0, le=600)
