import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pattern_examiner import InputError
from pattern_examiner.clustering import CLUSTERERS
from pattern_examiner.embedding import RECIPES
from pattern_examiner.experiments import configure, flatten, parse_settings


def there_and_back(spec):
    return parse_settings(f"{name}={value}" for name, value in flatten(spec).items())


def test_a_worked_example_in_either_order():
    spec = {"words": {"name": "cbow", "dimensions": 50}, "window": 3}
    typed = ["words=cbow", "words.dimensions=50", "window = 3"]
    assert flatten(spec) == {"words": "cbow", "words.dimensions": "50", "window": "3"}
    assert parse_settings(typed) == parse_settings(typed[::-1]) == spec


@pytest.mark.parametrize("method", [*RECIPES, *CLUSTERERS], ids=lambda method: method.name)
def test_every_method_comes_back(method):
    assert there_and_back(method().spec()) == method().spec()


@settings(derandomize=True, database=None)
@given(st.text() | st.sampled_from(["3", "true", "null", "NaN", " a"]) | st.integers() | st.lists(st.text()))
def test_any_value_comes_back(value):
    spec = {"plain": value, "nested": {"name": "n", "inner": value}}
    assert there_and_back(spec) == spec


@pytest.mark.parametrize("typed", [["window"], ["=3"], ["a..b=1"], ["k=1", "k=2"], ["a=x", "a.b=1", "a=y"]])
def test_a_bad_setting_is_refused(typed):
    with pytest.raises(InputError, match=r"NAME=VALUE|set twice"):
        parse_settings(typed)


def test_configure_follows_the_rules_of_a_grid():
    recipe = configure(RECIPES, "mean", ["words.dimensions=50", "reduction=none", "language=none"])
    assert (recipe.words.name, recipe.words.dimensions) == ("skipgram", 50)
    assert (recipe.reduction, recipe.language) == (None, "none")
    with pytest.raises(InputError, match="one value"):
        configure(CLUSTERERS, "kmeans", ["k=[2, 3]"])
