"""Matches straight from other libraries' objects, and results as frames and in a notebook."""

import io
import json
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import pattern_examiner as pe
from pattern_examiner import InputError, Match, read_matches

TEXT = "🙂\r\nBP 120/80 and 5 mg"
COLUMNS = {"Text": [TEXT, TEXT], "start": [6, 17], "end": [12, 21], "Age": [70, None]}


def frame_of(library, columns=COLUMNS):
    return {"pandas": pd.DataFrame, "polars": pl.DataFrame, "pyarrow": pa.table}[library](columns)


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_a_frame_is_a_table(library):
    frame = frame_of(library)
    assert [(m.matched, m.metadata) for m in read_matches(frame)] == [("120/80", {"age": "70"}), ("5 mg", {})]
    assert [m.matched for m in read_matches(frame_of(library, {"text": [TEXT, None, TEXT]}), "BP")] == [
        "BP",
        "BP",
    ]
    with pytest.raises(InputError, match="there is no column 'body', only 'text'"):
        read_matches(frame, text_column="body")


def test_pandas_brings_its_index_its_times_and_its_missing_values(tmp_path):
    frame = frame_of("pandas").assign(id=["a", "b"], seen=pd.to_datetime(["2024-01-31", None]))
    frame = frame.convert_dtypes().set_index("id")
    matches = read_matches(frame)
    assert [(m.id, m.metadata) for m in matches] == [("a", {"age": "70", "seen": "2024-01-31"}), ("b", {})]
    frame.to_parquet(tmp_path / "m.parquet")
    frame.to_excel(tmp_path / "m.xlsx")
    frame.to_csv(tmp_path / "m.csv")
    assert read_matches(tmp_path / "m.parquet") == read_matches(tmp_path / "m.csv") == matches


def test_spacys_documents_spans_and_json(tmp_path):
    import spacy

    spacy.tokens.Span.set_extension("is_negated", default=False, force=True)
    doc = spacy.blank("xx")(TEXT)
    doc.ents = [doc.char_span(6, 12, "BP"), doc.char_span(17, 21, "Dose")]
    doc.spans["words"] = [doc.char_span(3, 5)]
    doc.ents[1]._.is_negated = True
    (path := tmp_path / "doc.json").write_text(json.dumps(doc.to_json(underscore=["is_negated"])))

    assert [(m.matched, m.metadata["is_negated"]) for m in read_matches(doc.ents)] == [
        ("120/80", "false"),
        ("5 mg", "true"),
    ]
    for given in (doc, [doc], path):
        with pytest.raises(InputError, match=r"several layers: 'ents' \(2\), 'words' \(1\)"):
            read_matches(given)
        assert [m.matched for m in read_matches(given, layer="words")] == ["BP"]
        [dose] = read_matches(given, layer="ents", label="Dose")
        assert (dose.text, dose.matched, dose.metadata) == (
            TEXT,
            "5 mg",
            {"is_negated": "true", "label": "Dose"},
        )


def test_estnltks_texts_layers_spans_and_json(tmp_path):
    from estnltk_core import Layer
    from estnltk_core.base_text import BaseText
    from estnltk_core.converters import text_to_json

    text = BaseText(TEXT)
    text.meta["document_id"] = "n1"
    numbers = Layer("numbers", attributes=["value"], text_object=text, ambiguous=True)
    for span, value in (((6, 9), 120), ((6, 9), 12), ((10, 12), 80)):
        numbers.add_annotation(span, value=value)
    text.add_layer(numbers)
    pairs = Layer("pairs", enveloping="numbers", text_object=text)
    pairs.add_annotation([span.base_span for span in numbers])
    text.add_layer(pairs)
    (path := tmp_path / "text.json").write_text(text_to_json(text), encoding="utf-8")

    expected = [
        Match("n1:6-9", "n1", TEXT, 6, 9, {"value": "120 | 12"}),
        Match("n1:10-12", "n1", TEXT, 10, 12, {"value": "80"}),
    ]
    assert (
        read_matches(numbers)
        == read_matches(list(numbers))
        == read_matches(path, layer="numbers")
        == expected
    )
    for given in ([text], path):
        assert [m.matched for m in read_matches(given, layer="pairs")] == ["120/80"]


@pytest.mark.parametrize(
    "column", [list, pd.Series, pl.Series, lambda notes: pd.Series(notes, dtype="string")]
)
def test_a_column_of_notes_may_have_missing_ones(column):
    assert [m.matched for m in read_matches(column([None, "1/2", None, "3/4"]), r"\d/\d")] == ["1/2", "3/4"]


def test_the_hits_of_finditer():
    notes = [TEXT, "none", "BP 135/85, BP 1/2"]
    pattern = r"BP (?P<match>(?P<upper>\d+)/\d+)"
    matches = read_matches(hit for note in notes for hit in re.finditer(pattern, note))
    assert [(m.matched, m.extracted["upper"]) for m in matches] == [
        ("120/80", "120"),
        ("135/85", "135"),
        ("1/2", "1"),
    ]
    assert matches == read_matches(notes, pattern)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (7, "its type is int. Give a path"),
        (io.StringIO("text,start,end"), "its type is StringIO. Give a path"),
        ([], "no matches"),
        ([{"text": "BP", "start": 0, "end": 2}, "BP"], "item 2: its type is str"),
        ([{"text": "BP", "start": 0, "end": 3}], "The list, item 1: the span 0–3 lies outside"),
        ([re.match(b"BP", b"BP")], "no note as a str"),
    ],
    ids=["number", "open file", "empty", "mixed", "span", "bytes"],
)
def test_bad_objects_are_named(given, cause):
    with pytest.raises(InputError, match=cause):
        read_matches(given)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_matches_turn_into_a_frame_that_is_read_again(library):
    matches = read_matches(frame_of(library))
    frame = matches.to_frame(library, cluster=np.array([1, 0]))
    assert (list(frame["match"]), list(frame["cluster"])) == (["120/80", "5 mg"], [1, 0])
    assert read_matches(matches.to_frame(library)) == matches
    with pytest.raises(InputError, match="each of the 2 rows"):
        matches.to_frame(library, cluster=[1])


def test_an_audit_and_its_results_are_shown_and_turn_into_frames():
    audit = pe.Audit(pe.Features.from_vectors(np.eye(40)), bar=0.9)
    assert "No estimate yet" in pe.show(audit)._repr_html_()
    drawn = audit.draw()
    for index in drawn:
        audit.label(index, index != drawn[0])

    frame = pe.to_frame(audit)
    assert sorted(frame["index"][frame["drawn"]]) == sorted(drawn)
    assert (frame["label"][drawn[0]], list(frame["p_ok"])) == ("NOK", list(audit.probabilities()))
    assert list(pe.to_frame(audit.estimate())["low"]) == [audit.estimate().low]
    groups = audit.estimate_groups(np.arange(40) % 2)
    assert list(pe.to_frame(groups)["estimate.high"]) == [group.estimate.high for group in groups]
    assert "<th>estimate.low</th>" in pe.show(groups)._repr_html_()
    assert "The verdict against 0.9" in pe.show(audit)._repr_html_()
    assert "0.583, with an interval from 0.307 to 0.833" in pe.show(pe.bernoulli(6, 10))._repr_html_()


def test_a_notebook_shows_the_first_matches_highlighted_and_as_text():
    shown = read_matches(
        [{"text": f"<i>{n} <b> &", "start": 6, "end": 9} for n in range(10, 40)]
    )._repr_html_()
    assert shown.count("<mark>&lt;b&gt;</mark>") == 20
    assert "<i>" not in shown
    assert "The first 20 of 30." in shown
