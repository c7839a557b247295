"""Which units a judge reads when it may not read all, and what the others get."""

from collections.abc import Callable, MutableMapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from math import isnan
from typing import TypeAlias

import numpy as np
from scipy.special import expit

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.features import Features
from pattern_examiner.core.progress import Progress
from pattern_examiner.estimation.arrays import Floats, Ints, Mask, check_seed
from pattern_examiner.estimation.predictors.linear import fit_background
from pattern_examiner.judging.endpoint import Judge, JudgeError
from pattern_examiner.judging.prompts import Prompt

Cache: TypeAlias = MutableMapping[bytes, float]
"""Probabilities, by the digests of their prompts."""

FIRST_BATCH = 32
GROWTH = 0.5
"""A later batch is this share of all before it, so a long job fits the model only a few times."""
_AT_ONCE = 256
_MOST_SILENT = 10
"""A judge whose first replies hold no answer is not set up rightly."""


@dataclass(frozen=True, eq=False)
class Judged:
    scores: Floats
    """For each unit, the judge's probability; or else that of a model that learnt from the judge; or NaN."""
    judged: Mask
    """Which units have the judge's own."""
    calls: int
    """How many prompts were sent. Units that read the same share one, and the cache spares others."""


def judge_units(
    judge: Judge,
    size: int,
    prompt_of: Callable[[int], Prompt],
    limit: int | None,
    features: Features | None,
    promise: Floats | None,
    cache: Cache | None,
    seed: int,
    progress: Progress,
) -> Judged:
    """The judge reads at most `limit` distinct prompts, in batches.

    A prompt's chance grows with its copies, its `promise`, and the uncertainty of a model of the answers so far. The
    batches do not depend on the limit, so a second run with a higher one pays only for what it adds.
    """
    check_seed(seed)
    check_limit(limit)
    numbers: dict[bytes, int] = {}
    prompts = np.fromiter(
        (numbers.setdefault(judge.digest(prompt_of(unit)), len(numbers)) for unit in range(size)),
        np.int64,
        size,
    )
    first = np.unique(prompts, return_index=True)[1]
    count, wanted = len(first), min(limit or size, len(first))
    asking = _Asking(judge, lambda number: prompt_of(int(first[number])), count, wanted, cache, progress)
    student = features.take(first) if features and wanted < count else None
    worth, guesses = np.bincount(prompts, promise), np.full(count, np.nan)
    noise = np.random.default_rng(seed).gumbel(size=count)
    while (done := int(asking.asked.sum())) < wanted:
        p = np.nan_to_num(guesses, nan=0.5).clip(1e-6, 1 - 1e-6)
        keys = np.where(asking.asked, -np.inf, np.log(worth * np.sqrt(p * (1 - p))) + noise)
        asking.ask(
            np.argsort(-keys, kind="stable")[: min(max(FIRST_BATCH, int(GROWTH * done)), wanted - done)]
        )
        answered = np.flatnonzero(~np.isnan(asking.answers))
        if student and (model := fit_background(student, asking.answers, answered)):
            guesses = expit(model(student.views))[student.rows]
    own = asking.answers[prompts]
    if size and np.isnan(own).all():
        raise _no_answers()
    return Judged(np.where(np.isnan(own), guesses[prompts], own), ~np.isnan(own), asking.calls)


def check_limit(limit: int | None) -> None:
    if limit is not None and limit < 1:
        raise InputError(f"The limit on calls must be at least 1; got {limit}.")


class _Asking:
    def __init__(
        self,
        judge: Judge,
        prompt_of: Callable[[int], Prompt],
        count: int,
        wanted: int,
        cache: Cache | None,
        progress: Progress,
    ) -> None:
        self._judge, self._prompt_of, self._wanted, self._progress = judge, prompt_of, wanted, progress
        self._cache: Cache = {} if cache is None else cache
        self.answers, self.asked = np.full(count, np.nan), np.zeros(count, dtype=bool)
        self.calls, self._done, self._has_answer = 0, 0, False

    def ask(self, numbers: Ints) -> None:
        self.asked[numbers] = True
        for start in range(0, len(numbers), _AT_ONCE):
            new = {}
            for number in numbers[start : start + _AT_ONCE].tolist():
                if (known := self._cache.get(self._judge.digest(prompt := self._prompt_of(number)))) is None:
                    new[number] = prompt
                else:
                    self._record(number, known)
            self._send(new)

    def _send(self, prompts: dict[int, Prompt]) -> None:
        pool, failed = ThreadPoolExecutor(self._judge.parallel), list[JudgeError]()

        def ask(prompt: Prompt) -> float:
            if failed:
                raise failed[0]
            try:
                return self._judge.ask(prompt)
            except JudgeError as error:
                failed.append(error)
                raise

        calls = {pool.submit(ask, prompt): number for number, prompt in prompts.items()}

        def keep(number: int, answer: float) -> None:
            if not isnan(answer):
                self._cache[self._judge.digest(prompts[number])] = answer

        try:
            for call in as_completed(list(calls)):
                self.calls += 1
                keep(number := calls.pop(call), answer := call.result())
                self._record(number, answer)
        finally:
            # After a failure nothing more is sent, and what was under way is not wasted.
            pool.shutdown(cancel_futures=True)
            for call, number in calls.items():
                if not (call.cancelled() or call.exception()):
                    keep(number, call.result())

    def _record(self, number: int, answer: float) -> None:
        self.answers[number], self._done = answer, self._done + 1
        self._has_answer |= not isnan(answer)
        if self._done >= _MOST_SILENT and not self._has_answer:
            raise _no_answers()
        self._progress(self._done / self._wanted, f"Judged {self._done:,} of {self._wanted:,}")


def _no_answers() -> JudgeError:
    return JudgeError(
        "The judge refused every prompt, or said neither yes nor no. Check the model's name, that its context holds "
        "the guideline, and that a model which reasons first is allowed enough tokens."
    )
