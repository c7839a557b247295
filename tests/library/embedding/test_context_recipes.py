import numpy as np
import pytest
from gensim.models import KeyedVectors
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from pattern_examiner import InputError
from pattern_examiner.embedding import RECIPES, embed
from tests.library.embedding.examples import marked, per_match, topic_matches, topic_vectors, word_vectors


def context(line, **parameters):
    matches = marked(line)
    encoder, _ = RECIPES.create("bow", parameters).fit(matches, None)
    windows, _ = encoder.reader.read(matches)
    return " ".join(windows.tokens[n] for n in windows.in_order()[0] if n)


@pytest.mark.parametrize(
    ("line", "parameters", "expected"),
    [
        ("Old dogs, and cats [ran] to houses or barns.", {}, "old dog cat to house barn"),
        ("Old dogs, and cats [ran] to houses or barns.", {"window": 2}, "dog cat to house"),
        ("Dogs [ran] to houses or barns.", {"symmetric": True}, "dog to"),
        ("[Run] to the houses", {"symmetric": True}, ""),
        ("Dogs and cats [ran] home", {"lemmas": False}, "dogs cats home"),
        ("Dogs and cats [ran] home", {"language": "none"}, "dogs and cats home"),
        ("Dogs and cats [ran] home", {"drop_words": ["Dog", "cats"]}, "home"),
        ("Koerad ja kassid [jooksid] majadesse, aga lapsed", {}, "koer kass maja laps"),
        ("Hunde [sehen] Katzen", {"language": "de"}, "hund katze"),
        ("Собаки и кошки [бегут] домой", {}, "собаки и кошки домой"),
    ],
)
def test_contexts(line, parameters, expected):
    assert context(line, **parameters) == expected


def test_the_language_is_settled_once_and_for_all():
    encoder, features = RECIPES.create("bow").fit(marked("Koerad [jooksid] majadesse"), None)
    later = encoder.transform(marked("koer [and a long run of plainly English words] maja"))
    assert np.array_equal(per_match(later), per_match(features))


@pytest.mark.parametrize(("recipe", "peer"), [("bow", CountVectorizer), ("tfidf", TfidfVectorizer)])
def test_counts_equal_scikit_learns(recipe, peer):
    matches = topic_matches(20) + topic_matches(3) * 5
    encoder, features = RECIPES.create(recipe, {"language": "none"}).fit(matches, None)
    expected = peer(vocabulary=encoder.vectoriser.vocabulary.terms).fit_transform(m.text for m in matches)
    assert expected.shape[1] == 12
    np.testing.assert_allclose(per_match(features), expected.toarray(), atol=1e-6)


def test_lsi_is_the_truncated_svd_of_tfidf():
    matches = topic_matches(30)
    u, s, _ = np.linalg.svd(TfidfVectorizer().fit_transform(match.text for match in matches).toarray())
    found = per_match(embed(matches, "lsi", dimensions=3, language="none"))
    np.testing.assert_allclose(abs(found), abs(u[:, :3] * s[:3]), atol=1e-4)


def test_the_mean_equals_gensims():
    matches, words = topic_matches(10), topic_vectors()
    peer = KeyedVectors(8)
    peer.add_vectors(words.words, words.vectors)
    expected = [peer.get_mean_vector(match.text.split(), pre_normalize=False) for match in matches]
    np.testing.assert_allclose(per_match(embed(matches, "thesis", words=words)), expected, atol=1e-6)


def test_bags_hold_the_known_words_and_a_context_without_any_is_unusable():
    words = word_vectors(unused=[9, 9], dog=[1, 0], cat=[0, 1])
    features = embed(marked("dogs zzz [x] cats dog", "zzz [dog] qqq"), "mean", words=words, language="en")
    first, second = features.bags.words
    assert sorted(features.bags.vectors[first[:3]].tolist()) == [[0, 1], [1, 0], [1, 0]]
    assert {*first[3:], *second} == {-1}
    assert features.usable.tolist() == [True, False]


@pytest.mark.parametrize(
    ("parameters", "trained_on", "mend"),
    [
        ({"language": "et"}, "en", "language to 'en'"),
        ({"language": "et"}, "none", "lemmas to false"),
        ({"lemmas": False}, "en", "lemmas to true"),
    ],
)
def test_word_vectors_of_another_spelling_are_refused(parameters, trained_on, mend):
    with pytest.raises(InputError, match=mend):
        embed(marked("dog [x]"), "thesis", words=word_vectors(trained_on, dog=[1, 0]), **parameters)


@pytest.mark.parametrize(("trained_on", "expected"), [("en", [1, 0]), ("none", [0, 1]), (None, [1, 0])])
def test_auto_spells_contexts_as_the_word_vectors_are_spelled(trained_on, expected):
    words = word_vectors(trained_on, dog=[1, 0], dogs=[0, 1])
    assert embed(marked("dogs [run]"), "thesis", words=words).vectors.tolist() == [expected]
