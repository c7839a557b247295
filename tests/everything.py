"""One of every kind of resource, made of notes of which one holds a marker word; and the search for that word."""

import gzip
import time
import zipfile
from dataclasses import replace
from io import BytesIO
from uuid import uuid4

import pytest
from sqlalchemy import create_engine, inspect, text

from pattern_examiner import Document, InputError
from pattern_examiner.client import Client, OperationError, method
from pattern_examiner.demo import PATTERN, demo_notes
from pattern_examiner.patterns.searching import find_matches
from pattern_examiner.v1 import (
    experiments_pb2,
    filters_pb2,
    fixes_pb2,
    models_pb2,
    projects_pb2,
    studies_pb2,
    uploads_pb2,
)
from pattern_examiner.v1.audits_pb2 import SignAuditRequest
from pattern_examiner.v1.clusterings_pb2 import SampleClusterRequest
from pattern_examiner.v1.common_pb2 import Context
from pattern_examiner.v1.comparisons_pb2 import CreateComparisonRequest
from pattern_examiner.v1.deletions_pb2 import CreateDeletionRequest
from pattern_examiner.v1.recalls_pb2 import ListMissGroupsRequest
from pattern_examiner.v1.rules_pb2 import ListRulesRequest
from tests.examples import new_rule

MARKED = "marked-note"
GRID = 'truth = "ok"\n[[block]]\nrecipe = { name = "tfidf", language = "none" }\nclustering = { name = "kmeans", k = 2 }'


def new_project(gateway):
    """The installation's admin, in a project that is empty."""
    request = projects_pb2.CreateProjectRequest(project_id=f"team-{uuid4().hex[:8]}")
    return Client(gateway.address, gateway.token, project=gateway.client.projects.CreateProject(request).name)


def start_deleting(client, target, **request):
    """For a test that needs no files gone. `client.delete` waits for the sweep, which takes two seconds at least."""
    return client.deletions.CreateDeletion(CreateDeletionRequest(target=target, **request))


def new_marker():
    return "quixot" + uuid4().hex[:12].translate(str.maketrans("0123456789", "ghijklmnop"))


def marked_records(marker, seed=0):
    """The marker is frequent enough to be learnt, and is in its matches' fields too."""
    notes = [Document(MARKED, f"BP {marker} 120/80 {marker} today. " * 12), *demo_notes(20, seed)]
    matches = [
        replace(match, metadata={"ok": str(index % 3 > 0), "score": str(index % 5)})
        for index, match in enumerate(find_matches(notes, PATTERN))
    ]
    assert matches[0].document_id == MARKED
    matches[0] = replace(
        matches[0], id=marker, extracted={"word": marker}, metadata={"ok": "false", "who": marker}
    )
    return [*notes, *matches]


def make_everything(client, marker):
    """By collection, the name of a resource in it."""
    rule = new_rule()
    dataset = client.upload(marked_records(marker), rule, pattern=PATTERN)
    client.cluster(dataset.name, method("kmeans", k=4))
    client.add_hints(dataset.name, "score")
    audit = client.open_audit(dataset.name, seed=0)
    client.label(f"{dataset.name}/matches/0", False, reason=marker, comment=f"It says {marker}.")
    while client.audit(audit.name).result.estimate.draws < 35:
        for match in client.draw(audit.name, 10):
            client.label(match.name, match.index % 3 > 0)
    recall = client.open_recall(dataset.name, whole=True, seed=0)
    client.mark(f"{dataset.name}/passages/0", [(3, 3 + len(marker))])
    for passage in client.draw_passages(recall.name, 12):
        client.mark(passage.name, [])
    client.draw_passages(recall.name)
    assert client.recalls.ListMissGroups(ListMissGroupsRequest(parent=recall.name)).groups[0].examples == [
        marker
    ]
    dataset = client.dataset(dataset.name)
    client.clusterings.SampleCluster(
        SampleClusterRequest(name=f"{dataset.clustering}/clusters/0", diverse=True)
    )
    client.rename_cluster(f"{dataset.clustering}/clusters/0", f"About {marker}")
    client.audits.SignAudit(SignAuditRequest(name=audit.name))
    client.export(dataset.name, BytesIO())

    [words] = client.models.ListModels(models_pb2.ListModelsRequest(kind="MODEL_KIND_WORD_VECTORS")).models
    assert client.models.FindNearestWords(
        models_pb2.FindNearestWordsRequest(model=words.name, word=marker)
    ).words
    client.download_model(words.name, BytesIO(), "glove")
    client.download_model(words.name, BytesIO())

    rule_in_study = studies_pb2.StudyRule(dataset=dataset.name, attributes=["word"])
    study = studies_pb2.Study(rules=[rule_in_study], figures=["precision"])
    study = client.studies.CreateStudy(studies_pb2.CreateStudyRequest(study=study))
    if study.operation:
        client.wait(study.operation)
    checked = {
        "label": {"match": f"{dataset.name}/matches/0", "answer": "ANSWER_OK"},
        "corrections": {"word": marker},
    }
    client.studies.AnswerStudyItem(studies_pb2.AnswerStudyItemRequest(name=study.name, answer=checked))
    client.label(f"{dataset.name}/matches/0", False, reason=marker, comment=f"It says {marker}.")
    signature = client.studies.SignStudy(studies_pb2.SignStudyRequest(name=study.name))

    edit = fixes_pb2.Edit(pattern=r"\b1\d\d/\d\d\b")
    edited = client.fixes.SaveVersion(fixes_pb2.SaveVersionRequest(parent=dataset.name, edit=edit))
    comparison = client.comparisons.CreateComparison(
        CreateComparisonRequest(old_dataset=dataset.name, new_dataset=edited.name)
    )
    grid = experiments_pb2.Experiment(grid=GRID, inputs=[{"dataset": dataset.name}])
    operations = [
        client.filters.CreateFilter(filters_pb2.CreateFilterRequest(parent=dataset.name)),
        client.fixes.SuggestFixes(fixes_pb2.SuggestFixesRequest(parent=dataset.name)),
        client.fixes.SearchMisses(fixes_pb2.SearchMissesRequest(parent=dataset.name)),
        client.experiments.CreateExperiment(experiments_pb2.CreateExperimentRequest(experiment=grid)),
    ]
    results = [client.wait(operation.name).result for operation in operations]
    client.filters.ScoreMatches(
        filters_pb2.ScoreMatchesRequest(name=results[0], contexts=[Context(match="1/2")])
    )
    later = demo_notes(10, seed=1)
    check = client.check([*later, *find_matches(later, PATTERN)], rule, version=1)
    upload = uploads_pb2.Upload(kind=uploads_pb2.UPLOAD_KIND_CORPUS)
    names = [
        client.rules.ListRules(ListRulesRequest(title=rule)).rules[0].name,
        client.uploads.CreateUpload(uploads_pb2.CreateUploadRequest(upload=upload)).name,
        *(dataset.corpus, dataset.clustering, dataset.embedding, *results),
        *(
            one.name
            for one in (
                dataset,
                dataset.version,
                audit,
                recall,
                study,
                signature,
                words,
                comparison,
                check,
                *client.list_hints(dataset.name),
                operations[0],
            )
        ),
    ]
    return {name.partition("/")[0]: name for name in names}


def fail_with(marker, gateway, client, dataset):
    """Bad input to the gateway, a service and a job. Most tell their caller the marker, and none may tell anyone else."""
    assert marker in gateway.post("RuleService/GetMatch", {marker: True}).text

    def begin(**content):
        wanted = uploads_pb2.Upload(kind=uploads_pb2.UPLOAD_KIND_DATASET, rule=new_rule())
        upload = client.uploads.CreateUpload(uploads_pb2.CreateUploadRequest(upload=wanted))
        client.uploads.AppendChunk(uploads_pb2.AppendChunkRequest(name=upload.name, **content))
        return upload

    shifted = {"id": "1", "document_id": "note", "end": len(marker), "match": "120/80"}
    with pytest.raises(InputError, match=marker):
        begin(records={"documents": [{"id": "note", "text": marker}], "matches": [shifted]})

    rows = f"text,start,end,match\nBP 120/80,3,9,120/80\n{marker} 120/80,0,{len(marker)},120/80\n"
    upload = begin(file={"file_name": "matches.csv", "data": rows.encode()})
    assert (
        marker.encode()
        in client.uploads.DownloadBadRows(uploads_pb2.DownloadBadRowsRequest(upload=upload)).data
    )
    with pytest.raises(InputError, match=marker):
        client.uploads.CommitUpload(uploads_pb2.CommitUploadRequest(name=upload.name, chunk_count=1))

    [words] = client.models.ListModels(models_pb2.ListModelsRequest(kind="MODEL_KIND_WORD_VECTORS")).models
    with pytest.raises(InputError, match="not among"):
        client.models.FindNearestWords(
            models_pb2.FindNearestWordsRequest(model=words.name, word=f"un{marker}")
        )

    grid = experiments_pb2.Experiment(grid=GRID.replace('"ok"', '"who"'), inputs=[{"dataset": dataset}])
    operation = client.experiments.CreateExperiment(experiments_pb2.CreateExperimentRequest(experiment=grid))
    with pytest.raises(OperationError, match=marker):
        client.wait(operation.name)


def tables_with(marker, database_url):
    engine = create_engine(database_url)
    with engine.connect() as connection:
        names = inspect(connection).get_table_names()
        rows = {
            name: repr(list(map(tuple, connection.exec_driver_sql(f'select * from "{name}"'))))
            for name in names
        }
    engine.dispose()
    return {name for name, text in rows.items() if marker in text.lower()}


def files_with(marker, files, folder):
    """Under a folder of an fsspec file system. Archives are looked into."""
    found = set()
    for path in files.find(str(folder)):
        try:
            data = files.cat_file(path)
        except FileNotFoundError:
            continue
        if data.startswith(b"PK\3\4"):
            archive = zipfile.ZipFile(BytesIO(data))
            data = b"".join(map(archive.read, archive.namelist()))
        elif data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
        if any(marker.encode(encoding) in data for encoding in ("utf-8", "utf-32-le")):
            found.add(path)
    return found


def assert_gone(traces, marker):
    """Processes drop their own copies within seconds of a deletion being done."""
    give_up = time.monotonic() + 30
    while traces(marker) and time.monotonic() < give_up:
        time.sleep(0.5)
    assert traces(marker) == set()


def database_of(server):
    return server.env.get("PATTERN_EXAMINER_DATABASE_URL", f"sqlite:///{server.home}/examiner.sqlite")


def set_text_bytes(server, corpus, size):
    """Has a small corpus pass for a large one."""
    engine = create_engine(database_of(server))
    with engine.begin() as connection:
        statement = text("update corpora set text_bytes = :size where id = :id")
        connection.execute(statement, {"size": size, "id": corpus.partition("/")[2]})
    engine.dispose()
