"""Faults that users of similar tools have reported, followed from a file through the whole product."""

import csv
import io
import json

import numpy as np
import pytest
from openpyxl import load_workbook

import pattern_examiner as pe
from pattern_examiner.distance import DISTANCES
from tests.examples import new_rule
from tests.library.formats.writers import WRITERS

TYPED = ["120/80", "a  b", "a\tb", "<b>", "=1+1"]


def exported(client, dataset, file_format):
    client.export(dataset, file := io.BytesIO(), file_format)
    return io.BytesIO(file.getvalue())


def test_a_match_after_an_emoji_and_two_crlfs_is_exported_as_it_was_typed(client, tmp_path):
    notes = [(f"🙂\r\n\r\n{typed} then", [(5, 5 + len(typed))]) for typed in TYPED]
    matches = pe.read_matches(WRITERS["csv"](tmp_path, notes, "utf16"), offsets="utf16")
    dataset = client.upload(matches, new_rule()).name

    lines = [json.loads(line) for line in exported(client, dataset, "jsonl")]
    table = csv.DictReader(io.TextIOWrapper(exported(client, dataset, "csv"), "utf-8-sig", newline=""))
    columns = load_workbook(exported(client, dataset, "xlsx")).active.columns
    [cells] = [column[1:] for column in columns if column[0].value == "match"]

    assert [(line["match"], line["start"]) for line in lines] == [(typed, 5) for typed in TYPED]
    assert [row["match"] for row in table] == [*TYPED[:-1], "'=1+1"]
    assert [(cell.value, cell.data_type) for cell in cells] == [(typed, "s") for typed in TYPED]


def test_copies_of_a_template_line_share_a_cluster_and_all_count(client):
    others = ["Due on 12/05.", "Power 4/5 left", "Scored 23/30", "Take 1/2 tablet", "Vision 6/6"]
    matches = pe.read_matches(["BP 120/80 mmHg"] * 300 + others, r"\d+/\d+")
    dataset = client.upload(matches, new_rule())
    sizes = [cluster.audit.size for cluster in client.cluster(dataset.name)]
    assert dataset.match_count == sum(sizes) == 305
    assert max(sizes) >= 300


@pytest.mark.parametrize("distance", ["angular", "cosine", "euclidean"])
def test_a_whole_note_and_unknown_words_are_at_distance_zero_from_themselves(distance):
    notes = ["120/80", "qzx 135/85 wvk", "BP 110/70 today", "BP 140/90 today"]
    features = pe.embed(pe.read_matches(notes, r"\d+/\d+"))
    matrix = DISTANCES.create(distance).between(features, features.rows, features.rows)
    assert np.isfinite(matrix).all()
    np.testing.assert_allclose(np.diag(matrix), 0, atol=1e-3)


def test_when_every_label_is_ok_the_lower_bound_is_below_one():
    audit = pe.Audit(pe.Features.from_vectors(np.random.default_rng(0).normal(size=(2000, 4))))
    while len(audit.labels) < 100:
        for index in audit.draw():
            audit.label(index, True)
    [group] = audit.estimate_groups(np.zeros(2000, dtype=int))
    for estimate in (audit.estimate(), group.estimate, pe.bernoulli(100, 100)):
        assert 0.9 < estimate.low < 0.99
