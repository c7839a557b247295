"""Labelling in a real kernel, and the manual's code in it."""

import csv
import re
from pathlib import Path

import pytest

import pattern_examiner as pe
from pattern_examiner.comparison import Comparison
from tests.library.saving.examples import FEATURES, MATCHES, NOTES

jupyter = pytest.importorskip("jupyter_client.manager")

MANUAL = (Path(__file__).parents[3] / "docs/how-to/notebooks.md").read_text(encoding="utf-8")
INTERRUPT = object()


class Notebook:
    """Keeps a cell's outputs as a front end does, which is what it would write to the file."""

    def __init__(self, folder):
        self.folder = folder
        self.kernel = jupyter.KernelManager(transport="ipc", ip=str(folder / "k"))
        self.kernel.start_kernel(cwd=folder)
        self.client = self.kernel.blocking_client()
        self.client.start_channels()
        self.client.wait_for_ready(120)

    def run(self, code, respond=None):
        """Gives the status, the outputs that are left, and all that were ever shown."""
        kept, shown, waits = [], [], False

        def receive(message):
            nonlocal waits
            kind, content = message["msg_type"], message["content"]
            if kind == "clear_output":
                waits = content["wait"]
                del kept[len(kept) * waits :]
            elif kind in ("display_data", "execute_result", "stream", "error"):
                kept[len(kept) * (not waits) :], waits = [content], False
                shown.append(content)

        def asked(_):
            typed = respond()
            self.kernel.interrupt_kernel() if typed is INTERRUPT else self.client.input(typed)

        reply = self.client.execute_interactive(
            code,
            allow_stdin=bool(respond),
            stop_on_error=False,
            output_hook=receive,
            stdin_hook=asked,
            timeout=300,
        )
        return reply["content"].get("ename", "ok"), str(kept), str(shown)


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nb")
    (folder / "notes").mkdir()
    for note in NOTES:
        (folder / f"notes/{note.id}.txt").write_text(note.text, encoding="utf-8")
    with (folder / "matches.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "start", "end"), *((m.text, m.start, m.end) for m in MATCHES)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(folder / "ipython"))
        notebook = Notebook(folder)
    yield notebook
    notebook.client.stop_channels()
    notebook.kernel.shutdown_kernel(now=True)


def holds_a_note(outputs):
    return "<mark>" in outputs or any(
        line[:20] in outputs for note in NOTES for line in note.text.splitlines() if len(line) > 20
    )


def test_the_manual_runs_as_it_stands_and_leaves_no_note_in_the_notebook(notebook):
    printed = []
    for block in re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL):
        status, kept, shown = notebook.run(block, iter("nnnnnnq").__next__)
        assert status == "ok", kept
        assert not holds_a_note(kept)
        assert holds_a_note(shown) == (".review(" in block)
        printed += re.findall(r"Estimate\(.*?\)", kept)
    assert len(printed) == 2
    assert printed[0] == printed[1]
    assert len(pe.Audit.load(notebook.folder / "audit").labels) == 12
    assert len(Comparison.load(notebook.folder / "comparison").labels) == 12
    assert (
        sum(rule.flow.labelled for rule in pe.Study.load(notebook.folder / "study").estimate().values()) == 6
    )


def reviewing(notebook, name):
    pe.Audit(FEATURES).save(notebook.folder / name)
    return f"import pattern_examiner as pe\npe.Audit.load('{name}').review(pe.read_matches('matches.csv'))"


def test_an_interrupt_keeps_the_answers_and_leaves_no_note(notebook):
    status, kept, shown = notebook.run(
        reviewing(notebook, "interrupted"), iter(["o", "n", INTERRUPT]).__next__
    )
    assert (status, holds_a_note(kept), holds_a_note(shown)) == ("KeyboardInterrupt", False, True)
    assert list(pe.Audit.load(notebook.folder / "interrupted").labels.values()) == [True, False]


def test_another_kernels_save_ends_the_review_and_leaves_no_note(notebook):
    def respond():
        other = pe.Audit.load(notebook.folder / "shared")
        other.label(0, None)
        other.save()
        return "o"

    status, kept, _ = notebook.run(reviewing(notebook, "shared"), respond)
    assert (status, holds_a_note(kept), "still in memory" in kept) == ("InputError", False, True)
    assert pe.Audit.load(notebook.folder / "shared").labels == {0: None}


def test_without_a_keyboard_it_asks_nothing_and_leaves_no_note(notebook):
    status, kept, _ = notebook.run(reviewing(notebook, "headless"))
    assert (status, holds_a_note(kept), "without a keyboard" in kept) == ("ok", False, True)
