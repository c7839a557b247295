"""The embedder's job that has a language model judge matches or passages."""

import numpy as np

from examiner_common.hints import SCORES
from examiner_common.jobs.work import Work
from examiner_common.judge import open_judge
from examiner_common.records import is_blank, read_documents, read_match_records
from examiner_embedder.judge_cache import StoredAnswers
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.features import Features
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.core.private_files import save_array
from pattern_examiner.embedding import WordVectors
from pattern_examiner.judging import judge_matches, judge_passages
from pattern_examiner.v1.jobs_pb2 import JudgeTask


def judge(task: JudgeTask, work: Work) -> None:
    with open_judge(work.settings) as model, StoredAnswers(work.store, task.cache) as cache:
        if model.model != task.model:
            raise InputError(
                f"This job is for the model {task.model!r}, but the worker's judge is {model.model!r}."
            )
        documents, matches, gaps = _readable(work)
        limit, progress = task.limit or None, work.progress
        if task.passages:
            words = WordVectors.load(work.open("words")) if work.has("words") else None
            found = judge_passages(
                model,
                documents,
                matches,
                task.guideline,
                limit=limit,
                words=words,
                cache=cache,
                progress=progress,
            )
            gaps = list(task.gaps)
        else:
            kept = np.delete(np.arange(len(matches) + len(gaps)), gaps)
            features = Features.load(work.open("features")).take(kept) if work.has("features") else None
            found = judge_matches(
                model, matches, task.guideline, limit=limit, features=features, cache=cache, progress=progress
            )
    scores = np.insert(found.scores, np.array(gaps, int) - np.arange(len(gaps)), np.nan)
    work.save("hint", lambda folder: save_array(folder / SCORES, scores))
    work.summary.update(judged=int(found.judged.sum()), calls=found.calls)


def _readable(work: Work) -> tuple[list[Document], list[Match], list[int]]:
    """The notes that were not deleted, their matches, and the indices of the other matches."""
    store, inputs = work.store, work.lease.inputs
    texts = {one.id: one.text for one in read_documents(store, inputs["documents"]) if not is_blank(one.id)}
    matches, gaps = [], []
    for index, one in enumerate(read_match_records(store, inputs["matches"]) if work.has("matches") else ()):
        if (text := texts.get(one.document_id)) is None:
            gaps.append(index)
        else:
            matches.append(Match(one.id, one.document_id, text, one.start, one.end, dict(one.extracted)))
    return [Document(*one) for one in texts.items()], matches, gaps
