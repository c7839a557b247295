"""A checked batch stores only the text that is new, and loses none when the corpus that it borrows from goes."""

from io import BytesIO
from random import Random

import pytest
from sqlalchemy import select, update

import examiner_gateway.server.app  # noqa: F401 (it defines every table)
from examiner_common.records import is_blank, read_documents
from examiner_common.settings import Settings
from examiner_gateway.backups.journal import read_journal
from examiner_gateway.backups.restoring import restore
from examiner_gateway.backups.saving import back_up
from examiner_gateway.context import Context
from examiner_gateway.corpora.tables import Document as Row
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.deletions.retention import delete_expired
from examiner_gateway.storage.holds import holding
from pattern_examiner import Match
from pattern_examiner.client.uploading import send_dataset
from pattern_examiner.v1 import uploads_pb2 as pb
from pattern_examiner.v1.common_pb2 import Artifact
from pattern_examiner.v1.deletions_pb2 import GetDeletionRequest, ListDeletionsRequest
from pattern_examiner.v1.rules_pb2 import ListRulesRequest
from tests.everything import assert_gone, database_of, new_marker, new_project, start_deleting
from tests.processes import Server, eventually

pytestmark = pytest.mark.on_every_store
RULE = "Readings"


def notes(numbers, word="today", padding=0):
    return {f"n{n}": f"Reading 7 of visit {n}, {word} é{' and so on' * padding}." for n in numbers}


def records(texts):
    return [Match(f"m{key}", key, text, 8, 9) for key, text in texts.items()]


def audited(client, texts):
    dataset = client.upload(records(texts), RULE)
    for index in range(len(texts)):
        client.label(f"{dataset.name}/matches/{index}", True)
    client.open_audit(dataset.name)
    return dataset


def batch(client, texts):
    sent = send_dataset(client.uploads, pb.Upload(rule=RULE, for_check=True), records(texts))
    return client.dataset(sent.result)


def context_of(home, **settings):
    return Context(Settings(home=home, service_secret="s" * 16, **settings))


def read(context, dataset):
    """Its notes as the workers read them, in order. The gateway must read the same."""
    files = read_documents(context.artifacts, Artifact(path=f"{dataset.corpus}/documents"))
    found = {one.id: one.text for one in files}
    with context.database.read() as session:
        rows = session.execute(select(Row.id, Row.text).filter_by(corpus_id=dataset.corpus.partition("/")[2]))
        assert {key: text.decode() for key, text in rows} == found
    return [(key, text) for key, text in found.items() if not is_blank(key)]


def copies(context, word):
    """How often it is stored in the notes' rows, and in their files."""
    with context.database.read() as session:
        in_rows = sum(text.count(word.encode()) for text in session.scalars(select(Row.own_text)))
    paths = (one for one in context.artifacts.files_below("corpora") if "/documents/" in one)
    return in_rows, sum(context.artifacts.read(path).count(word.encode()) for path in paths)


def expire(context, dataset):
    with context.database.write() as session:
        session.connection().execute(
            update(Dataset).filter_by(id=dataset.name.partition("/")[2]).values(created=0)
        )
    delete_expired(context)


def wait_for_deletions(client):
    def are_done():
        return all(one.done for one in client.deletions.ListDeletions(ListDeletionsRequest()).deletions)

    eventually(are_done)


@pytest.fixture
def client(server):
    with new_project(server) as client:
        yield client


@pytest.fixture
def context(request, server, stores, tmp_path, monkeypatch):
    """The server's stores, as another gateway has them."""
    if stores == "postgresql":
        monkeypatch.setattr(type(request.getfixturevalue("s3").files), "cachable", False)
        for name in (one for one in server.env if one.startswith(("AWS_", "FSSPEC_"))):
            monkeypatch.setenv(name, server.env[name])
    artifacts = server.env.get("PATTERN_EXAMINER_ARTIFACTS_URL", str(server.home / "artifacts"))
    context = context_of(
        tmp_path, database_url=database_of(server), artifacts_url=artifacts, retention_days=30
    )
    yield context
    context.database.engine.dispose()


def test_a_batch_stores_only_new_text_and_is_used_like_any_dataset(client, context):
    old, amended = new_marker(), new_marker()
    audited(client, notes(range(6), old))
    batch(client, notes(range(2, 6), old) | notes(range(6, 9)))
    tonight = notes(range(6, 12)) | notes([0, 5], old) | notes([4], amended)

    check = client.check(records(tonight), RULE)

    dataset = client.dataset(check.dataset)
    assert (copies(context, old), copies(context, amended)) == ((6, 6), (1, 1))
    assert read(context, dataset) == list(tonight.items())
    client.export(dataset.name, exported := BytesIO())
    assert exported.getvalue().count(old.encode()) == 2
    assert client.scan(dataset.corpus, {"Words": old})["Words"].match_count == 2
    assert client.upload(records(tonight), RULE).name == dataset.name, (
        "the same notes, however they are stored"
    )


def test_a_deleted_lender_takes_its_own_notes_and_leaves_one_copy_of_the_others(client, context, traces):
    alone, shared = new_marker(), new_marker()
    first = audited(client, notes([0], alone) | notes(range(1, 4), shared, padding=60_000))
    nights = [notes(range(1, 4), shared, padding=60_000) | notes([night]) for night in range(10, 15)]
    batches = [batch(client, night) for night in nights]

    client.delete(first.name)

    assert_gone(traces, alone)
    assert copies(context, shared) == (3, 3)
    assert [read(context, one) for one in batches] == [list(night.items()) for night in nights]
    client.delete(client.rules.ListRules(ListRulesRequest()).rules[0].name)
    assert_gone(traces, shared)


def test_a_deleted_note_leaves_its_lender_and_its_borrowers(client, context, traces):
    marker = new_marker()
    first = audited(client, texts := notes([0], marker))
    tonight = batch(client, texts | notes([1]))

    client.delete(tonight.name, document_ids=["n0"])

    assert_gone(traces, marker)
    client.delete(first.name)
    assert read(context, tonight) == list(notes([1]).items())


def test_a_batch_that_is_arriving_outlasts_its_lenders_retention_period(client, context):
    first = audited(client, texts := notes(range(3)))
    audited(client, notes([9]))
    wanted = pb.Upload(kind=pb.UPLOAD_KIND_DATASET, rule=RULE, for_check=True)
    upload = client.uploads.CreateUpload(pb.CreateUploadRequest(upload=wanted))
    documents = [{"id": key, "text": text} for key, text in (texts | notes([5])).items()]
    client.uploads.AppendChunk(pb.AppendChunkRequest(name=upload.name, records={"documents": documents}))

    expire(context, first)

    wait_for_deletions(client)
    assert not context.artifacts.exists(first.corpus)
    result = client.uploads.CommitUpload(pb.CommitUploadRequest(name=upload.name, chunk_count=1)).result
    assert read(context, client.dataset(result)) == list((texts | notes([5])).items())


def test_nights_and_deletions_in_any_order_lose_no_note_and_keep_no_deleted_one(client, context, traces):
    random, words = Random(0), [new_marker() for _ in range(24)]
    every = {key: text for n, word in enumerate(words) for key, text in notes([n], word).items()}
    audited(client, notes([99]))
    live = {}
    for night in range(14):
        sent = {key: every[key] for key in random.sample(sorted(every), 8)} | notes([100 + night])
        dataset = batch(client, sent)
        live[dataset.name] = dataset, sent
        if night % 2:
            start_deleting(client, live.pop(random.choice(list(live)))[0].name)
        if night % 4 == 3:
            gone = random.choice([key for _, own in live.values() for key in own if key in every])
            start_deleting(client, "", document_ids=[gone])
            for texts in (every, *(own for _, own in live.values())):
                texts.pop(gone, None)

    wait_for_deletions(client)

    assert [read(context, one) for one, _ in live.values()] == [list(own.items()) for _, own in live.values()]
    kept = "".join(text for _, own in live.values() for text in own.values())
    deleted = [word for word in words if word not in kept]
    assert deleted
    for word in deleted:
        assert_gone(traces, word)


def test_a_note_is_deleted_while_an_expired_borrower_waits_for_its_sweep(client, context, traces):
    marker = new_marker()
    first = audited(client, texts := notes([0], marker) | notes([1]))
    tonight = batch(client, texts | notes([2]))
    batch(client, notes([2, 3]))
    client.open_audit(tonight.name)
    client.label(f"{tonight.name}/matches/2", True)

    with holding(context.artifacts):
        expire(context, tonight)
        start_deleting(client, first.name, document_ids=["n0"])

    wait_for_deletions(client)
    assert_gone(traces, marker)
    assert (client.dataset(tonight.name).expired, read(context, first)) == (True, list(notes([1]).items()))


def test_a_backup_keeps_its_lenders_and_a_restore_hands_over_again(tmp_path):
    alone = new_marker()
    with Server(tmp_path) as server:
        client, old = server.client, context_of(server.home, database_url=None, artifacts_url=None)
        first = audited(client, notes([0], alone) | notes(range(1, 4)))
        tonight = batch(client, texts := notes(range(1, 6)))
        back_up(old.database, old.artifacts, backup := BytesIO())
        with holding(old.artifacts):
            asked = GetDeletionRequest(name=start_deleting(client, first.name).name)
            eventually(lambda: "waits for a backup" in client.deletions.GetDeletion(asked).error)
        journal, _ = read_journal(old.database, old.artifacts)
    new = context_of(tmp_path / "new", database_url=None, artifacts_url=None)

    restore(new, BytesIO(backup.getvalue()), journal)

    assert (read(new, tonight), copies(new, alone)) == (list(texts.items()), (0, 0))
