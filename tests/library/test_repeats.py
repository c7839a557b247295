import pytest

from pattern_examiner.core.repeats import context_key

FAR = "word " * 20


def test_spacing_and_what_is_far_off_do_not_count():
    assert context_key(f"One. {FAR}", "5 mg", " a  day", {}) == context_key(
        f"Two. {FAR}\n", "5 mg", "\ta day", {}
    )


@pytest.mark.parametrize(
    "other",
    [
        ("No 2 ", "5 mg", " a day", {"dose": "5"}),
        ("2", "5 mg", " a day", {"dose": "5"}),
        ("2 ", "5 MG", " a day", {"dose": "5"}),
        ("2 ", "5 mg", " a day?", {"dose": "5"}),
        ("2 ", "5 mg", " a day", {"dose": "25"}),
        ("2 ", "5 mg", " a day", {"dose": "5"}, "Another rule"),
    ],
)
def test_any_word_value_or_rule_does(other):
    assert context_key(*other) != context_key("2 ", "5 mg", " a day", {"dose": "5"})
