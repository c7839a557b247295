"""An error has a code, a place and an option, and only a front end words the option."""

import ast
import copy
import re
from inspect import signature
from pathlib import Path

import pytest

from pattern_examiner import InputError, InputWarning, read_matches
from pattern_examiner.client import Client
from pattern_examiner.core.errors import Code
from pattern_examiner.core.wording import advice, options_worded
from pattern_examiner.formats import ReadOptions
from pattern_examiner.suites import assert_no_regression, run_suite

ROOT = Path(__file__).parents[2]
SOURCES = [
    path
    for folder in ("pattern_examiner", "gateway", "services")
    for path in (ROOT / folder).rglob("*.py")
    if "v1" not in path.parts
]
FLAG_OR_COMMAND = re.compile(r"(?<![\w-])--[a-z]|`pattern-examiner ")
ONLY_ON_A_COMMAND_LINE = ("`pattern-examiner start`", "`pattern-examiner migrate`", "--do-not-track")
"""Starting a server has no other front end."""
DATED = "text,start,end,date\nBP,0,2,01/02/2024\n"


def loudly(option):
    return f"{option.name}!{option.value}"


def refusal(tmp_path, content, pattern=None, **options):
    (tmp_path / "m.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(InputError) as caught:
        read_matches(tmp_path / "m.csv", pattern, **options)
    return caught.value


@pytest.mark.parametrize(
    ("content", "options", "code", "place", "option"),
    [
        (DATED, {}, "UNCLEAR_DATE", "row 2", "dates"),
        (DATED, {"dates": "soon"}, "BAD_OPTION", "", "dates"),
        (DATED, {"separator": "::"}, "BAD_OPTION", "", "separator"),
        (DATED, {"format": "doc"}, "BAD_OPTION", "", "format"),
        (b"text,start,end\ns\xfcda,0,2\n", {}, "WRONG_ENCODING", "line 2", "encoding"),
        ("body,start,end\nBP,0,2\n", {}, "MISSING_COLUMN", "row 1", "text_column"),
        ("text,start,end,match\n🙂🙂 120 x,5,8,120\n", {}, "BAD_ROWS", "row 2", "offsets"),
        ("text,start,end\nBP,0,9\nBP,x,2\n", {}, "BAD_ROWS", "", "skip_bad_rows"),
        ("text\nBP\n", {"pattern": "("}, "BAD_PATTERN", "", "pattern"),
        ("text\nBP\n", {"pattern": "bp"}, "PATTERN_FINDS_NOTHING", "", "pattern"),
        ("text,start,end\n", {}, "NO_MATCHES", "", ""),
    ],
)
def test_a_refusal_says_what_where_and_which_option(tmp_path, content, options, code, place, option):
    error = refusal(tmp_path, content, **options)
    assert (error.code, error.place, error.option) == (code, place, option)
    assert "--" not in str(error).replace(str(tmp_path), "")
    assert "single quotes" not in str(error)


def test_python_gets_a_whole_sentence_with_keywords(tmp_path):
    error = refusal(tmp_path, DATED)
    assert isinstance(error, ValueError)
    assert error.file == str(tmp_path / "m.csv")
    assert str(error) == error.args[0] == str(copy.deepcopy(error))
    assert str(error).startswith(f"{tmp_path / 'm.csv'}, row 2: the date '01/02/2024'")
    assert str(error).endswith('Use dates="day-first", dates="month-first" or dates="as-written".')
    assert advice(r"<pattern=\d+>") == r'pattern=r"\d+"'


def test_a_front_end_words_errors_warnings_and_the_list_of_bad_rows(tmp_path):
    rows = "text,start,end,match\n🙂🙂 120 x,5,8,120\n🙂🙂 135 x,5,8,135\nBP,0,1,\n"
    with options_worded(loudly):
        assert str(refusal(tmp_path, rows)).count("Use offsets!utf16.") == 2
        with pytest.warns(InputWarning) as warned:
            read_matches(tmp_path / "m.csv", skip_bad_rows=tmp_path / "bad.csv")
    assert "check offsets!." in str(warned[-1].message)
    assert (tmp_path / "bad.csv").read_text(encoding="utf-8-sig").count("Use offsets!utf16.") == 2


def test_users_text_is_never_taken_for_an_option(tmp_path):
    with options_worded(loudly):
        said = str(refusal(tmp_path, "text,start,end\nBP,<dates=x> --dates,2\n"))
    assert "start is '<dates=x> --dates'" in said


def nodes():
    return (
        (path, node) for path in SOURCES for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    )


def is_advice(node):
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") == "advice"


def test_no_message_outside_the_command_line_names_a_flag_or_a_command():
    docstrings, found = set(), []
    for path, node in nodes():
        if isinstance(node, ast.Expr):
            docstrings.add(node.value)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
            text = re.sub("|".join(ONLY_ON_A_COMMAND_LINE), "", node.value)
            # An f-string may end in the dashes, and go on with the name.
            if FLAG_OR_COMMAND.search(text) or text.endswith(" --"):
                found.append(f"{path.relative_to(ROOT)}:{node.lineno}")
    assert found == []


def test_advice_names_real_options_and_is_not_flattened_by_an_f_string():
    named = set()
    for path, node in nodes():
        if is_advice(node):
            texts = (one.value for one in ast.walk(node) if isinstance(one, ast.Constant))
            named |= {option.name for text in texts for option in advice(text).options}
        elif isinstance(node, ast.JoinedStr):
            assert not any(map(is_advice, ast.walk(node))), f"{path}:{node.lineno}"
    assert (
        {"dates", "reviewer"}
        <= named
        <= {
            *ReadOptions.model_fields,
            "pattern",
            "column",
            "whole",
            "reviewer",
            "version",
            "database",
            "gold_label",
            "other_notes",
            "empty_notes_read",
            *signature(run_suite).parameters,
            *signature(assert_no_regression).parameters,
            *signature(Client.export_suite).parameters,
        }
    )


def test_the_docs_list_every_code():
    listed = (ROOT / "docs/reference/api.md").read_text(encoding="utf-8")
    assert [code for code in Code if f"`{code}`" not in listed] == []
