"""A save loses nothing: not to a kill, a full disk, a second notebook or a wrong folder."""

import errno
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import pattern_examiner as pe
from pattern_examiner.saving.folder import read_state, write_state
from tests.library.saving import examples
from tests.library.saving.examples import FEATURES, answer


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "new/audit"


@pytest.fixture
def audit(folder):
    audit = answer(pe.Audit(FEATURES), 5)
    audit.save(folder)
    return audit


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


def test_everything_is_private_and_ignored_by_git(folder):
    before = os.umask(0)
    try:
        examples.comparison().save(folder)
    finally:
        os.umask(before)
    assert not any(path.stat().st_mode & 0o077 for path in (folder, *folder.rglob("*")))
    assert "*" in (folder / ".gitignore").read_text().splitlines()


def test_large_things_are_written_once_and_old_ones_go(folder, monkeypatch):
    recall = answer(examples.recall(), 5)
    recall.save(folder)
    before = set((folder / "parts").iterdir())
    recall, written = pe.RecallAudit.load(folder), []
    monkeypatch.setattr("numpy.save", lambda *a, save=np.save, **k: written.append(save(*a, **k)))
    answer(recall, 20).save()
    after = set((folder / "parts").iterdir())
    assert (len(written), len(after - before), len(before - after)) == (1, 1, 1)  # the model's new guesses


def test_two_notebooks_do_not_overwrite_each_other(audit, folder, tmp_path):
    other = pe.Audit.load(folder)
    other.save()
    answer(audit, 1).save()
    other.label(0, False)
    with pytest.raises(pe.InputError, match=r"another notebook or process.* has saved here"):
        other.save()
    other.save(tmp_path / "other")
    assert (pe.Audit.load(folder).labels, pe.Audit.load(tmp_path / "other").labels) == (
        audit.labels,
        other.labels,
    )


def test_a_renamed_folder_is_still_its_own(audit, folder):
    answer(audit, 1).save(moved := folder.rename(folder.with_name("moved")))
    assert pe.Audit.load(moved).labels == audit.labels


@pytest.mark.parametrize("make", [lambda: pe.Audit(FEATURES), examples.audit, examples.comparison])
def test_another_audits_folder_is_refused(audit, folder, make):
    before = contents(folder)
    with pytest.raises(pe.InputError, match=r"holds another Audit.*Audit\.load"):
        make().save(folder)
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["notes.txt", "state.json", ".gitignore", "parts/bolt.txt"])
def test_a_folder_that_holds_something_else_is_left_alone(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    before = list(tmp_path.rglob("*"))
    for use in (pe.Audit(FEATURES).save, pe.Audit.load):
        for path in (tmp_path, tmp_path / name):
            with pytest.raises(pe.InputError, match="Give a"):
                use(path)
    assert list(tmp_path.rglob("*")) == before


def test_no_folder_and_the_wrong_kind_are_named(audit, folder):
    with pytest.raises(pe.InputError, match=r"no saved Study. Open it with Audit\.load"):
        pe.Study.load(folder)
    with pytest.raises(pe.InputError, match="no such folder"):
        pe.Audit.load(folder / "typo")
    for nothing in (None, "", 3):
        with pytest.raises(pe.InputError, match="folder"):
            pe.Audit(FEATURES).save(nothing)


@pytest.mark.parametrize("name", ["state.json", "parts/*/vectors.npy", "parts/*/features.json"])
@pytest.mark.parametrize("harm", [lambda data: data[:-9], lambda data: data[:-6] + b"7" + data[-5:], None])
def test_damage_is_noticed(audit, folder, name, harm):
    [path] = folder.glob(name)
    path.write_bytes(harm(path.read_bytes())) if harm else path.unlink()
    with pytest.raises(pe.InputError, match=r"damaged or missing|no state\.json"):
        pe.Audit.load(folder)


def test_a_label_that_was_changed_in_the_file_is_noticed(audit, folder):
    path = folder / "state.json"
    path.write_text(path.read_text().replace("true", "false", 1))
    with pytest.raises(pe.InputError, match="damaged"):
        pe.Audit.load(folder)


def test_a_part_that_went_missing_is_written_again(audit, folder):
    shutil.rmtree(folder / "parts")
    audit.save()
    assert pe.Audit.load(folder).estimate() == audit.estimate()


def test_a_newer_format_or_an_unknown_field_is_refused(audit, folder):
    state = read_state(folder)
    state.fields["sample"]["rounds"][0]["stratum"] = 2
    write_state(folder, replace(state))
    with pytest.raises(pe.InputError, match="newer PatternExaminer"):
        pe.Audit.load(folder)
    path = folder / "state.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 2}))
    for use in (pe.Audit.load, audit.save):
        with pytest.raises(pe.InputError, match="newer PatternExaminer"):
            use(folder)


def test_what_could_not_be_loaded_is_not_saved(audit, folder):
    before, audit.labels[0] = contents(folder), "maybe"
    with pytest.raises(pe.InputError, match=r"not saved.*sample\.labels\.0"):
        audit.save()
    assert contents(folder) == before


def test_a_full_disk_leaves_the_earlier_save_and_the_next_one_works(audit, folder, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(folder)
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full)
        with pytest.raises(pe.InputError, match=r"No space left.*still in memory"):
            answer(audit, 1).save()
    assert contents(folder) == before
    audit.save()
    assert len(pe.Audit.load(folder).labels) == 6


KILLED = """
import os, sys
from tests.library.saving.examples import *
first, later = pe.Audit(FEATURES), answer(pe.Audit.load(sys.argv[1]), 1)
for audit, folder in ((first, sys.argv[2]), (later, sys.argv[1])):
    if not os.fork():
        os.fsync = lambda _: os._exit(9)
        audit.save(folder)
    assert os.waitstatus_to_exitcode(os.wait()[1]) == 9
"""


def test_a_kill_leaves_the_earlier_save_and_a_folder_that_can_be_saved_to(audit, folder, tmp_path):
    command = [sys.executable, "-c", KILLED, folder, tmp_path / "first"]
    subprocess.run(command, cwd=Path(__file__).parents[3], check=True)
    assert pe.Audit.load(folder).labels == audit.labels
    for one in (folder, tmp_path / "first"):
        assert list(one.rglob(".draft-*"))
        answer(audit, 1).save(one)
        assert (pe.Audit.load(one).labels, list(one.rglob(".draft-*"))) == (audit.labels, [])
