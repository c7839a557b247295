"""A dataset's matches with their cluster, label, score, reviewer and comments, as one file."""

from pathlib import Path

import numpy as np
from sqlalchemy.orm import Session

from examiner_common.exports import Annotations, Answer, Wording
from examiner_common.records import read_match_records
from examiner_common.shards import load_values
from examiner_gateway.clusterings.clusters import Finished, newest_clustering
from examiner_gateway.context import Context
from examiner_gateway.datasets.matches import CONTEXT_CHARACTERS
from examiner_gateway.datasets.records import matches_of, matches_with_texts
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.embeddings.adopting import adopted_features, required_embedding
from examiner_gateway.embeddings.shards import stand_ins_of
from examiner_gateway.exports.shards import export_by_shards
from examiner_gateway.labels.answers import counted_labels
from examiner_gateway.labels.standing import comments_by_match
from examiner_gateway.resources import find
from examiner_gateway.sampling.steering import training_of
from pattern_examiner.core.features import Indices
from pattern_examiner.estimation.arrays import Floats
from pattern_examiner.export import check_export, write_export
from pattern_examiner.v1.estimator_pb2 import PredictMatchesRequest


def export(context: Context, name: str, file_format: str, request_id: str, path: Path) -> None:
    with context.database.read() as session:
        dataset = find(session, Dataset, name)
        check_export(dataset.match_count, file_format)
        records, annotations = matches_of(dataset), _annotations(context, session, dataset)
    if dataset.pool and file_format != "xlsx":  # workbooks cannot be joined, and hold a million rows at most
        export_by_shards(context, dataset, annotations, file_format, request_id, path)
        return
    extracted = {name for match in read_match_records(context.artifacts, records) for name in match.extracted}
    write_export(
        annotations.rows(matches_with_texts(context.artifacts, context.database, dataset)),
        path,
        file_format,
        extracted_fields=sorted(extracted),
        metadata_fields=dataset.metadata_fields,
    )


def _annotations(context: Context, session: Session, dataset: Dataset) -> Annotations:
    labels, newest = counted_labels(session, dataset.id), newest_clustering(session, dataset)
    clusters: Indices = np.empty(0, np.int32)
    names = []
    if newest:
        clustering = Finished.open(context.artifacts, newest)
        clusters = clustering.assignment
        names = list(map(clustering.title, range(len(clustering.description.clusters))))
    wording = Wording(
        answers={index: Answer(one.said, one.reason, one.reviewer) for index, one in labels.items()},
        comments=comments_by_match(session, dataset.id),
        cluster_names=names,
        metadata_fields=dataset.metadata_fields,
        reach=CONTEXT_CHARACTERS,
    )
    return Annotations(wording, clusters, _scores(context, session, dataset, has_labels=bool(labels)))


def _scores(context: Context, session: Session, dataset: Dataset, has_labels: bool) -> Floats:
    """Outside a pool, a match has its stand-in's score, or NaN until it has one."""
    features, training = adopted_features(session, dataset), training_of(session, dataset)
    if not (features and (has_labels or training.hints.ListFields())):
        return np.empty(0)
    request = PredictMatchesRequest(training=training, features=features)
    scores = np.array(context.estimator.PredictMatches(request).scores)
    if dataset.pool is None:
        return scores
    if stand_ins := stand_ins_of(session, required_embedding(session, dataset)):
        return scores[load_values(context.artifacts.open(stand_ins))]
    return dataset.pool.spread(scores, others=np.nan)
