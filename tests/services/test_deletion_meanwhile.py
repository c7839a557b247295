"""A deletion in the midst of another gateway's call."""

import pytest

import examiner_gateway.server.app  # noqa: F401 (it defines every table)
from examiner_common.settings import Settings
from examiner_gateway.context import Context
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.resources import find
from examiner_gateway.storage.scope import within
from examiner_gateway.uploads.versions import save_kept
from tests.everything import MARKED, marked_records, new_marker, new_project, tables_with
from tests.examples import upload


@pytest.mark.parametrize("documents", [None, [MARKED]], ids=["dataset", "document"])
def test_a_version_that_is_being_saved_brings_no_deleted_note_back(server, refused, documents):
    marker = new_marker()
    context = Context(
        Settings(home=server.home, database_url=None, artifacts_url=None, service_secret="s" * 16)
    )
    with new_project(server) as client:
        name = upload(client, marked_records(marker)).name
        with context.database.read() as session:
            source = find(session, Dataset, name)

        def kept_and_then_deleted():
            yield from [True] * source.match_count
            client.delete(name, document_ids=documents)

        with within(source.project_id), refused("FAILED_PRECONDITION", "deleted while"):
            save_kept(context, source, kept_and_then_deleted(), "filtered")
    context.database.engine.dispose()

    assert tables_with(marker, context.database.engine.url) == set()
