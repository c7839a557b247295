"""The artifact store on S3, which other processes share and which can fail."""

import pytest

from examiner_common.artifacts import ArtifactStore
from examiner_common.settings import Settings
from tests.processes import free_port


@pytest.fixture
def bucket(s3, monkeypatch):
    url, env = s3.new_bucket()
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(type(s3.files), "cachable", False)  # or another test's endpoint would be kept
    return url


def test_another_process_is_seen_to_write_and_a_silent_refusal_to_delete_is_an_error(
    s3, bucket, tmp_path, monkeypatch
):
    store = ArtifactStore(Settings(home=tmp_path, artifacts_url=bucket))
    store.write("corpora/a/1", b"one")
    assert list(store.read_each("corpora/a")) == [b"one"]
    s3.files.pipe_file(f"{bucket}/corpora/a/2", b"two")
    assert list(store.read_each("corpora/a")) == [b"one", b"two"]

    async def refused(*_):
        """What the driver makes of a batch that S3 answers with an error for each key."""
        return []

    with monkeypatch.context() as patched:
        patched.setattr(type(s3.files), "_bulk_delete", refused)
        with pytest.raises(PermissionError):
            store.delete("corpora/a")
    store.delete("corpora/a")
    assert not store.exists("corpora/a")


def test_a_deleted_artifact_takes_its_copy_along_though_its_folder_is_still_listed(bucket, tmp_path):
    store = ArtifactStore(Settings(home=tmp_path, artifacts_url=bucket))
    copy = store.open(store.create("datasets/a/features", lambda folder: (folder / "rows").write_bytes(b"1")))
    store.drop_orphaned_copies()
    assert (copy / "rows").read_bytes() == b"1"

    store.delete("datasets/a")
    store.drop_orphaned_copies()
    assert not store.exists("datasets/a")
    assert not copy.exists()


def test_a_store_that_is_away_fails_as_a_disk_does(s3, bucket, tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    store = ArtifactStore(Settings(home=tmp_path, artifacts_url=bucket))
    with pytest.raises(ConnectionError):
        store.write("corpora/a/1", b"one")
