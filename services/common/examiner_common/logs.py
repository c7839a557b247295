"""Logging that keeps note text out."""

import logging
import traceback
from pathlib import Path
from typing import Any


def describe(error: BaseException) -> str:
    """An unexpected error without its message, which may quote a note: its type, and where it was raised."""
    if isinstance(error, OSError) and error.strerror:
        return f"{type(error).__name__}: {error.strerror}"
    frames = traceback.extract_tb(error.__traceback__)
    place = f" in {Path(frames[-1].filename).name}, line {frames[-1].lineno}" if frames else ""
    return type(error).__name__ + place


class Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        error = ei[1]
        return "".join(traceback.format_tb(error.__traceback__)) + describe(error) if error else ""


def start_logging(level: str) -> None:
    """Log to standard error. Other libraries only get to warn: gensim, for one, logs words."""
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("gensim").setLevel(logging.ERROR)
    for package in ("common", "embedder", "clusterer", "estimator", "gateway", "cli"):
        logging.getLogger(f"examiner_{package}").setLevel(level)
