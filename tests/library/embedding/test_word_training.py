import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.metrics.pairwise import cosine_similarity

from pattern_examiner import InputError, Match, embed
from pattern_examiner.embedding import (
    RECIPES,
    WORD_TRAINERS,
    WordTraining,
    WordVectors,
    sentences,
    training_texts,
)
from pattern_examiner.embedding.trainers.nnlm import n_grams
from tests.library.embedding.examples import TOPICS, marked, topic_matches, word_vectors

every_trainer = pytest.mark.parametrize("trainer", [trainer.name for trainer in WORD_TRAINERS])


def train(trainer, texts, seed=0, **parameters):
    return WordTraining(trainer={"name": trainer, "dimensions": 10, **parameters}).train(texts, seed)


def topic_texts(count):
    return [match.text.replace(" x ", " ") for match in topic_matches(count)]


def topics_are_apart(words):
    similarity = cosine_similarity(words.vectors[words.find([*TOPICS["heart"], *TOPICS["bone"]])])
    return min(similarity[:6, :6].min(), similarity[6:, 6:].min()) > similarity[:6, 6:].max()


@every_trainer
def test_words_of_one_topic_get_similar_vectors(trainer):
    assert topics_are_apart(train(trainer, topic_texts(1000), epochs=5 if trainer == "nnlm" else None))


def test_the_end_of_a_long_note_is_learnt_too():
    filler = [f"w{n}" for n in range(12_000)]
    texts = topic_texts(1000)
    assert topics_are_apart(train("skipgram", [" ".join(filler + texts[::2] + texts[1::2])], epochs=5))


@every_trainer
def test_a_seed_repeats_the_vectors(trainer):
    first, same, other = (train(trainer, topic_texts(50), seed, epochs=2).vectors for seed in (1, 1, 2))
    assert np.array_equal(first, same)
    assert not np.array_equal(first, other)


@every_trainer
def test_the_vocabulary_is_in_order_of_frequency(trainer):
    texts = ["rare Often", "twice often twice OFTEN"]
    assert train(trainer, texts).words == ["often", "twice", "rare"]
    assert train(trainer, texts, min_count=2).words == ["often", "twice"]
    assert train(trainer, texts, max_words=1).vectors.shape == (1, 10)


def test_a_model_of_no_words_is_refused():
    with pytest.raises(InputError, match="hold no words"):
        train("skipgram", ["", " "])
    with pytest.raises(InputError, match="min_count is 3, and the commonest word has a count of 2"):
        train("skipgram", ["rare often often"], min_count=3)
    empty = WordVectors(words=[], vectors=np.zeros((0, 10), np.float32))
    with pytest.raises(InputError, match="hold no words"):
        embed([Match("m", "n", "a b c", 2, 3)], words=empty)


def test_a_stream_that_fails_midway_raises_and_does_not_hang(monkeypatch):
    monkeypatch.setattr(sentences, "_MOST_KEPT", 1)

    class Stream:
        passes = 0

        def __iter__(self):
            self.passes += 1
            yield "pulse valve"
            if self.passes == 3:
                raise OSError("the disk is gone")

    with pytest.raises(OSError, match="the disk is gone"):
        train("skipgram", Stream())


def test_a_corpus_that_is_too_large_to_keep_gives_the_same_vectors(monkeypatch):
    texts = [f"pulse {number} and valve {number % 7}" for number in range(40)]
    kept = train("skipgram", texts, epochs=2)
    monkeypatch.setattr(sentences, "_MOST_KEPT", 30)
    assert np.array_equal(train("skipgram", texts, epochs=2).vectors, kept.vectors)


def test_texts_that_can_be_read_only_once_are_refused():
    with pytest.raises(InputError, match="several times"):
        train("skipgram", iter(["pulse valve"]))


def test_stored_vectors_remember_their_language(tmp_path):
    words = WordTraining(language="auto").train(["Koerad jooksid majadesse"])
    words.save(tmp_path)
    stored = WordVectors.load(tmp_path)
    assert stored.words == ["koer", "jooksma", "maja"]
    assert stored.normalise("Koertele") == "koer"
    assert np.array_equal(stored.vectors, words.vectors)


def test_vectors_from_a_file_are_found_in_any_letter_case():
    words = word_vectors(Tartu=[1, 0], ALL=[0, 1], all=[1, 1])
    assert [words.normalise(word) for word in ("TARTU", "ALL", "All", "New")] == [
        "Tartu",
        "ALL",
        "all",
        "new",
    ]


def test_recipes_share_a_training_unless_the_vectors_would_differ():
    def training(name, **parameters):
        return RECIPES.create(name, parameters).word_training()

    assert training("default") == training("mean", lemmas=False) == WordTraining()
    assert training("thesis", window=2) == training("autoencoder") != training("thesis", words="cbow")
    cbow = training("thesis", words={"name": "cbow", "epochs": 2})
    assert WordTraining.model_validate_json(cbow.model_dump_json()) == cbow


def test_training_texts_are_distinct():
    assert training_texts(marked("[b] a", "[a]", "b [a]")) == ["b a", "a"]


def test_n_grams_do_not_cross_sentences():
    found = n_grams([["a", "b"], ["unknown", "b", "a"]], {"a": 0, "b": 1}, history=2)
    assert found.tolist() == [[2, 2, 0], [2, 0, 1], [2, 2, 1], [2, 1, 0]]


def test_the_language_models_loss_is_its_formula():
    torch = pytest.importorskip("torch", reason='needs pip install ".[neural]"')
    from pattern_examiner.embedding.trainers.language_model import LanguageModel

    torch.manual_seed(0)
    model = LanguageModel(words=5, dimensions=3, history=2, hidden_size=16)
    w = {name: value.numpy() for name, value in model.state_dict().items()}
    hidden = np.tanh(w["hidden.weight"] @ w["projection.weight"][[4, 1]].ravel() + w["hidden.bias"])
    expected = -log_softmax(w["output.head.weight"] @ hidden + w["output.head.bias"])[3]
    assert model(torch.tensor([[4, 1]]), torch.tensor([3])).item() == pytest.approx(expected, rel=1e-5)
