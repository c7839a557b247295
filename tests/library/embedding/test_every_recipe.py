"""What every recipe promises."""

import json
import subprocess
import sys

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from pattern_examiner import InputError, Match
from pattern_examiner.embedding import RECIPES, REDUCTIONS, WORD_TRAINERS, embed, load_encoder
from tests.library.embedding.examples import dense, marked, per_match, topic_matches, topic_vectors

SPECS = [
    *({"name": recipe.name} for recipe in RECIPES),
    *(
        {"name": name, "reduction": {"name": reduction.name, "dimensions": 3}}
        for name in ("tfidf", "mean")
        for reduction in REDUCTIONS
    ),
]
every_recipe = pytest.mark.parametrize("spec", SPECS, ids=json.dumps)
AWKWARD = [
    "[the whole note]",
    "[]",
    " [ ] ",
    "zzz [y] qqq",
    "süda[me]rike",
    "血压[120]毫米",
    "🙂\ud83d\r\n[и] так",
]


def fit(spec, matches):
    recipe = RECIPES.parse(spec)
    return recipe.fit(matches, topic_vectors() if recipe.word_training() else None)


def tables(features):
    return [dense(table)[features.rows] for table in (features.vectors, *features.views.values())]


@every_recipe
def test_contexts_of_one_topic_lie_together(spec):
    _, features = fit(spec, topic_matches(60))
    clusters = KMeans(2, n_init=3, random_state=0).fit_predict(per_match(features))
    assert adjusted_rand_score(clusters, [0, 1] * 30) == 1
    assert features.distance == RECIPES.parse(spec).distance
    assert (features.bags is not None) == RECIPES.parse(spec).offers_bags


@every_recipe
def test_a_stored_encoder_gives_any_of_the_matches_what_fit_gave(spec, tmp_path):
    matches = topic_matches(60) + marked(*AWKWARD)
    encoder, features = fit(spec, matches)
    encoder.save(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} <= {".json", ".npy"}
    stored = load_encoder(tmp_path)
    assert stored.measures == encoder.measures
    for some in (slice(None), slice(5, 6), slice(None, None, -3)):
        again = stored.transform(matches[some])
        assert (again.usable[again.rows] == features.usable[features.rows][some]).all()
        for found, expected in zip(tables(again), tables(features), strict=True):
            np.testing.assert_allclose(found, expected[some], atol=1e-4)


@every_recipe
@pytest.mark.parametrize(
    "lines", [["[]"], ["pulse [x] valve"], ["cast [x] joint", "joint [x] cast"], AWKWARD]
)
def test_few_and_awkward_matches_get_finite_features(spec, lines):
    encoder, features = fit(spec, marked(*lines))
    assert len(features) == len(lines)
    for vectors, *views in (tables(features), tables(encoder.transform(marked("wholly [new] words")))):
        assert np.isfinite(vectors).all()
        for view in views:
            assert view.dtype == vectors.dtype == np.float32
            assert np.linalg.norm(view, axis=1).max() < 1.001


@pytest.mark.parametrize("recipe", [recipe.name for recipe in RECIPES])
def test_a_seed_repeats_the_features_and_progress_runs_to_the_end(recipe):
    matches, done = topic_matches(20) + marked(*AWKWARD), []
    first = embed(matches, recipe, seed=3, progress=lambda share, stage, **measures: done.append(share))
    assert np.array_equal(per_match(first), per_match(embed(matches, recipe, seed=3)))
    assert np.diff(done).min() > -1e-9
    assert done[-1] == 1


@every_recipe
def test_copies_are_embedded_once_and_keep_their_count(spec):
    _, features = fit(spec, marked("pulse [x] valve") * 300 + topic_matches(5))
    assert features.counts.tolist() == [300, 1, 1, 1, 1, 1]


@pytest.mark.parametrize("method", [*RECIPES, *WORD_TRAINERS, *REDUCTIONS])
def test_every_parameter_is_described(method):
    assert all(field.get("description") for field in method.form()["properties"].values())


@pytest.mark.parametrize(
    ("matches", "parameters", "message"),
    [
        ([], {}, "no matches"),
        ([Match("a", "a", "short", 2, 9)], {}, "Match 1: the span 2–9"),
        (marked("[x]"), {"recipe": "word2vec"}, "Choose from: default"),
        (marked("[x]"), {"recipe": "bow", "words": topic_vectors()}, "uses no word vectors"),
        (marked("[x]"), {"recipe": "bow", "language": "klingon"}, "no language 'klingon'"),
        (marked("[x]"), {"words": {"name": "cbow", "window": 0}}, "window: input should be greater"),
        (marked("[x]"), {"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_explained(matches, parameters, message):
    with pytest.raises(InputError, match=message):
        embed(matches, **parameters)


def test_features_that_would_not_fit_in_memory_are_refused():
    recipe = RECIPES.create("default", {"words": {"name": "skipgram", "dimensions": 1000}})
    recipe.check(10_000)
    with pytest.raises(InputError, match=r"GB for 1,000,000 matches.*fewer dimensions"):
        recipe.check(1_000_000)


@pytest.mark.parametrize("spec", ["autoencoder", {"name": "mean", "words": "nnlm"}])
def test_without_torch_a_neural_method_says_what_to_install(spec, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r'pip install "\.\[neural\]"'):
        RECIPES.parse(spec).check(10)


def test_a_stored_autoencoder_serves_without_a_slow_import(tmp_path):
    fit("autoencoder", topic_matches(10))[0].save(tmp_path)
    script = f"""
import pathlib, sys
from pattern_examiner import Match, embedding
assert not {{"sklearn", "simplemma"}} & set(sys.modules)
embedding.load_encoder(pathlib.Path({str(tmp_path)!r})).transform([Match("", "", "pulse x", 6, 7)])
assert not {{"torch", "gensim"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_model_from_a_newer_version_is_refused(tmp_path):
    fit("bow", topic_matches(2))[0].save(tmp_path)
    path = tmp_path / "encoder.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    with pytest.raises(InputError, match="Upgrade"):
        load_encoder(tmp_path)


def test_a_model_shows_no_note_text_in_its_repr():
    assert "pulse" not in repr(fit("default", topic_matches(2))[0]) + repr(topic_vectors())
