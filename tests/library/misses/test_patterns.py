import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pattern_examiner import Document, InputError
from pattern_examiner.formats.patterns import find_matches
from pattern_examiner.misses import add_terms


def found(pattern, text):
    return [match.matched for match in find_matches([Document("note", text)], pattern)]


def test_terms_match_as_whole_words_in_any_case_and_spacing():
    pattern = add_terms("oak", ["ash", "red pine", "red", "red (big)"])
    text = "Oak oak ASH cash ashes red\n pine red (big)s red"
    assert (
        found(pattern, text) == re.findall(pattern, text) == ["oak", "ASH", "red\n pine", "red (big)", "red"]
    )


@pytest.mark.parametrize(
    "pattern",
    [
        "(?i)OAK",
        "(?x) o a k  # a tree",
        "o(?x) a k # a tree",
        "(?V1)o[[a-c]--[bc]]k",
        "elm|oak",
        r"(o)ak(?!\1)",
    ],
)
def test_the_old_pattern_keeps_its_flags_and_groups(pattern):
    assert found(add_terms(pattern, ["red #1"]), "oak and red #1") == ["oak", "red #1"]


def test_a_group_named_match_narrows_only_the_old_pattern():
    pattern = add_terms(r"(?P<size>big) (?P<match>oak)", ["ash"])
    matches = find_matches([Document("note", "big oak, big ash")], pattern)
    assert [(match.matched, match.extracted) for match in matches] == [("oak", {"size": "big"}), ("ash", {})]


def test_a_script_without_spaces_needs_none():
    assert found(add_terms("oak", ["松树"]), "一棵松树很高") == ["松树"]


@settings(derandomize=True, deadline=None)
@given(
    st.text(r"ab1õ.+*?()[]{}|\^$#- ", min_size=1, max_size=8).filter(str.strip),
    st.sampled_from(["z", "(?x)z"]),
)
def test_any_term_matches_just_itself(term, pattern):
    assert found(add_terms(pattern, [term]), f"y {term} y z") == [term.strip(), "z"]


def test_no_terms_change_nothing_and_bad_input_is_refused():
    assert add_terms("oak", ["", " "]) == "oak"
    with pytest.raises(InputError, match="not a valid regex"):
        add_terms("(oak", ["ash"])
    with pytest.raises(InputError, match="not one string"):
        add_terms("oak", "ash")
