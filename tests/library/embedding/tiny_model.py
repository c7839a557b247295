"""A transformer with random weights, small enough to build in a test."""

import string

import pytest

from tests.library.embedding.examples import TOPICS


def save_tiny_model(folder, seed=0):
    torch, transformers = (pytest.importorskip(name) for name in ("torch", "transformers"))
    letters = [start + letter for letter in string.ascii_lowercase for start in ("", "##")]
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *TOPICS["heart"], *TOPICS["bone"]]
    transformers.BertTokenizer({word: number for number, word in enumerate(words)}).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(words),
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=3,
        num_attention_heads=2,
        max_position_embeddings=100,
        initializer_range=0.2,
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        transformers.BertModel(config).save_pretrained(folder)
    return folder
