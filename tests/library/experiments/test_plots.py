from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from xml.etree import ElementTree

import pytest

from pattern_examiner import InputError
from pattern_examiner.experiments import Result, plot_accuracy, plot_sizes, plot_violins, score_clustering

SCORE = score_clustering([0, 1], [True, False])
FAILED = Result("d", {"clustering": "refused"}, error="No.")
PLOTS = {
    "accuracy": plot_accuracy,
    "sizes": plot_sizes,
    "violins": partial(plot_violins, parameter="clustering"),
}


def results(count):
    return [
        Result(
            "d",
            {"clustering": ("kmeans", "hdbscan")[number % 2], "recipe.window": ("10", "2", "3")[number % 3]},
            tuple(range(number % 40 + 1, 0, -1)),
            replace(SCORE, accuracy=number * 0.618 % 1),
        )
        for number in range(count)
    ]


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iterfind(".//{*}text")]


@pytest.mark.parametrize("count", [2, 3000])
@pytest.mark.parametrize("name", PLOTS)
def test_a_plot_is_small_and_shows_each_scored_method(name, count):
    svg = PLOTS[name]([*results(count), FAILED])
    words = " ".join(texts(svg))
    assert "kmeans" in words
    assert "hdbscan" in words
    assert f"{count // 2:,} cell" in words
    assert "refused" not in words
    assert len(svg) < 100_000


def test_a_violins_median_stands_at_its_accuracy():
    svg = ElementTree.fromstring(
        plot_violins([replace(results(1)[0], score=replace(SCORE, accuracy=0.6))], "dataset")
    )
    [tick] = [float(text.get("x")) for text in svg.iterfind(".//{*}text") if text.text == "0.6"]
    marks = [float(mark.get("x")) for mark in svg.iterfind(".//{*}g[@clip-path]/{*}use")]
    assert marks
    assert marks == pytest.approx([tick] * len(marks))


def test_numbers_are_ordered_as_numbers():
    labels = texts(plot_violins(results(6), "recipe.window"))
    assert [label for label in labels if label.isdigit()] == ["2", "3", "10"]


def test_a_name_stays_text():
    named = replace(results(1)[0], dataset="<b>$1$ &\0--")
    assert "<b>$1$ & --" in texts(plot_violins([named], "dataset"))


def test_threads_get_the_same_picture():
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(plot_accuracy, [results(4)] * 3))) == 1


@pytest.mark.parametrize("name", PLOTS)
def test_there_is_nothing_to_plot_without_a_score(name):
    with pytest.raises(InputError, match="No cell has a score"):
        PLOTS[name]([FAILED])


def test_an_unknown_parameter_lists_the_choices():
    with pytest.raises(InputError, match=r"Choose from: dataset, recipe\.window, clustering"):
        plot_violins(results(6), "window")
