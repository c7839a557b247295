"""Subgroups of the notes, by one of their fields."""

import re
from collections.abc import Sequence
from datetime import date

import numpy as np

from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.features import Indices
from pattern_examiner.core.matches import Document
from pattern_examiner.estimation import Goal, Interval, Ledger
from pattern_examiner.estimation.arrays import Ints
from pattern_examiner.recall import estimate_recall_groups
from pattern_examiner.study.layout import Layout, Rule
from pattern_examiner.study.plan import Plan
from pattern_examiner.study.totals import figure_of

PERIODS = {"year": 4, "month": 7}
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?!\d)")


def group_notes(
    documents: Sequence[Document], field: str, by: str | None = None
) -> tuple[list[str], Indices]:
    """The groups' names, and each note's place among them. Notes without the field are named "".

    `by` groups dates such as 2024-03-31 by "year" or "month".
    """
    if by is not None and by not in PERIODS:
        raise InputError(f'Dates are grouped by "year" or "month"; got {by!r}.')
    if not any(field in document.metadata for document in documents):
        fields = sorted({name for document in documents for name in document.metadata})
        raise InputError(
            f"No note has the field {field!r}. Their metadata has: {', '.join(fields) or 'nothing'}."
        )

    def name(document: Document) -> str:
        value = str(document.metadata.get(field) or "").strip()
        if not (by and value):
            return value
        try:
            return date.fromisoformat("".join(_ISO.findall(value)[:1])).isoformat()[: PERIODS[by]]
        except ValueError:
            raise InputError(
                f"The field {field!r} of note {document.id!r} is no date such as 2024-03-31. Write the year first.",
                code=Code.UNCLEAR_DATE,
            ) from None

    names, places = np.unique(list(map(name, documents)), return_inverse=True)
    return list(names.tolist()), places


def estimate_subgroups(
    layout: Layout, name: str, rule: Rule, plan: Plan, names: list[str], groups: Indices
) -> dict[str, dict[str, Interval]]:
    """By group, the rule's precision, and its recall and F1 once it has passages. The rest is from `group_notes`."""
    of_matches, of_passages = (groups[notes].astype(np.int64) for notes in (rule.notes, layout.passages.note))
    return group_figures(rule.matches, rule.passages, plan.goals.get(name), names, of_matches, of_passages)


def group_figures(
    matches: Ledger,
    passages: Ledger,
    goal: Goal | None,
    names: list[str],
    of_matches: Ints,
    of_passages: Ints,
) -> dict[str, dict[str, Interval]]:
    """The same from the ledgers, and each unit's place among the `names`."""
    read = passages if passages.rounds else Ledger(passages.size)
    found = estimate_recall_groups(read, matches, names, of_passages, of_matches, goal)
    figures = ("precision", "recall", "f1") if read.rounds else ("precision",)
    return {
        one.name: {f: figure_of(f, {"found": one.found, "missed": one.missed}, size, {}) for f in figures}
        for one, size in zip(found, np.bincount(of_matches, minlength=len(names)).tolist(), strict=True)
    }
