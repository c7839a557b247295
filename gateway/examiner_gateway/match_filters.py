"""Which matches pass a person's conditions."""

import time
from collections.abc import Mapping, Sequence

import numpy as np
import regex
from sqlalchemy import null, select
from sqlalchemy.orm import Session

from examiner_gateway.labels import Counted, answers_of
from examiner_gateway.matches import CONTEXT_CHARACTERS, load_matches, load_texts
from examiner_gateway.resources import check_text
from examiner_gateway.storage.tables import Dataset, Match
from pattern_examiner.errors import InputError
from pattern_examiner.features import Indices
from pattern_examiner.formats.patterns import compile_pattern
from pattern_examiner.v1 import rules_pb2 as pb
from pattern_examiner.v1.common_pb2 import ANSWER_UNSPECIFIED

_PAGE_SECONDS = 2
"""After this long, a page is returned short."""
_REGEX_SECONDS = 0.5
_STEP = 1000
_EDGE = r"(?!(?<=\p{Cased})\p{Cased}|(?<=\d)\d)"
"""Not between two letters or two digits: "mg" is found in "5mg", but "no" is not in "normal"."""


def filter_matches(
    session: Session,
    dataset: Dataset,
    members: Indices,
    labels: Counted,
    conditions: pb.MatchFilter,
    size: int,
) -> tuple[list[pb.Match], int | None]:
    """The first `size` of the rising `members` that pass, and the index at which to go on, if any are left."""
    patterns = _patterns(conditions)
    if conditions.answers:
        answers = np.full(dataset.match_count, ANSWER_UNSPECIFIED)
        answers[list(labels)] = list(answers_of(labels).values())
        members = members[np.isin(answers[members], conditions.answers)]
    found, rest = _first_passing(session, dataset, members, conditions.metadata, patterns, size)
    return load_matches(session, dataset, found, labels), rest


def _first_passing(
    session: Session,
    dataset: Dataset,
    members: Indices,
    metadata: Mapping[str, str],
    patterns: Sequence["regex.Pattern[str]"],
    size: int,
) -> tuple[list[int], int | None]:
    """Most matches fail, so this reads no more of them than the conditions need."""
    if not (patterns or metadata):
        return members[:size].tolist(), int(members[size]) if len(members) > size else None
    columns = (
        Match.position,
        Match.document_id,
        Match.start,
        Match.end,
        Match.fields if metadata else null(),
    )
    own = select(*columns).where(Match.dataset_id == dataset.id).order_by(Match.position)
    found: list[int] = []
    give_up = time.monotonic() + _PAGE_SECONDS
    for first in range(0, len(members), _STEP):
        rows = session.execute(own.where(Match.position.in_(members[first : first + _STEP].tolist()))).all()
        texts = load_texts(session, dataset.corpus_id, {row[1] for row in rows}) if patterns else {}
        for index, document_id, start, end, fields in rows:
            if len(found) == size or (time.monotonic() > give_up and index != members[0]):
                return found, index
            if fields is not None and any(
                fields.get(field, "") != value for field, value in metadata.items()
            ):
                continue
            if not patterns or _holds_all(
                texts[document_id][max(0, start - CONTEXT_CHARACTERS) : end + CONTEXT_CHARACTERS], patterns
            ):
                found.append(index)
    return found, None


def _patterns(conditions: pb.MatchFilter) -> list["regex.Pattern[str]"]:
    patterns = []
    if words := check_text("The word", conditions.word, 1000).split():
        phrase = r"\s+".join(map(regex.escape, words))
        patterns.append(regex.compile(rf"{_EDGE}{phrase}{_EDGE}", regex.IGNORECASE))
    if conditions.regex:
        patterns.append(compile_pattern(check_text("The regex", conditions.regex, 1000), "The filter"))
    return patterns


def _holds_all(text: str, patterns: Sequence["regex.Pattern[str]"]) -> bool:
    try:
        return all(pattern.search(text, timeout=_REGEX_SECONDS, concurrent=True) for pattern in patterns)
    except TimeoutError:
        raise InputError("The regex takes too long. Avoid a repeat inside a repeat, such as (a+)+.") from None
