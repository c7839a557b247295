"""What a sample draws from, and what steers it."""

from dataclasses import replace

import numpy as np

from examiner_common.artifacts import ArtifactStore
from examiner_common.passages import load_frame
from examiner_common.translate import labels_from_proto
from pattern_examiner import estimation
from pattern_examiner.core.features import Features
from pattern_examiner.v1 import estimator_pb2 as pb


def frame_of(artifacts: ArtifactStore, request: pb.DrawRoundsRequest) -> estimation.Frame:
    if request.HasField("passages"):
        return load_frame(artifacts.open(request.passages.guesses), request.passages.deleted)
    units = np.array(request.units, dtype=np.int64) if request.units else np.arange(request.ledger.size)
    frame = estimation.Frame(units, unreadable=list(request.unreadable))
    if not request.HasField("features"):
        return frame
    features, hints = Features.load(artifacts.open(request.features)), labels_from_proto(request.hints)
    if indices := request.feature_indices or request.units:
        features = features.take(np.array(indices))
    own = [unit for unit, is_own in zip(hints, np.isin(list(hints), units), strict=True) if is_own]
    predictors = estimation.hinted_answers(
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
