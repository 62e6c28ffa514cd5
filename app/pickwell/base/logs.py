"""One JSON object per log line. Callers add fields with `extra=`, and never tokens or personal details."""

import logging
import re
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec

from pickwell.base.settings import EnvironmentSettings

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}
# Messages of libraries may quote an address, whose password or query can be a secret.
_SECRET_IN_ADDRESS = re.compile(r"(?<=://)[^\s/]+(?=@)|(?<=[?&])[^\s=&?]+=[^\s&'\"]+")


class LogSettings(EnvironmentSettings):
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    access_log: bool = False


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": _without_secrets(record.getMessage()),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS},
        }
        if record.exc_info:
            line["exception"] = _without_secrets(self.formatException(record.exc_info))
        return msgspec.json.encode(line, enc_hook=str).decode()


def _without_secrets(text: str) -> str:
    return _SECRET_IN_ADDRESS.sub("***", text).encode(errors="replace").decode()


def log_config() -> dict[str, Any]:
    """For `logging.config.dictConfig`, which uvicorn calls in each worker."""
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": JsonFormatter}},
        "handlers": {
            # The real stream: while a progress bar shows, `sys.stderr` wraps long lines.
            "stderr": {
                "class": "logging.StreamHandler",
                "formatter": "json",
                "stream": "ext://sys.__stderr__",
            }
        },
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {"pickwell": {"level": LogSettings.load().log_level.upper()}},
    }
