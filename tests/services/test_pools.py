"""A dataset that is larger than the pool, through every feature."""

import csv
import time
from dataclasses import replace
from io import BytesIO, StringIO

import numpy as np
import psutil
import pyarrow.parquet as pq
import pytest

from examiner_common.embedded import Embedded
from pattern_examiner import Match
from pattern_examiner.client import method
from pattern_examiner.demo import PATTERN, demo_corpus, demo_matches
from pattern_examiner.embedding import WordVectors
from pattern_examiner.embedding.recipes.default import Default
from pattern_examiner.v1 import (
    audits_pb2,
    clusterings_pb2,
    comparisons_pb2,
    experiments_pb2,
    filters_pb2,
    fixes_pb2,
)
from pattern_examiner.v1.common_pb2 import STATE_RUNNING
from pattern_examiner.v1.operations_pb2 import ListJobsRequest
from pattern_examiner.v1.rules_pb2 import ListMatchesRequest
from tests.everything import GRID, new_project
from tests.examples import QUICK, label_draws, new_rule, verified_report
from tests.processes import Server

POOL = 1000
NOTES = demo_corpus(700)
MATCHES = [replace(one, metadata={**one.metadata, "score": str(one.start % 7)}) for one in demo_matches(700)]
TRUTH = np.array([match.metadata["ok"] == "true" for match in MATCHES])
FOUR = method("kmeans", k=4)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("pools"), pool_size=POOL) as running:
        yield running


def audited(client):
    dataset = client.upload([*NOTES, *MATCHES], new_rule(), pattern=PATTERN)
    client.cluster(dataset.name, FOUR, embedding=QUICK)
    client.add_hints(dataset.name, "score")
    label_draws(client, client.open_audit(dataset.name, seed=0, bar=0.3).name, 80, TRUTH.tolist())
    return client.dataset(dataset.name)


@pytest.fixture(scope="module")
def dataset(server):
    return audited(server.client)


def exported(client, dataset):
    client.export(dataset.name, file := BytesIO())
    return list(csv.DictReader(StringIO(file.getvalue().decode("utf-8-sig"))))


def test_an_audit_of_the_pool_describes_every_match(client, dataset, tmp_path):
    assert (dataset.pool_size, dataset.match_count) == (POOL, len(MATCHES))
    assert len(MATCHES) > 2 * POOL
    audit = client.audit(dataset.audit)
    assert audit.match_count == len(MATCHES)
    assert audit.result.estimate.low <= TRUTH.mean() <= audit.result.estimate.high
    report, text = verified_report(client, audit.name, tmp_path, fields=["department"])
    assert {one["pool"] for one in report["evidence"]["audits"][0]["rounds"]} == {POOL}
    assert report["figures"]["steered_rounds"] > 3
    assert "simple random sample of 1,000 matches" in text
    request = audits_pb2.ListSubgroupsRequest(parent=audit.name, field="department")
    assert sum(one.group.size for one in client.audits.ListSubgroups(request).subgroups) == len(MATCHES)
    assert client.list_hints(dataset.name)[0].value_count == len(MATCHES)


def test_every_match_gets_a_cluster_and_a_score(client, dataset):
    clusters, rows = client.clusters(dataset.clustering), exported(client, dataset)
    numbers, scores = (np.array([float(row[name]) for row in rows]) for name in ("cluster", "score"))
    assert {one.number: one.audit.size for one in clusters} == dict(
        enumerate(np.bincount(numbers.astype(int)))
    )
    assert scores[TRUTH].mean() > scores[~TRUTH].mean() + 0.2
    assert sum(one.audit.expected_errors for one in clusters) == pytest.approx((~TRUTH).sum(), rel=0.3)
    worst = clusters[0]
    listed = client.every(client.rules.ListMatches, ListMatchesRequest(parent=worst.name, page_size=500))
    assert [one.index for one in listed] == np.flatnonzero(numbers == worst.number).tolist()
    assert sum(one.audit.size for one in client.cluster(worst.name, FOUR)) == worst.audit.size
    for diverse in (False, True):
        request = clusterings_pb2.SampleClusterRequest(name=worst.name, diverse=diverse)
        assert {numbers[one.index] for one in client.clusterings.SampleCluster(request).matches} == {
            worst.number
        }


@pytest.mark.parametrize("word", ["nowhere", "ZEBRA", "zebra crossing", "crossing zebra", "mmHg"])
def test_a_search_finds_a_word_in_any_shard(client, word):
    texts = [
        f"BP 1/2 {'zebra crossing' if n in (49, 50, 1000, 2099) else 'mmHg'} on day {n}." for n in range(2100)
    ]
    dataset = client.upload([Match(str(n), str(n), text, 3, 6) for n, text in enumerate(texts)], "Search")
    client.cluster(dataset.name, FOUR, embedding=QUICK)
    request = ListMatchesRequest(parent=dataset.name, filter={"word": word}, page_size=900)
    found = [one.index for one in client.every(client.rules.ListMatches, request)]
    assert found == [n for n, text in enumerate(texts) if word.lower() in text.lower()]


def test_a_killed_job_repeats_one_shard_and_gives_the_same_clusters(server, dataset):
    client = new_project(server)
    twin = client.upload([*NOTES, *MATCHES], dataset.rule, pattern=PATTERN)
    operation = client.start_clustering(twin.name, FOUR, embedding=QUICK)

    def shards():
        jobs = client.every(client.operations.ListJobs, ListJobsRequest(parent=operation))
        return [job for job in jobs if ", part " in job.title]

    def is_in_a_shard(after):
        time.sleep(after)
        return any(job.state == STATE_RUNNING for job in shards())

    [child] = [
        one for one in psutil.Process(server.process.pid).children() if "jobs.child" in str(one.cmdline())
    ]
    # It runs in short steps, so that it stands still in a shard when it is killed.
    while child.suspend() or not (is_in_a_shard(after=0) and is_in_a_shard(after=0.5)):
        child.resume()
        time.sleep(0.01)
    child.kill()
    client.wait(operation)
    assert sorted(job.attempts for job in shards()) == [1, 1, 2]
    assert [row["cluster"] for row in exported(client, twin)] == [
        row["cluster"] for row in exported(server.client, dataset)
    ]


def test_a_filter_scores_every_shard_and_learns_from_labels_outside_the_pool(client, dataset):
    for index in range(10):
        client.label(f"{dataset.name}/matches/{index}", bool(TRUTH[index]))
    name = client.wait(
        client.filters.CreateFilter(filters_pb2.CreateFilterRequest(parent=dataset.name)).name
    ).result
    scores, made = (
        np.array(client.score(name, MATCHES)),
        client.filters.GetFilter(filters_pb2.GetFilterRequest(name=name)),
    )
    assert made.curve[0].kept == len(MATCHES)
    kept = client.filters.ApplyFilter(filters_pb2.ApplyFilterRequest(name=name, threshold=0.5))
    assert kept.match_count == (scores >= 0.5).sum()


def test_a_fix_is_counted_for_the_whole_dataset_and_compared(client, dataset):
    name = client.wait(
        client.fixes.SuggestFixes(fixes_pb2.SuggestFixesRequest(parent=dataset.name)).name
    ).result
    fix = client.fixes.GetSuggestions(fixes_pb2.GetSuggestionsRequest(name=name)).fixes[0]
    edit = fixes_pb2.Edit(pattern=fix.pattern)
    edited = client.fixes.SaveVersion(fixes_pb2.SaveVersionRequest(parent=dataset.name, edit=edit))
    shown = client.fixes.PreviewEdit(fixes_pb2.PreviewEditRequest(parent=dataset.name, edit=edit))
    assert (shown.kept_count, shown.added_count) == (edited.match_count, 0)
    assert shown.removed_count == len(MATCHES) - edited.match_count
    assert fix.estimated
    assert fix.dropped_count == pytest.approx(len(MATCHES) - edited.match_count, rel=0.3)
    assert not TRUTH[fix.examples[0].index]
    request = comparisons_pb2.CreateComparisonRequest(old_dataset=dataset.name, new_dataset=edited.name)
    assert len(client.draw(client.comparisons.CreateComparison(request).name, 20)) == 20


def test_the_default_recipe_in_two_jobs_gives_what_one_fit_does(server, client):
    dataset = client.upload(MATCHES, new_rule())
    operation = client.wait(client.start_clustering(dataset.name, FOUR)).name
    jobs = client.every(client.operations.ListJobs, ListJobsRequest(parent=operation))
    assert "Comparing spellings" in [job.title for job in jobs]
    artifacts = server.home / "artifacts"
    [stored] = map(Embedded.load, (artifacts / dataset.name).glob("jobs/*/*/features"))
    [words] = map(WordVectors.load, (artifacts / dataset.corpus).glob("jobs/*/*/words"))
    _, features = Default().fit([MATCHES[index] for index in stored.indices], words)
    np.testing.assert_allclose(stored.features.vectors, features.vectors, atol=1e-3)


def test_it_is_exported_whole_before_it_is_clustered(client):
    rows = exported(client, client.upload(MATCHES, new_rule()))
    assert [row["id"] for row in rows] == [match.id for match in MATCHES]
    assert {row["cluster"] for row in rows} == {""}


@pytest.mark.parametrize("file_format", ["csv", "jsonl", "parquet"])
def test_shards_export_what_one_pass_does_and_leave_no_part_behind(server, client, file_format, tmp_path):
    odd = {'a "rare"\nname': "=1"}
    matches = [*MATCHES[:-1], replace(MATCHES[-1], extracted=odd)]
    files = []
    with Server(tmp_path) as whole:
        for one in (client, whole.client):
            dataset = one.upload(matches, new_rule())
            one.label(f"{dataset.name}/matches/{POOL + 5}", False, reason="negated", comment="see, above")
            one.export(dataset.name, file := BytesIO(), file_format)
            files.append(pq.read_table(file).to_pylist() if file_format == "parquet" else file.getvalue())
            home = server.home if one is client else whole.home
            assert len(list((home / "artifacts" / dataset.name).glob("exports/*/*/*"))) == 1
    assert files[0] == files[1]
    assert "see, above" in str(files[0])


def test_a_large_batch_is_checked_on_a_share_of_its_notes(client, dataset):
    check = client.check([*demo_corpus(600, 1), *demo_matches(600, 1)], dataset.rule, version=1)
    assert sum("is large" in one for one in check.caveats) == 2
    assert check.match_rate.new == pytest.approx(len(MATCHES) / len(NOTES), rel=0.2)
    assert not check.audit_again


def test_experiments_recall_and_studies_work_on_it(client, dataset):
    grid = experiments_pb2.Experiment(grid=GRID, inputs=[{"dataset": dataset.name}])
    request = experiments_pb2.CreateExperimentRequest(experiment=grid)
    assert client.wait(client.experiments.CreateExperiment(request).name).failed_count == 0
    recall = client.open_recall(dataset.name, whole=True, seed=0)
    found = client.recall(recall.name).result.found
    assert found.low <= TRUTH.sum() <= found.high
    study = client.open_study([dataset], figures=["precision", "note_ppv"])
    assert len(client.draw_items(study.name)) == 5


def test_an_audit_keeps_to_the_pool_after_a_deletion(server, tmp_path):
    client, records = new_project(server), MATCHES[:1200]
    dataset = client.upload(records, new_rule())
    client.delete(dataset.name, document_ids=[records[0].document_id], force=True)
    client.cluster(dataset.name, FOUR, embedding=QUICK)
    audit = client.open_audit(dataset.name, seed=0)
    label_draws(client, audit.name, 30, TRUTH.tolist())
    left = sum(one.document_id != records[0].document_id for one in records)
    assert sum(one.audit.size for one in client.clusters(client.dataset(dataset.name).clustering)) == left
    assert verified_report(client, audit.name, tmp_path)[0]["figures"]["matches"] == left
