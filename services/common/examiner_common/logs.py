"""Logging that keeps note text out."""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from examiner_common.request_ids import current_request_id


def describe(error: BaseException) -> str:
    """An unexpected error without its message, which may quote a note: its type, and where it was raised."""
    if isinstance(error, OSError) and error.strerror:
        return f"{type(error).__name__}: {error.strerror}"
    frames = traceback.extract_tb(error.__traceback__)
    place = f" in {Path(frames[-1].filename).name}, line {frames[-1].lineno}" if frames else ""
    return type(error).__name__ + place


class TextFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        request = f" [{request_id}]" if (request_id := current_request_id()) else ""
        return f"{self.formatTime(record)} {record.levelname} {record.name}{request}: {record.message}"

    def formatException(self, ei: Any) -> str:
        error = ei[1]
        return "".join(traceback.format_tb(error.__traceback__)) + describe(error) if error else ""


class JsonFormatter(TextFormatter):
    """One object a line. It also holds what a call to the logger gave as `extra={"fields": ...}`."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            "request_id": current_request_id(),
            "exception": self.formatException(record.exc_info) if record.exc_info else "",
            **getattr(record, "fields", {}),
        }
        return json.dumps({name: value for name, value in line.items() if value != ""})


def start_logging(level: str, form: str | None = None) -> None:
    """Log to standard error, as "json" or text. Other libraries only get to warn: gensim, for one, logs words."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter() if form == "json" else TextFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(form == "json")
    logging.getLogger("gensim").setLevel(logging.ERROR)
    for package in ("common", "embedder", "clusterer", "estimator", "gateway", "cli"):
        logging.getLogger(f"examiner_{package}").setLevel(level)
