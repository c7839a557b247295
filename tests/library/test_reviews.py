from hypothesis import given, settings
from hypothesis import strategies as st

from pattern_examiner.reviews import Entry, gets_second_look, resolve, second_looks


def review_of(*lines):
    """Each line is a reviewer, what they said and maybe its kind, all about match 0."""
    return resolve(Entry(0, reviewer, said, "", *kind) for reviewer, said, *kind in map(str.split, lines))


def counted(*lines):
    entry = review_of(*lines)[0].counted
    return f"{entry.reviewer} {entry.said}"


def test_unsure_is_neither_true_nor_false():
    assert [Entry(0, "a", said).ok for said in ("ok", "nok", "unsure")] == [True, False, None]


def test_the_first_answer_counts_whatever_others_say():
    assert counted("a nok", "b ok", "c ok") == "a nok"


def test_a_correction_keeps_its_authors_place():
    assert counted("a nok", "b unsure", "a ok") == "a ok"
    assert counted("a nok", "b unsure", "b ok") == "a nok"


def test_a_withdrawal_hands_over_to_the_next_answer_and_loses_the_place():
    assert counted("a ok", "b nok", "a withdrawn") == "b nok"
    assert counted("a ok", "b nok", "a withdrawn", "a ok") == "b nok"


def test_a_match_whose_only_answer_was_withdrawn_has_no_review():
    assert review_of("a ok", "a withdrawn") == review_of("a withdrawn") == {}


def test_nobody_withdraws_the_answer_of_another():
    assert counted("a ok", "b withdrawn") == "a ok"


def test_the_latest_settlement_counts_also_over_later_answers():
    assert counted("a ok", "b nok", "c nok settlement", "a unsure") == "c nok"
    assert counted("a ok", "c nok settlement", "d ok settlement") == "d ok"
    assert counted("a ok", "c nok settlement", "d ok settlement", "c unsure settlement") == "c unsure"


def test_a_withdrawn_settlement_restores_what_was_before():
    lines = ("a ok", "b nok", "c nok settlement", "d unsure settlement", "d withdrawn settlement")
    assert counted(*lines) == "c nok"
    assert counted(*lines, "c withdrawn settlement") == "a ok"
    assert review_of(*lines, "c withdrawn settlement")[0].disputed


def test_a_dispute_lasts_until_it_is_settled_or_someone_gives_way():
    assert review_of("a nok", "b unsure")[0].disputed
    assert not review_of("a ok", "a nok")[0].disputed
    assert not review_of("a ok", "b nok", "b ok")[0].disputed
    assert not review_of("a ok", "b nok", "a ok settlement")[0].disputed


def test_different_reasons_are_no_dispute():
    assert not resolve([Entry(0, "a", "nok", "negated"), Entry(0, "b", "nok", "wrong span")])[0].disputed


def test_agreement_rests_on_the_answers_before_a_settlement_and_not_on_imports():
    def looks(*lines):
        return second_looks(review_of(*lines), [0, 0, 1], seed=0, share=1)

    assert looks("a ok", "b nok", "c ok settlement", "b ok") == [(True, False)]
    assert looks("a ok", "b nok", "b ok", "a nok") == [(True, False)]
    assert looks("old nok import", "a ok", "b unsure", "c nok") == [(True, None)]
    assert looks("old ok import", "a ok") == looks("a ok", "a ok") == []


def test_only_drawn_matches_that_were_picked_count_as_second_looks():
    reviews = resolve(Entry(index, reviewer, "ok") for index in range(100) for reviewer in "ab")
    picked = sum(gets_second_look(index, 3, 0.3) for index in range(50))
    assert 0 < len(second_looks(reviews, range(50), 3, 0.3)) == picked < 50


def test_second_looks_are_a_random_share_that_the_seed_fixes():
    def picked(seed, share):
        return {index for index in range(5000) if gets_second_look(index, seed, share)}

    assert (len(picked(0, 0)), len(picked(0, 1))) == (0, 5000)
    assert 900 < len(picked(0, 0.2)) < 1100
    assert 150 < len(picked(0, 0.2) & picked(1, 0.2)) < 250


ENTRIES = st.builds(
    Entry,
    st.integers(0, 2),
    st.sampled_from("abc"),
    st.sampled_from(["ok", "nok", "unsure", "withdrawn"]),
    st.just(""),
    st.sampled_from(["review", "import", "settlement"]),
)


@settings(derandomize=True, deadline=None)
@given(st.lists(ENTRIES, max_size=25))
def test_what_counts_was_said_about_that_match_and_not_withdrawn(history):
    reviews = resolve(history)
    assert reviews == resolve(sorted(history, key=lambda entry: entry.match))
    for index, review in reviews.items():
        assert review.counted in history
        assert review.counted.match == index
        assert review.counted.said != "withdrawn"


def test_a_review_replaces_an_import_without_a_dispute():
    review = review_of("old ok import", "a nok")[0]
    assert (review.counted.said, review.disputed) == ("nok", False)
    assert review_of("old ok import", "a nok", "a withdrawn")[0].counted.said == "ok"
