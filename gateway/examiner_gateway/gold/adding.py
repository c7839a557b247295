"""Gold notes as known values of a dataset's audits."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy.orm import Session

from examiner_gateway.datasets.passages import passages_of_notes
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.gold.sides import check_size
from examiner_gateway.labels.answers import counted_labels
from examiner_gateway.labels.readings import NewReading
from examiner_gateway.labels.writing import NewLabel
from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.wording import advice
from pattern_examiner.gold.known import KnownNote
from pattern_examiner.recall.marks import gold_marks
from pattern_examiner.reviews import SAID

MAX_ANSWERS = 20_000
"""Labels and readings together. Reviewers wait while they are saved."""
_FEWEST_TO_DOUBT = 3


def gold_answers(
    session: Session, dataset: Dataset, notes: Sequence[KnownNote], reviewer: str, file: str
) -> tuple[list[NewLabel], list[NewReading]]:
    labels = [
        NewLabel(dataset.id, int(index), reviewer, SAID[ok], "import", file=file)
        for note in notes
        for index, ok in note.ok.items()
    ]
    passages, numbers = (
        passages_of_notes(session, dataset, [note.document.id for note in notes]),
        defaultdict(list),
    )
    check_size("matches and passages", len(labels) + len(passages), MAX_ANSWERS)
    for number, passage in passages.items():
        numbers[passage.document_id].append(number)
    readings = [
        NewReading(dataset.id, number, reviewer, marks, "import", file)
        for note in notes
        if (own := numbers[note.document.id])
        for number, marks in zip(own, gold_marks([passages[one] for one in own], note.misses), strict=True)
    ]
    return labels, readings


def check_empty_notes(session: Session, dataset: Dataset, notes: Sequence[KnownNote]) -> None:
    """Notes that nobody annotated look just like notes without a mention, unless reviewers have labelled in them."""
    indices = [
        int(index) for note in notes if not (note.misses or any(note.ok.values())) for index in note.ok
    ]
    said = [one.said for one in counted_labels(session, dataset.id, indices).values() if one.kind != "import"]
    if (ok := said.count("ok")) >= max(_FEWEST_TO_DOUBT, said.count("nok")):
        raise InputError(
            f"In the notes where the gold has no mention, reviewers found {ok:,} of {len(said):,} matches OK. "
            + advice("So not all of those notes were annotated. Try again without <empty_notes_read>."),
            code=Code.BAD_OPTION,
        )
