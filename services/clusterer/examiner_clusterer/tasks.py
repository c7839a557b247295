"""The clusterer's jobs."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from examiner_clusterer.check_task import check
from examiner_clusterer.fixes_task import fixes
from examiner_common.assignments import OUTSIDE, Description, NamedCluster, load_assignment, save_assignment
from examiner_common.embedded import Embedded
from examiner_common.jobs.work import Work
from examiner_common.records import is_blank, read_match_records
from examiner_common.shards import load_values
from examiner_common.translate import method_from_proto
from pattern_examiner.clustering import CLUSTERERS, Partition, consensus, map_2d, name_clusters
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.features import Dense, Features, Indices
from pattern_examiner.core.progress import part
from pattern_examiner.distance import MatrixPlan
from pattern_examiner.experiments import score_clustering
from pattern_examiner.formats.records.answers import answer_in
from pattern_examiner.transport.messages import from_struct
from pattern_examiner.v1.common_pb2 import ANSWER_OK, Method
from pattern_examiner.v1.jobs_pb2 import ClusterTask, DistancesTask, ScoreTask

_LEFTOVER_TITLES = {"noise": "Unlike the rest (noise)", "unusable": "No usable context"}


def distances(task: DistancesTask, work: Work) -> None:
    features = _members(work, task.parent_cluster).features
    block = MatrixPlan.model_validate(from_struct(task.plan)).compute_block(
        features, task.block, work.progress
    )
    work.save("block", lambda folder: np.save(folder / "block.npy", block, allow_pickle=False))
    work.summary["bytes"] = block.nbytes


def cluster(task: ClusterTask, work: Work) -> None:
    """The map does not depend on the clusters, and is drawn meanwhile."""
    import sklearn.manifold  # noqa: F401  two threads must not each begin to load scikit-learn

    own = _members(work, task.parent_cluster)
    pools = ThreadpoolController()
    # Threads that outnumber the cores spin while they wait for each other.
    half = max((one["num_threads"] for one in pools.info()), default=1) // 2 or 1

    def draw() -> tuple[Indices, Dense]:
        with pools.limit(limits=half, user_api="openmp"):  # which is each thread's own
            return map_2d(own.features, task.seed)

    with pools.limit(limits=half), ThreadPoolExecutor(1, "map") as beside:
        _cluster(task, own, beside.submit(draw), work)


def _cluster(task: ClusterTask, own: Embedded, drawn: Future[tuple[Indices, Dense]], work: Work) -> None:
    features, members = own.features, own.indices
    if task.HasField("method"):
        partition = _partition(task.method, task.seed, features, work)
    else:
        votes = [load_assignment(folder)[members] for folder in work.open_all("voter")]
        partition = Partition.from_groups(consensus(votes, task.consensus_k, task.seed))

    work.progress(0.6, "Naming the groups")
    names = [
        NamedCluster(title=_LEFTOVER_TITLES[partition.leftovers[number]], terms=[])
        if number in partition.leftovers
        else NamedCluster(
            title=str(name),
            terms=[(term.word, term.side) for term in name.terms],
            typical=None if name.typical is None else int(members[name.typical]),
        )
        for number, name in enumerate(name_clusters(work.spans(members), partition.clusters))
    ]
    work.progress(0.75, "Drawing the map")
    shown, places = drawn.result()
    x, y = places.T.tolist()
    every = Embedded.load(work.open("features"))
    assignment, caveat = np.full(len(every.indices), OUTSIDE, np.int32), partition.caveat
    assignment[every.indices.searchsorted(members)] = partition.clusters
    if own.pool:
        assignment = assignment[load_values(work.open("stand_ins"))]
        caveat = (
            f"The clusters were found in a random pool of the matches, and the other "
            f"{(assignment != OUTSIDE).sum() - len(members):,} each went with a similar match of the pool."
        )

    def fill(folder: Path) -> None:
        save_assignment(assignment, folder)
        Description(clusters=names, map_indices=members[shown].tolist(), map_x=x, map_y=y).save(folder)

    work.save("clustering", fill)
    work.summary |= {"clusters": len(names), "caveat": caveat}


def score(task: ScoreTask, work: Work) -> None:
    embedded = Embedded.load(work.open("features"))
    records = read_match_records(work.store, work.lease.inputs["matches"], embedded.indices)
    numbered = zip(embedded.indices.tolist(), records, strict=True)
    kept = ((index, match) for index, match in numbered if not is_blank(match.document_id))
    if task.truth_field:
        answers = {index: answer_in(match.id, match.metadata, task.truth_field) for index, match in kept}
    else:
        answers = {index: task.labels[index] == ANSWER_OK for index, _ in kept if index in task.labels}
    if not answers:
        outside = " or lie outside the pool" if embedded.pool else ""
        raise InputError(
            f"The notes of all matches with an answer were deleted{outside}, so nothing is left to score."
        )
    clusters = _partition(task.method, task.seed, embedded.features, work).clusters
    truth = np.array([bool(ok) for ok in answers.values()])
    result = score_clustering(
        clusters[embedded.places(answers)], truth, task.sample_size, task.threshold, task.seed
    )
    work.summary |= {"score": asdict(result), "sizes": np.bincount(clusters).tolist()}


def _members(work: Work, parent_cluster: int) -> Embedded:
    """The matches that the job clusters."""
    embedded = Embedded.load(work.open("features"))
    if not work.has("parent"):
        return embedded
    places = np.flatnonzero(load_assignment(work.open("parent"))[embedded.indices] == parent_cluster)
    return replace(embedded, features=embedded.features.take(places), indices=embedded.indices[places])


def _partition(method: Method, seed: int, features: Features, work: Work) -> Partition:
    blocks = [
        np.load(folder / "block.npy", mmap_mode="r", allow_pickle=False) for folder in work.open_all("block")
    ]
    matrix = np.vstack(blocks) if blocks else None
    return method_from_proto(CLUSTERERS, method).partition(
        features, seed, matrix, part(work.progress, 0, 0.6)
    )


TASKS = {"distances": distances, "cluster": cluster, "score": score, "check": check, "fixes": fixes}
