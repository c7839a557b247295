import json

import pytest

from pattern_examiner import Document, InputError
from pattern_examiner.formats import find_matches, limits, read_matches

WRITERS = {
    "n.txt": lambda text: text,
    "n.csv": lambda text: f"text\n{text}\n",
    "n.jsonl": lambda text: json.dumps({"text": text}),
}


@pytest.mark.parametrize("name", WRITERS)
def test_the_longest_note_passes_and_a_longer_one_does_not(save, refusal, name):
    text = "a" * (8_000_000 - 1) + "b"
    [match] = read_matches(save(name, WRITERS[name](text)), "b")
    assert match.end == 8_000_000
    assert "limit of 8,000,000 characters" in refusal(save(name, WRITERS[name](text + "a")), "b")


def test_given_and_made_ids_stay_within_the_limit(save, refusal):
    [match] = read_matches(save("m.csv", f"document_id,text,start,end\n{'d' * 1000},BP,0,2\n"))
    assert len(match.document_id) == 1000
    assert len(match.id) <= 1000
    assert "limit of 1,000" in refusal(save("m.csv", f"id,text,start,end\n{'d' * 1001},BP,0,2\n"))


def test_oversized_metadata_is_named(save, refusal):
    path = save("m.csv", f"text,start,end,ward,scan\nBP,0,2,eye,{'x' * limits.MAX_FIELDS}\n")
    assert "Leave out the longest, 'scan'" in refusal(path)


def test_an_endless_line_is_refused(save, refusal, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE", 1000)
    assert "line 1: the line or object is longer than the limit" in refusal(save("m.jsonl.gz", "x" * 100_000))


@pytest.mark.parametrize(
    "pattern", ["((a{1000}){1000}){1000}", "a{999999999}", "(" * 40 + "a" + "+)" * 40, "(a{900}[)]){900,}"]
)
def test_a_regex_that_would_fill_the_memory_is_refused_before_it_is_compiled(pattern):
    with pytest.raises(InputError, match="repeats that multiply"):
        find_matches([], pattern)


def test_a_long_regex_with_ordinary_repeats_is_taken():
    pattern = "|".join(rf"(\d{{4}}-\d{{2}}x{n}\w+)" for n in range(500))
    assert len(list(find_matches([Document("a", "2024-05x7ab")], pattern))) == 1
