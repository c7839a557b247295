"""What a sample draws from, and what steers it."""

from dataclasses import replace

import numpy as np

from examiner_common.artifacts import ArtifactStore
from examiner_common.hints import read_scores
from examiner_common.passages import load_frame
from examiner_common.translate import labels_from_proto
from pattern_examiner import estimation
from pattern_examiner.core.features import Features
from pattern_examiner.recall.hints import weigh_hints
from pattern_examiner.v1 import estimator_pb2 as pb


def frame_of(artifacts: ArtifactStore, request: pb.DrawRoundsRequest) -> estimation.Frame:
    if request.HasField("passages"):
        return _passage_frame(artifacts, request)
    units = np.array(request.units, dtype=np.int64) if request.units else np.arange(request.ledger.size)
    frame = estimation.Frame(units, unreadable=list(request.unreadable))
    scores: list[estimation.Predictor] = [
        estimation.Hint(read_scores(artifacts, one)[units]) for one in request.scores
    ]
    if not request.HasField("features"):
        return replace(frame, features=Features.blank(len(units)), predictors=scores) if scores else frame
    features, hints = Features.load(artifacts.open(request.features)), labels_from_proto(request.hints)
    if indices := request.feature_indices or request.units:
        features = features.take(np.array(indices))
    own = [unit for unit, is_own in zip(hints, np.isin(list(hints), units), strict=True) if is_own]
    predictors = scores + estimation.hinted_answers(
        features, dict(zip(frame.places(own).tolist(), map(hints.get, own), strict=True))
    )
    if request.HasField("prior_labels"):
        prior = request.prior_labels
        predictors.append(
            estimation.PriorLabels(
                Features.load(artifacts.open(prior.features)), labels_from_proto(prior.labels)
            )
        )
    return replace(frame, features=features, predictors=predictors)


def _passage_frame(artifacts: ArtifactStore, request: pb.DrawRoundsRequest) -> estimation.CountFrame:
    frame = load_frame(artifacts.open(request.passages.guesses), request.passages.deleted)
    if not request.scores or frame.expected is None:
        return frame
    deleted = set(request.passages.deleted)
    counts = {unit: count for unit, count in request.ledger.labels.counts.items() if unit not in deleted}
    counts = dict(sorted(zip(frame.places(counts).tolist(), counts.values(), strict=True)))
    hints = (read_scores(artifacts, one)[frame.units] for one in request.scores)
    return replace(frame, expected=weigh_hints(frame.expected, hints, counts))
