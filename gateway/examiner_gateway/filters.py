"""Which matches pass a person's conditions."""

import time
from collections.abc import Mapping, Sequence

import numpy as np
import regex
from sqlalchemy.orm import Session

from examiner_gateway.labels import Counted, answers_of
from examiner_gateway.matches import load_matches
from examiner_gateway.resources import check_text
from examiner_gateway.storage.tables import Dataset
from pattern_examiner.errors import InputError
from pattern_examiner.features import Indices
from pattern_examiner.formats.patterns import compile_pattern
from pattern_examiner.v1.common_pb2 import ANSWER_UNSPECIFIED
from pattern_examiner.v1.rules_pb2 import Match, MatchFilter

_PAGE_SECONDS = 2
"""After this long, a page is returned short."""
_REGEX_SECONDS = 0.5
_EDGE = r"(?!(?<=\p{Cased})\p{Cased}|(?<=\d)\d)"
"""Not between two letters or two digits: "mg" is found in "5mg", but "no" is not in "normal"."""


def filter_matches(
    session: Session,
    dataset: Dataset,
    members: Indices,
    labels: Counted,
    conditions: MatchFilter,
    size: int,
) -> tuple[list[Match], int | None]:
    """The first `size` of the rising `members` that pass, and the index at which to go on, if any are left."""
    patterns = _patterns(conditions)
    if conditions.answers:
        answers = np.full(dataset.match_count, ANSWER_UNSPECIFIED)
        answers[list(labels)] = list(answers_of(labels).values())
        members = members[np.isin(answers[members], conditions.answers)]
    step = 500 if patterns or conditions.metadata else size + 1
    found: list[Match] = []
    give_up = time.monotonic() + _PAGE_SECONDS
    for start in range(0, len(members), step):
        for match in load_matches(session, dataset, members[start : start + step].tolist(), labels):
            if len(found) == size or (time.monotonic() > give_up and match.index != members[0]):
                return found, match.index
            if _passes(match, conditions.metadata, patterns):
                found.append(match)
    return found, None


def _patterns(conditions: MatchFilter) -> list["regex.Pattern[str]"]:
    patterns = []
    if words := check_text("The word", conditions.word, 1000).split():
        phrase = r"\s+".join(map(regex.escape, words))
        patterns.append(regex.compile(rf"{_EDGE}{phrase}{_EDGE}", regex.IGNORECASE))
    if conditions.regex:
        patterns.append(compile_pattern(check_text("The regex", conditions.regex, 1000), "The filter"))
    return patterns


def _passes(match: Match, metadata: Mapping[str, str], patterns: Sequence["regex.Pattern[str]"]) -> bool:
    if any(match.metadata.get(field, "") != value for field, value in metadata.items()):
        return False
    text = match.context.left + match.context.match + match.context.right
    try:
        return all(pattern.search(text, timeout=_REGEX_SECONDS, concurrent=True) for pattern in patterns)
    except TimeoutError:
        raise InputError("The regex takes too long. Avoid a repeat inside a repeat, such as (a+)+.") from None
