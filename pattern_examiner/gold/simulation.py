"""Recall audits with gold annotations as the reviewer: how often they hold the truth, and how much reading they save."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pattern_examiner.core.matches import Match
from pattern_examiner.core.progress import Progress, silent
from pattern_examiner.embedding import embed
from pattern_examiner.estimation import Audit
from pattern_examiner.gold.known import KnownNote
from pattern_examiner.recall import RecallAudit, prepare
from pattern_examiner.recall.marks import Offsets
from pattern_examiner.recall.passages import SCREEN_COST


@dataclass(frozen=True)
class Trials:
    """What many audits of one corpus came to."""

    runs: int
    true_recall: float
    coverage: float
    """The share of the audits whose interval held the true recall."""
    saving: float | None
    """How many times more words of whole random notes would count the misses as well, by squared error.

    None where one of the two ways makes no error.
    """


def reading_cost(wording: str) -> int:
    return len(wording.split()) + SCREEN_COST


def misses_in(note: KnownNote, start: int, end: int) -> list[Offsets]:
    return [span for span in note.misses if start <= span[0] < end]


def simulate_recall(
    notes: Sequence[KnownNote],
    matches: Sequence[Match],
    labels: int,
    words: int,
    runs: int,
    seed: int = 0,
    progress: Progress = silent,
) -> Trials:
    """Each audit labels up to `labels` matches and reads about `words` words. All share one untaught first model."""
    documents, by_id = [note.document for note in notes], {note.document.id: note for note in notes}
    ok = [by_id[match.document_id].ok[match.id] for match in matches]
    counts = np.array([len(note.misses) for note in notes])
    truth = sum(ok) / max(sum(ok) + int(counts.sum()), 1)
    features, preparation = embed(matches, seed=seed), prepare(documents, matches, seed=seed, whole=True)
    outcomes = []
    for run, own in enumerate(np.random.default_rng(seed).integers(2**31, size=runs).tolist()):
        progress(run / runs, "")
        audit, spent = Audit(features, own), 0
        while len(audit.labels) < labels and len(drawn := audit.draw()):
            audit.labels.update({index: ok[index] for index in drawn[: labels - len(audit.labels)]})
        recall = RecallAudit(documents, matches, audit, own, whole=True, preparation=preparation)
        while spent < words and (passages := recall.draw()):
            for one in passages:
                recall.mark(one, misses_in(by_id[one.document_id], one.start, one.end))
                spent += reading_cost(one.wording)
        found = recall.estimate()
        held = found.recall.low - 1e-9 <= truth <= found.recall.high + 1e-9
        outcomes.append((held, (found.missed.value - counts.sum()) ** 2, spent))
    coverage, error, cost = np.mean(outcomes, axis=0).tolist()
    # As many words give n of the N notes, whose estimate has the variance N (N - n) s² / n.
    share = cost / sum(len(document.text.split()) for document in documents)
    rival = len(notes) * (1 / share - 1) * float(counts.var(ddof=1)) if len(notes) > 1 else 0
    return Trials(runs, truth, coverage, rival / error if rival > 0 and error > 0 else None)
