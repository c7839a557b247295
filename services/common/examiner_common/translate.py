"""The library's values as the API's messages, and back."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import TypeVar

import numpy as np

from pattern_examiner import estimation
from pattern_examiner.client.messages import ANSWERS, from_struct, to_struct
from pattern_examiner.errors import InputError
from pattern_examiner.features import Dense
from pattern_examiner.registry import Method, Registry
from pattern_examiner.v1 import common_pb2, estimator_pb2

M = TypeVar("M", bound=Method)

_OK = {answer: ok for ok, answer in ANSWERS.items()}


def method_from_proto(registry: Registry[M], method: common_pb2.Method) -> M:
    """With no name, the registry's first method."""
    return registry.create(method.name or next(iter(registry)).name, from_struct(method.parameters))


def method_to_proto(method: Method) -> common_pb2.Method:
    return common_pb2.Method(name=method.name, parameters=to_struct(method.parameters()))


def matrix_from_proto(matrix: common_pb2.Matrix, most_rows: int) -> Dense:
    count, columns = len(matrix.values), matrix.columns
    if columns < 1 or count == 0 or count % columns:
        raise InputError(f"vectors: {count} values do not make whole rows of {columns} columns.")
    if count // columns > most_rows:
        raise InputError(
            f"vectors: at most {most_rows:,} rows fit in one call, got {count // columns:,}. "
            "Upload the matches as a dataset instead."
        )
    return np.array(matrix.values, dtype=np.float32).reshape(-1, columns)


def matrix_to_proto(matrix: Dense) -> common_pb2.Matrix:
    return common_pb2.Matrix(columns=matrix.shape[1], values=matrix.ravel().tolist())


def estimate_to_proto(estimate: estimation.Estimate) -> common_pb2.Estimate:
    return common_pb2.Estimate(
        precision=estimate.precision,
        low=estimate.low,
        high=estimate.high,
        draws=estimate.draws,
        exact=estimate.done and estimate.low == estimate.high,
    )


def labels_from_proto(labels: Mapping[int, common_pb2.Answer.ValueType]) -> dict[int, bool | None]:
    try:
        return {index: _OK[labels[index]] for index in sorted(labels)}
    except KeyError:
        raise InputError("labels: every answer must be OK, NOK or unsure.") from None


def round_from_proto(one: estimator_pb2.Round) -> estimation.Round:
    draws = tuple(estimation.Draw(d.index, d.probability, d.chance) for d in one.draws)
    return estimation.Round(
        one.number, tuple(one.known), one.predicted_ok, one.max_ok_ratio, one.max_nok_ratio, draws
    )


def round_to_proto(one: estimation.Round) -> estimator_pb2.Round:
    return estimator_pb2.Round(**asdict(one))


def goal_from_proto(goal: estimator_pb2.Goal) -> estimation.Goal:
    return estimation.Goal(**{field.name: value for field, value in goal.ListFields()})


def ledger_from_proto(
    ledger: estimator_pb2.Ledger,
) -> tuple[int, list[estimation.Round], estimation.Labels, estimation.Goal]:
    rounds = [round_from_proto(one) for one in ledger.rounds]
    return ledger.size, rounds, labels_from_proto(ledger.labels), goal_from_proto(ledger.goal)


def similar_words_to_proto(words: Iterable[tuple[str, float]]) -> list[common_pb2.SimilarWord]:
    return [common_pb2.SimilarWord(word=word, similarity=similarity) for word, similarity in words]
