"""Which matches two stored datasets share."""

import numpy as np

from examiner_common.artifacts import ArtifactStore
from examiner_common.forgetting import kept_in_memory
from examiner_common.records import read_documents, read_match_records
from examiner_gateway.corpora.documents import documents_of
from examiner_gateway.datasets.records import matches_of
from examiner_gateway.datasets.tables import Dataset
from pattern_examiner.comparison.alignment import Alignment, match_key, pair_keys
from pattern_examiner.estimation.arrays import Ints
from pattern_examiner.v1.common_pb2 import Artifact


def alignment_of(artifacts: ArtifactStore, old: Dataset, new: Dataset) -> Alignment:
    return _aligned(
        artifacts, documents_of(old.corpus), matches_of(old), documents_of(new.corpus), matches_of(new)
    )


@kept_in_memory(8)
def _aligned(
    artifacts: ArtifactStore, old_documents: Artifact, old: Artifact, new_documents: Artifact, new: Artifact
) -> Alignment:
    """No text is held, and of a match only its key."""
    names = [
        {name for one in read_match_records(artifacts, side) if one.extracted for name in one.extracted}
        for side in (old, new)
    ]
    shared = names[0] & names[1]

    def keys(documents: Artifact, matches: Artifact) -> Ints:
        notes = () if old_documents == new_documents else read_documents(artifacts, documents)
        texts = {hash(one.id): hash(one.text) for one in notes}
        found = (
            match_key((note := m.document_id, texts.get(hash(note))), m.start, m.end, m.extracted, shared)
            for m in read_match_records(artifacts, matches)
        )
        return np.fromiter(found, np.int64)

    return pair_keys(keys(old_documents, old), keys(new_documents, new))
