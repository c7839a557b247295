"""A hint as an artifact: one array, with a number for each match of a dataset or each passage of a corpus."""

from io import BytesIO

import numpy as np

from examiner_common.artifacts import ArtifactStore
from pattern_examiner.estimation.arrays import Floats
from pattern_examiner.v1.common_pb2 import Artifact

SCORES = "scores.npy"


def write_scores(store: ArtifactStore, hint: Artifact, scores: Floats) -> None:
    np.save(data := BytesIO(), scores, allow_pickle=False)
    store.write(f"{hint.path}/{SCORES}", data.getvalue())


def read_scores(store: ArtifactStore, hint: Artifact) -> Floats:
    """Never from a local copy, since a deletion of notes rewrites the file."""
    return np.load(BytesIO(store.read(f"{hint.path}/{SCORES}")), allow_pickle=False)
