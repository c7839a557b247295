"""The pairs of numbers that the demo's rule matches, by kind. Only a reading is OK."""

from collections.abc import Callable
from random import Random

READING = "reading"


def _pressure(systolic: int, spread: int) -> Callable[[Random], str]:
    def write(random: Random) -> str:
        upper = round(random.gauss(systolic, spread))
        lower = round(0.42 * upper + random.gauss(24, 5))
        if random.random() < 0.3:  # read by ear, and rounded
            upper, lower = 5 * round(upper / 5), 5 * round(lower / 5)
        return f"{upper} / {lower}" if random.random() < 0.04 else f"{upper}/{lower}"

    return write


def _one_of(pairs: str) -> Callable[[Random], str]:
    return lambda random: random.choice(pairs.split())


def _out_of(most: int, least: int) -> Callable[[Random], str]:
    return lambda random: f"{random.randint(least, most)}/{most}"


PAIRS: dict[str, tuple[str, Callable[[Random], str]]] = {
    "bp": (READING, _pressure(128, 9)),
    "high": (READING, _pressure(163, 9)),
    "low": (READING, _pressure(90, 6)),
    "date": ("date", lambda random: f"{random.randint(1, 28):02}/{random.randint(1, 12):02}"),
    "acuity": ("visual acuity", _one_of("20/20 20/25 20/30 20/40 20/50 20/60 20/70 20/80 20/100 20/200")),
    "pain": ("pain score", _out_of(10, 1)),
    "cognition": ("cognitive score", _out_of(30, 14)),
    "power": ("clinical grade", _out_of(5, 2)),
    "murmur": ("clinical grade", _one_of("1/6 2/6 3/6 4/6")),
    "inhaler": ("drug dose", _one_of("100/50 250/50 500/50")),
    "sartan": ("drug dose", _one_of("160/25 320/25")),
    "sacubitril": ("drug dose", _one_of("24/26 49/51 97/103")),
    "levodopa": ("drug dose", _one_of("10/100 25/100 25/250")),
    # The rest are the hard ones: they are pressures, with the same words beside them as a reading.
    "target": ("target or limit", _one_of("130/80 130/80 135/85 140/90 140/90 140/80 150/90")),
    "limit": ("target or limit", _one_of("160/100 160/110 170/100 180/110 180/120")),
    "relative": ("someone else's reading", _pressure(160, 16)),
    "pulmonary": ("pulmonary pressure", lambda random: f"{random.randint(28, 78)}/{random.randint(10, 36)}"),
}
"""A template's `<slot>`, with the kind of pair that fills it and the function that writes one."""

PRESSURES = ("bp", "high", "low", "target", "limit", "relative", "pulmonary")
"""The slots that can be written in the ways below."""
UNMATCHED_FORMS = {"{} over {}": 9, "{}/{}mmHg": 6, "{} systolic and {} diastolic": 3, "{}\\{}": 2}
"""Ways to write a pressure that the rule does not find, with how common each is."""
