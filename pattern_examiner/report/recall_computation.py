"""Computes the recall in a report from its evidence alone."""

from collections import Counter
from collections.abc import Mapping
from math import inf

from pattern_examiner.comparison import Change
from pattern_examiner.estimation import Goal, Ledger, check_ledger
from pattern_examiner.recall import estimate_recall, estimate_recall_change, estimate_recall_groups
from pattern_examiner.recall.readings import oversights
from pattern_examiner.report import figures
from pattern_examiner.report.figures import Interval
from pattern_examiner.report.recall_evidence import ComparedRecall, NoteField, RecallRecord
from pattern_examiner.reviews import Reading, Review, gets_second_look, resolve


def passage_ledger(record: RecallRecord) -> Ledger:
    counts = {passage: len(review.counted.marks) for passage, review in resolve(record.history).items()}
    return Ledger(
        record.passages - record.deleted_before, record.rounds, counts, record.shown, record.unreadable
    )


def recall_figures(
    record: RecallRecord, matches: Ledger, goal: Goal, match_count: int
) -> figures.RecallFigures:
    """`matches` and `goal` are the reported audit's, and `match_count` is the dataset's."""
    reviews, ledger = resolve(record.history), passage_ledger(record)
    check_ledger(ledger, inf)
    found = estimate_recall(ledger, matches, record.goal, goal)
    kinds = Counter(review.counted.kind for review in reviews.values())

    def by(field: NoteField) -> figures.RecallField:
        places = field.passages.numbers(record.passages), field.matches.numbers(match_count)
        groups = (
            figures.RecallGroup(
                name=one.name,
                passages=one.passages,
                read=one.read,
                **{
                    name: Interval.known(getattr(one, name))
                    if one.draws or one.read == one.passages
                    else None
                    for name in ("missed", "recall", "f1")
                },
            )
            for one in estimate_recall_groups(ledger, matches, list(field.values), *places, record.goal)
        )
        return figures.RecallField(name=field.name, groups=tuple(groups))

    return figures.RecallFigures(
        **{name: Interval.known(getattr(found, name)) for name in ("recall", "f1", "missed", "found")},
        **{name: getattr(found, name) for name in ("done", "draws", "read", "marked", "unanswered")},
        verdict=found.verdict if record.goal.bar else None,
        passages=ledger.size,
        imported=kinds["import"],
        carried=kinds["carried"],
        readers=_readers(record, reviews, set(ledger.drawn())),
        fields=tuple(map(by, record.fields)),
    )


def changed_recall(
    record: ComparedRecall, change: Change, sizes: Mapping[str, int]
) -> tuple[figures.FigureChange | None, figures.FigureChange | None]:
    """The change in recall, and that in F1."""
    check_ledger(record.passages, inf)
    check_ledger(record.matches)
    audited = estimate_recall(record.passages, record.matches)
    if (found := estimate_recall_change(change, sizes, audited, of_new=record.of_new)) is None:
        return None, None
    recall, f1 = (
        figures.FigureChange(**{name: Interval.known(interval) for name, interval in vars(one).items()})
        for one in (found.recall, found.f1)
    )
    return recall, f1


def _readers(
    record: RecallRecord, reviews: Mapping[int, Review[Reading]], drawn: set[int]
) -> figures.Readers:
    twice = oversights(
        (review.blind[0].marks, review.blind[1].marks)
        for passage, review in reviews.items()
        if len(review.blind) > 1
        and passage in drawn
        and gets_second_look(passage, record.seed, record.second_look_share)
    )
    standing = (entry for one in reviews.values() for entry in (*one.answers.values(), *one.settlements))
    return figures.Readers(
        people=len({entry.reviewer for entry in standing if entry.kind in ("review", "settlement")}),
        second_looks=twice.count,
        both=twice.both,
        first_only=twice.first_only,
        second_only=twice.second_only,
        open=sum(review.disputed for review in reviews.values()),
        settled=sum(bool(review.settlements) for review in reviews.values()),
    )
