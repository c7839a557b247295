import csv

import pytest

from pattern_examiner import InputError
from pattern_examiner.experiments import Result, read_results, score_clustering, write_results

SCORE = score_clustering([0, 0, 0, 1], [True, True, False, False])


def test_results_come_back_the_same(tmp_path):
    results = [
        Result("süda", {"recipe": "mean", "recipe.drop_words": '["a", "b"]'}, (3, 1), SCORE, {"loss": -0.25}),
        Result("süda", {"recipe": "tfidf", "clustering.k": "2"}, error='Refused,\n"and why".'),
    ]
    assert SCORE.precision is None
    for some in (results, []):
        write_results(some, tmp_path / "r.csv")
        assert read_results(tmp_path / "r.csv") == some


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "'=1", "'"])
def test_formula_like_text_stays_text(tmp_path, text):
    result = Result(text, {"recipe.language": text, "recipe.shift": "-1.5"}, error=text)
    write_results([result], tmp_path / "r.csv")
    with open(tmp_path / "r.csv", encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert row["dataset"] == row["recipe.language"] == row["error"] == f"'{text}"
    assert row["recipe.shift"] == "-1.5"
    assert read_results(tmp_path / "r.csv") == [result]


def test_a_changed_table_and_a_bad_path_are_named(tmp_path):
    path = tmp_path / "r.csv"
    write_results([Result("d", {}, (3, 1), SCORE)], path)
    path.write_bytes(path.read_bytes().replace(b"0.25", b"25%"))
    with pytest.raises(InputError, match="row 2: a figure is missing or is not a number"):
        read_results(path)
    with pytest.raises(InputError, match="cannot be written"):
        write_results([], tmp_path / "gone/r.csv")
