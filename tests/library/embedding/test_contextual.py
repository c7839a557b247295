import json
import shutil
import sys

import numpy as np
import pytest

from pattern_examiner import InputError
from pattern_examiner.core.progress import silent
from pattern_examiner.embedding import RECIPES, embed, load_encoder
from pattern_examiner.embedding.pretrained import folder_at_hand
from pattern_examiner.embedding.recipes.contextual import SUGGESTED_MODEL
from pattern_examiner.embedding.surroundings import read_surroundings
from tests.library.embedding.examples import dense, marked, topic_matches, topic_vectors
from tests.library.embedding.tiny_model import save_tiny_model


@pytest.fixture
def folder(tmp_path):
    return save_tiny_model(tmp_path / "model")


def fit(**parameters):
    return RECIPES.create("contextual", parameters).fit(topic_matches(10), topic_vectors())


def read(folder, *lines):
    from pattern_examiner.embedding.transformer import Transformer

    return Transformer(folder, None).read(read_surroundings(marked(*lines))[0], silent)


def test_the_vectors_are_the_models_own_for_the_pieces_of_the_match(folder):
    from transformers import AutoModel, AutoTokenizer

    pieces = AutoTokenizer.from_pretrained(folder)("pulse abc valve", return_tensors="pt")
    [second_layer] = AutoModel.from_pretrained(folder)(**pieces, output_hidden_states=True).hidden_states[2]
    start, pulse, a, b, c, valve, end = second_layer.detach().numpy()

    _, word, inside_a_word, _ = read(
        folder, "cast " * 9 + "[x]", "pulse [abc] valve", "pulse a[b]c valve", "[x]"
    )

    np.testing.assert_allclose(word[0], (a + b + c) / 3, atol=1e-5)
    np.testing.assert_allclose(word[1], (start + pulse + a + b + c + valve + end) / 7, atol=1e-5)
    np.testing.assert_allclose(inside_a_word[0], b, atol=1e-5)


def test_a_passage_too_long_for_the_model_is_cut_around_the_match(folder):
    long = "z" * 90
    one, other_start, other_match = read(
        folder, f"a{long} [{long}] {long}", f"b{long} [{long}] {long}", f"a{long} [{long}y] {long}"
    )
    np.testing.assert_allclose(one, other_start, atol=1e-5)
    assert np.abs(one[0] - other_match[0]).max() > 1e-3


def test_the_default_views_are_kept():
    plain, (_, features) = embed(topic_matches(10), words=topic_vectors()), fit()
    assert set(features.views) - set(plain.views) == {"match_in_context", "passage", "usual_in_context"}
    for name, view in plain.views.items():
        np.testing.assert_array_equal(dense(view), dense(features.views[name]))


def test_what_is_usual_for_a_text_is_learnt_once_and_serves_later_matches():
    matches = marked("pulse [abc] valve", "cast [ABC] bone", "pulse [x] bone", "valve cast [y]")
    encoder, features = RECIPES.create("contextual").fit(matches, topic_vectors())
    own, usual = (features.views[name] for name in ("match_in_context", "usual_in_context"))
    expected = np.array([own[0] + own[1], own[0] + own[1], own[2], own[3]])

    [later] = encoder.transform(marked("bone bone [abc]")).views["usual_in_context"]

    np.testing.assert_allclose(usual, 0.8 * expected / np.linalg.norm(expected, axis=1)[:, None], atol=1e-5)
    np.testing.assert_allclose(later, usual[0], atol=1e-5)


def test_the_description_names_the_download():
    assert f"downloads {SUGGESTED_MODEL}" in type(RECIPES.create("contextual")).summary()


def test_a_stored_encoder_keeps_to_its_commit_of_the_model(hub_cache, tmp_path, monkeypatch):
    encoder, features = fit()
    encoder.save(tmp_path)
    [home] = shutil.copytree(hub_cache, tmp_path / "hub").glob("models--*")
    save_tiny_model(home / "snapshots" / ("b" * 40), seed=1)
    (home / "refs" / "main").write_text("b" * 40)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(home.parent))

    later = load_encoder(tmp_path).transform(topic_matches(10))

    np.testing.assert_allclose(later.vectors, features.vectors, atol=1e-4)
    assert not np.allclose(fit()[1].vectors, features.vectors, atol=1e-2)


def test_a_stored_encoder_finds_its_folder_from_anywhere_and_notices_a_change(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fit(model="model")[0].save(tmp_path)
    monkeypatch.chdir(folder)
    assert len(load_encoder(tmp_path).transform(marked("[x]"))) == 1
    save_tiny_model(folder, seed=1)
    with pytest.raises(InputError, match="have changed"):
        load_encoder(tmp_path).transform(marked("[x]"))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"model": "/no/such/folder"}, "no folder '/no/such/folder'"),
        ({"model": "nobody/nothing"}, "could not be fetched"),
        ({"layers": 4}, "at most 3"),
    ],
)
def test_a_wrong_choice_is_explained(parameters, message):
    with pytest.raises(InputError, match=message):
        fit(**parameters)


def configure(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.safetensors").rename(folder / "pytorch_model.bin"), "pickles"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "cannot be loaded"),
        (lambda folder: (folder / "config.json").unlink(), "cannot be loaded"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "lacks its tokenizer"),
        (lambda folder: configure(folder, num_hidden_layers=9), "lacks some weights"),
        (lambda folder: configure(folder, is_encoder_decoder=True), "not a plain encoder"),
    ],
)
def test_an_unfit_model_is_refused(folder, damage, message):
    damage(folder)
    with pytest.raises(InputError, match=message):
        fit(model=str(folder))


def test_a_models_own_code_is_never_run(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    configure(folder, model_type="own", auto_map={"AutoConfig": "own.Config", "AutoModel": "own.Model"})
    with pytest.raises(InputError, match="custom code"):
        fit(model=str(folder))
    assert not (folder / "ran").exists()


def test_without_transformers_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match=r'needs transformers.*pip install "\.\[neural\]"'):
        RECIPES.create("contextual").check(10)


def test_a_longformer_is_cut_to_its_layers_and_gives_its_own_vectors(folder):
    import torch
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
    config = AutoConfig.for_model(
        "longformer",
        vocab_size=100,
        pad_token_id=0,
        max_position_embeddings=600,
        attention_window=[512] * 3,
        **sizes,
    )
    (model := AutoModel.from_config(config).eval()).save_pretrained(folder)
    [(of_match, of_all)] = read(folder, "pulse " * 20 + "[abc]" + " valve" * 14)

    inner = AutoTokenizer.from_pretrained(folder)("pulse " * 20 + "abc" + " valve" * 14, return_tensors="pt")
    with torch.inference_mode():
        [vectors] = model(inner["input_ids"], output_hidden_states=True).hidden_states[2].numpy()
    np.testing.assert_allclose(of_match, vectors[21:24].mean(axis=0), atol=1e-5)
    np.testing.assert_allclose(of_all, vectors.mean(axis=0), atol=1e-5)


def test_a_model_is_at_hand_only_if_nothing_must_be_fetched(folder, hub_cache, tmp_path):
    assert folder_at_hand(str(folder)) == folder
    assert [folder_at_hand(one) for one in (str(tmp_path), "nobody/nothing", "/no/folder")] == [None] * 3
