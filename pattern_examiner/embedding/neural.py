"""What the methods that train in torch share."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from pattern_examiner.errors import InputError


def require_torch(method: str) -> None:
    """Raise `InputError`, with what to install, if torch is missing."""
    if find_spec("torch") is None:
        raise InputError(
            f'{method} needs torch, which is not installed. In a clone, run: pip install ".[neural]"'
        )


@contextmanager
def seeded_device(seed: int) -> Iterator[str]:
    """The GPU if there is one, or else the CPU. Inside, the CPU's random numbers follow the seed."""
    import torch

    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield "cuda" if torch.cuda.is_available() else "cpu"
