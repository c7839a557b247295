"""The commands of medspacy.md and the steps of its workflow, as they stand, with the real medspaCy."""

import os
import sys
from pathlib import Path
from xml.etree import ElementTree

import yaml

from tests.distributions.environments import gateway_of, shell
from tests.docs.blocks import BLOCKS
from tests.everything import new_project
from tests.processes import environment

STEPS = BLOCKS["docs/how-to/medspacy.md"]
WORDS_OF_NOTES = ("cough", "saturation", "scan", "Admitted", "Treatment", "Imaging", "note-0")


def commands(heading):
    return "".join(block.text for block in STEPS if block.heading == heading and block.language == "sh")


def quoted_in(*texts):
    return [word for word in WORDS_OF_NOTES for text in texts if word in text]


def failures(junit):
    cases = ElementTree.parse(junit).iter("testcase")
    return [(case.get("classname"), case.get("name")) for case in cases if case.find("failure") is not None]


def test_from_the_pipeline_to_a_failing_ci_run(clone, server, tmp_path):
    example = clone / "examples/medspacy"
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    # Compiling all of spaCy would take longer than the rest.
    offline = environment(home=tmp_path / "home") | {"PATH": path, "PIP_COMPILE": "0", "CI": ""}

    # uv is several times as quick, and the page's pip then finds these in place.
    uv = f"'{sys.executable}' -m uv"
    venv = f"{uv} venv --python '{sys.executable}' .venv"
    shell(f"{venv}; {uv} pip install --python .venv -r requirements.txt pip", example, offline)
    shell(commands("Run the pipeline"), clone, offline)
    with new_project(server) as client:
        gateway = environment(**gateway_of(server, client)) | {"PATH": path}
        shell(commands("Study it"), example, offline | gateway)
    broken = shell(commands("Break a rule"), example, offline, status=3)

    failure = ("Embolism", "OK matches lost")
    assert failures(example / "junit.xml") == [failure]
    assert quoted_in(broken.stdout)
    assert not quoted_in(
        *((example / name).read_text() for name in ("junit.xml", "summary.md", "chest.suite.jsonl"))
    )

    (example / "junit.xml").unlink()
    job = yaml.safe_load((example / "workflow.yml").read_text())["jobs"]["regressions"]
    commit = shell("git rev-parse HEAD", clone, offline).stdout.strip()
    variables = {"NOTES": str(example / "notes.csv"), "EXAMINER": f"{clone.as_uri()}@{commit}"}
    runner = {"CI": "true", "RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    *before, test = (step["run"] for step in job["steps"] if "run" in step)
    runs = [shell(step, example, offline | variables | runner) for step in before]
    runs.append(shell(test, example, offline | variables | runner, status=3))

    assert job["env"].keys() == variables.keys()
    assert failures(example / job["steps"][-1]["with"]["path"]) == [failure]
    assert "Embolism" in (tmp_path / "summary").read_text()
    assert not quoted_in(*(run.stdout + run.stderr for run in runs[1:]))

    shell(commands("Mend it"), example, offline)
    # The heading comes back, and ConText gets a wrong cue for a right one.
    undone = "sed 's/nothing to suggest/treatment for/' rules.py.bak > rules.py"
    shell(f"{undone}\n{before[-1]}\n{test}", example, offline | variables | runner, status=3)

    checks = {check for _, check in failures(example / "junit.xml")}
    assert checks == {"Fixed NOK matches back", "Checked values changed"}
    assert not (tmp_path / "home").exists()
