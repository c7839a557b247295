import csv
import io
import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pattern_examiner import InputError
from pattern_examiner.formats import read_matches

# Each example overwrites the one file that it reads.
quick = settings(
    max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
NAMES = ["m.jsonl", "m.csv", "m.tsv", "m.csv.gz"]
notes = st.text(st.characters(codec="utf-8") | st.sampled_from('\r\n\t ,;"\\\u2028\x85🙂õ12'), min_size=1)


@st.composite
def spans(draw):
    text = draw(notes)
    start = draw(st.integers(0, len(text) - 1))
    end = draw(st.integers(start + 1, len(text)))
    return {"text": text, "start": start, "end": end, "match": text[start:end]}


def written(name, rows):
    if name.endswith(".jsonl"):
        return "".join(json.dumps(row, ensure_ascii=len(rows) % 2) + "\n" for row in rows)
    table = io.StringIO()
    writer = csv.DictWriter(table, rows[0], delimiter="\t" if name.endswith(".tsv") else ",")
    writer.writeheader()
    writer.writerows(rows)
    return table.getvalue()


@pytest.mark.parametrize("name", NAMES)
@quick
@given(rows=st.lists(spans(), min_size=1, max_size=4))
def test_random_spans_come_back_the_same(save, name, rows):
    matches = read_matches(save(name, written(name, rows)))
    assert [(m.text, m.start, m.end, m.matched) for m in matches] == [tuple(row.values()) for row in rows]


@pytest.mark.parametrize("name", [*NAMES, "m.txt"])
@quick
@given(before=notes, after=notes)
def test_a_regex_finds_what_the_standard_library_finds(save, name, before, after):
    text = f"Note {before}120{after}"
    path = save(name, text if name == "m.txt" else written(name, [{"id": "n", "text": text}]))
    assert [(m.text, m.start, m.end) for m in read_matches(path, "[0-9]+")] == [
        (text, *hit.span()) for hit in re.finditer("[0-9]+", text)
    ]


@pytest.mark.parametrize("name", NAMES)
@quick
@given(
    rows=st.lists(spans(), min_size=1, max_size=3),
    place=st.floats(0, 1),
    cut=st.integers(0, 20),
    junk=st.binary(max_size=4) | st.sampled_from([b'"', b"\n", b"\r", b",", b"\t", b"\\ud800", b"{", b"-"]),
    pattern=st.sampled_from([None, "."]),
)
def test_a_damaged_file_gives_sound_matches_or_an_input_error(save, name, rows, place, cut, junk, pattern):
    path = save(name, written(name, rows))
    data = path.read_bytes()
    at = int(place * len(data))
    path.write_bytes(data[:at] + junk + data[at + cut :])
    try:
        matches, message = read_matches(path, pattern, text_column="text"), None
    except InputError as error:
        matches, message = [], str(error)
    assert matches or message.startswith(str(path))
    assert all(0 <= match.start < match.end <= len(match.text) and match.text.encode() for match in matches)
