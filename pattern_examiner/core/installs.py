"""What the light distribution lacks, and what to install to get it."""

from importlib import import_module
from importlib.util import find_spec

FULL, LIGHT = "pattern-examiner", "pattern-examiner-light"


class NotInstalledError(ModuleNotFoundError):
    """It is no `InputError`, since a reader may skip a row for that."""


def is_light() -> bool:
    """By what is there to import. With both distributions installed, it is the full one."""
    return find_spec("examiner_gateway") is None


def needs_full(what: str, module: str | None = None) -> NotInstalledError:
    return NotInstalledError(
        f"{what} is not in {LIGHT}, so install the full distribution: `pip install .` in a clone of PatternExaminer.",
        name=module,
    )


def require(package: str, what: str) -> None:
    """Import a package that only the full distribution brings. `what` needs it, and begins the message."""
    try:
        import_module(package)
    except ModuleNotFoundError as error:
        if error.name != package:
            raise
        raise NotInstalledError(
            f"{what} needs {package}, so install that: `pip install {package}`.", name=package
        ) from None
