"""The docs' Python and shell blocks, as they stand. `pages.py` says what each page needs."""

import re
import shlex
import shutil
from dataclasses import replace

import pytest

from pattern_examiner.v1.tokens_pb2 import GetCallerRequest
from tests.docs.blocks import BLOCKS
from tests.docs.inputs import write_inputs
from tests.docs.pages import PAGES, Page, named, to_run
from tests.docs.running import run_snippet
from tests.everything import new_project


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_inputs(folder)
    return folder


def with_pytest(block):
    """A block that defines a test is a file for pytest, which runs in its turn among the commands."""
    if block.language != "python" or not re.search("^def test_", block.text, re.MULTILINE):
        return block
    script = f"printf %s {shlex.quote(block.text)} > test_page.py\npython -I -m pytest test_page.py\n"
    return replace(block, language="sh", text=script)


@pytest.mark.parametrize("page", [page for page in BLOCKS if to_run(page)])
def test_a_pages_blocks_run_in_order(page, inputs, server, tmp_path):
    entry, blocks = PAGES.get(page, Page()), list(map(with_pytest, to_run(page)))
    shutil.copytree(inputs, tmp_path, symlinks=True, dirs_exist_ok=True)
    for name, key in entry.files.items():
        [block] = named(page, key)
        (tmp_path / name).write_text(block.text, encoding="utf-8")
    with new_project(server) as client:
        env = entry.stored(client) if entry.stored else {}
        env |= {
            "PATTERN_EXAMINER_GATEWAY": server.address,
            "PATTERN_EXAMINER_TOKEN": server.token,
            "PATTERN_EXAMINER_PROJECT": client.tokens.GetCaller(GetCallerRequest()).project,
        }

    printed = ""
    for language in dict.fromkeys(block.language for block in blocks):
        script = "\n".join(block.text for block in blocks if block.language == language)
        printed += run_snippet(language, script, tmp_path, env, entry.status if language == "sh" else 0)

    assert [words for words in entry.prints if words not in printed] == [], printed
