"""No block goes unseen, and those that cannot run name only what exists."""

import ast
import re
import shlex
import subprocess
import sys

import pytest

from tests.docs.blocks import BLOCKS, CODE, DATA, ROOT, TEXTS, Block, blocks_in
from tests.docs.commands import check_commands, check_own_command
from tests.docs.pages import EVERY_BLOCK, PAGES, named, to_run

NOT_RUN = [(page, key) for page, entry in PAGES.items() for key in entry.not_run]


def test_blocks_are_found_in_lists_and_a_comment_is_no_heading():
    page = "## One\n\n1. Run:\n   ```sh\n   # why\n   ls\n   ```\n\n~~~python\nx = 1\n~~~\n"
    assert blocks_in(page) == [Block("One", "sh", "# why\nls\n"), Block("One", "python", "x = 1\n")]


def test_every_block_says_whether_it_is_code():
    unknown = [(page, one) for page in BLOCKS for one in BLOCKS[page] if one.language not in CODE + DATA]
    assert unknown == [], f"Mark code as one of {CODE}, and anything else as one of {DATA}."


def test_every_exception_is_for_a_block_that_is_there():
    for page, entry in PAGES.items():
        for key in (*entry.elsewhere, *entry.not_run):
            assert named(page, key), (page, key)


def test_a_test_that_is_said_to_run_a_block_reads_it():
    for page, entry in PAGES.items():
        for key, test in entry.elsewhere.items():
            source = (ROOT / test).read_text(encoding="utf-8")
            assert page.rpartition("/")[2] in source, (page, test)
            assert key == EVERY_BLOCK or f'"{key}"' in source, (page, key, test)


def test_no_line_of_python_uses_a_name_that_its_page_lacks(tmp_path):
    """A run does not reach every line."""
    for page in BLOCKS:
        script = "\n".join(block.text for block in to_run(page) if block.language == "python")
        assert not any(
            isinstance(node, ast.Expr) and ast.unparse(node) == "..." for node in ast.walk(ast.parse(script))
        ), f"{page} leaves a step out."
        (tmp_path / f"{page.replace('/', '_')}.py").write_text(script, encoding="utf-8")
    command = [
        sys.executable,
        "-m",
        "ruff",
        "check",
        "--isolated",
        "--no-cache",
        "--select",
        "F821",
        tmp_path,
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(("page", "key"), NOT_RUN)
def test_a_block_that_cannot_run_names_real_commands_settings_and_files(page, key):
    for block in named(page, key):
        assert block.language == "sh"
        check_commands(block.text)
        for setting in re.findall(r"PATTERN_EXAMINER_(\w+)", block.text):
            assert re.search(rf"[`_]{setting}`", TEXTS["docs/reference/settings.md"]), setting
        # The reader makes deploy/site, from deploy/example.
        for path in set(re.findall(r"\b(?:deploy|scripts)/[\w./-]+", block.text)) - {"deploy/site"}:
            assert (ROOT / path).exists(), path


def test_the_screens_that_show_code_are_those_whose_code_is_run():
    """A new one needs a test like those in tests/page/test_handing_over.py, and then its place here."""
    folder = ROOT / "gateway/examiner_gateway/page"
    showing = {
        path.relative_to(folder).as_posix()
        for path in folder.rglob("*.js")
        if re.search(r'\bh\(\s*"(code|pre)\b', path.read_text(encoding="utf-8"))
    }
    assert showing == {
        "experiments/experiment-screen.js",  # the grid that ran, in test_experiments.py
        "filter/pipeline.js",
        "improve/fixes.js",
        "results/report.js",
        "results/suite.js",  # only a command's name
        "rules/rule-card.js",
        "studies/report.js",  # in test_studies.py
    }


def test_the_readmes_install_commands_are_those_that_are_tested():
    tested = {line for block in BLOCKS["docs/get-started/install.md"] for line in block.text.splitlines()}
    shown = set(re.findall(r"`(pip [^`]+)`", TEXTS["README.md"]))
    assert set() < shown <= tested


def test_commands_in_the_prose_are_real():
    for page in TEXTS.keys() - {"docs/reference/commands.md"}:  # that one is written from the parser
        for words in re.findall(r"`pattern-examiner ([^`]+)`", TEXTS[page]):
            check_own_command(shlex.split(words))


@pytest.mark.parametrize(
    "script",
    [
        "for name in a b; do pattern-examiner serf $name & done",
        "pattern-examiner sheets export x \\\n  --reviewers Ada",
        "kubectl exec deployment/gateway -- pattern-examiner doctor --deep",
        "kubectl apply --kustomise deploy/site",
        "docker compose up --waiting",
        "docker compose begin",
    ],
)
def test_a_wrong_command_is_caught(script):
    with pytest.raises(AssertionError):
        check_commands(script)
