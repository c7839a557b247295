"""The matches and passages behind a sheet's rows, on the way out and on the way back."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_common.records import is_blank
from examiner_gateway.datasets.matches import CONTEXT_CHARACTERS, load_matches
from examiner_gateway.datasets.passages import load_passages
from examiner_gateway.datasets.tables import Dataset, Match
from examiner_gateway.labels.readings import NewReading, spans_of
from examiner_gateway.labels.writing import NewLabel, checked_remarks
from examiner_gateway.sheets.files import last_given
from examiner_gateway.storage.slices import slices
from pattern_examiner import sheets
from pattern_examiner.core.errors import InputError
from pattern_examiner.recall.marks import Passage
from pattern_examiner.reviews import SAID, Kind, Spans
from pattern_examiner.sheets.mentions import count_mentions

MAX_PASSAGE_ROWS = 10_000


def match_rows(session: Session, dataset: Dataset, indices: Sequence[int]) -> list[sheets.SheetRow]:
    return [
        sheets.SheetRow(
            f"{dataset.id}-{one.index}",
            one.context.left,
            one.context.match,
            one.context.right,
            dict(one.extracted),
        )
        for one in load_matches(session, dataset, indices)
    ]


def passage_rows(session: Session, dataset: Dataset, numbers: Sequence[int]) -> list[sheets.PassageRow]:
    passages = load_passages(session, dataset, numbers)
    return [_row(f"{dataset.id}-p{number}", passages[number]) for number in numbers]


def match_indices(
    session: Session, dataset: Dataset, file: str, rows: Sequence[sheets.AnswerRow]
) -> list[int]:
    """The match of each row."""
    by_id = select(Match.id, Match.position).filter_by(dataset_id=dataset.id)
    ids = [row.id for row in rows if row.id and "\0" not in row.id]
    places = {
        own: index for some in slices(ids) for own, index in session.execute(by_id.where(Match.id.in_(some)))
    }
    indices = [
        places.get(row.id or "")
        if row.key is None
        else _number(row.key, f"{dataset.id}-", dataset.match_count)
        for row in rows
    ]
    lost = [
        (row.place, row.key or row.id or "")
        for row, index in zip(rows, indices, strict=True)
        if index is None
    ]
    if lost:
        raise InputError(
            f"{_strays(dataset, file, 'match', lost, len(rows))} A match whose note was deleted has lost its id."
        )
    return [index for index in indices if index is not None]


def sheet_labels(
    session: Session, dataset: Dataset, file: str, reviewer: str, kind: Kind, rows: Sequence[sheets.AnswerRow]
) -> list[NewLabel]:
    return [
        NewLabel(
            dataset.id,
            index,
            reviewer,
            SAID[row.ok],
            kind,
            **checked_remarks(row.reason, row.comment, f"{file}, {row.place}: "),
            file=file,
        )
        for index, row in zip(match_indices(session, dataset, file, rows), rows, strict=True)
    ]


def sheet_readings(
    session: Session, dataset: Dataset, file: str, reviewer: str, rows: Sequence[sheets.ReadRow]
) -> list[NewReading]:
    """What the rows say, by the notes' offsets."""
    if len(rows) > MAX_PASSAGE_ROWS:
        raise InputError(f"{file} has answers for more than {MAX_PASSAGE_ROWS:,} passages. Split it.")
    size = dataset.corpus.passage_count or 0
    numbers = {row.key: at for row in rows if (at := _number(row.key, f"{dataset.id}-p", size)) is not None}
    if lost := [(row.place, row.key) for row in rows if row.key not in numbers]:
        raise InputError(_strays(dataset, file, "passage", lost, len(rows)))
    loaded = load_passages(session, dataset, numbers.values())
    passages = {key: loaded[number] for key, number in numbers.items()}
    readable = {key: _row(key, one) for key, one in passages.items() if not is_blank(one.document_id)}
    answered = [row for row in rows if row.key in readable]
    found = dict(zip(readable, sheets.find_marks(file, answered, readable), strict=True))
    given = last_given(session, dataset, "passages", reviewer)

    def marks_of(row: sheets.ReadRow) -> Spans:
        passage = passages[row.key]
        if row.key in found:
            return tuple((_first(passage) + start, _first(passage) + end) for start, end in found[row.key])
        # The note is deleted. Its misses still count, or the recall would be flattered; only their places are lost.
        before, *_ = given.get(numbers[row.key], [None])
        places = range(passage.start, passage.start + count_mentions(row.cells))
        return spans_of([(at, at + 1) for at in places] if before is None else before)

    return [NewReading(dataset.id, numbers[row.key], reviewer, marks_of(row), file=file) for row in rows]


def _first(passage: Passage) -> int:
    return max(passage.start - CONTEXT_CHARACTERS, 0)


def _row(key: str, passage: Passage) -> sheets.PassageRow:
    """With as much of the note as the page shows."""
    first, last = _first(passage), passage.end + CONTEXT_CHARACTERS
    near = [(start - first, end - first) for start, end in passage.matches if first < end and start < last]
    return sheets.PassageRow(key, passage.text[first:last], passage.start - first, passage.end - first, near)


def _number(key: str, prefix: str, size: int) -> int | None:
    number = key[len(prefix) :]
    known = key.lower().startswith(prefix) and number.isascii() and number.isdigit() and len(number) < 10
    return int(number) if known and int(number) < size else None


def _strays(dataset: Dataset, file: str, unit: str, lost: Sequence[tuple[str, str]], count: int) -> str:
    named = "; ".join(f"{place}: {name[:50]!r}" for place, name in lost[:5])
    return (
        f"{file}: {len(lost):,} of {count:,} answers are for no {unit} of {dataset.title}, so none was taken. "
        f"{named}. Is it the right dataset?"
    )
