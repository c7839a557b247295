"""What a pretrained transformer makes of each match in its context. Importing this needs the `neural` extra."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from safetensors import SafetensorError

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.features import Dense
from pattern_examiner.core.progress import Progress
from pattern_examiner.embedding.axes import row_blocks
from pattern_examiner.embedding.neural import best_device
from pattern_examiner.embedding.surroundings import Surroundings

STAGE = "Running the transformer"
_LEFT, _MATCH, _RIGHT = 22, 32, 14
"""The most word pieces that are read before, in and after a match."""
_WINDOW = 2 * (_LEFT + _MATCH + _RIGHT + 4)
"""Within it, every piece that is read sees every other."""
_BATCH = 32
_SORTED_AT_ONCE = 4096
_NO_CODE: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}

Piece = tuple[int, bool]
"""A word piece's number, and whether it lies in the match."""


class Transformer:
    """The lowest layers of a model, in 32-bit numbers, so that the batch does not change a vector."""

    def __init__(self, folder: Path, layers: int | None) -> None:
        """`layers` is two thirds of the model's, unless given."""
        # It would list every weight of the layers left out.
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(folder, **_NO_CODE)
            self.layers = _choose_layers(config, layers)
            _cut(config, self.layers)
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_NO_CODE)
            model, report = transformers.AutoModel.from_pretrained(
                folder,
                config=config,
                dtype=torch.float32,
                use_safetensors=True,
                output_loading_info=True,
                **_NO_CODE,
            )
        except InputError:
            raise
        except (OSError, ValueError, RuntimeError, AssertionError, SafetensorError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise InputError(f"{folder}: this model cannot be loaded. {reason}") from None
        # Either would be made up by the library, with no more than a warning.
        no_weights = any(not name.startswith("pooler.") for name in report["missing_keys"])
        if no_weights or len(self._tokenizer) <= len(self._tokenizer.all_special_ids):
            raise InputError(
                f"{folder}: this model lacks {'some weights' if no_weights else 'its tokenizer'}. "
                "Copy all of its files."
            )
        self._model = model.to(best_device()).eval()

    def read(self, contexts: Surroundings, progress: Progress) -> Dense:
        """The mean vector of the match's word pieces, and that of all the pieces. Shape (u, 2, d)."""
        means = np.empty((len(contexts), 2, self._model.config.hidden_size), dtype=np.float32)
        done = 0
        for some in row_blocks(len(contexts), _SORTED_AT_ONCE):
            rows = np.arange(len(contexts))[some]
            pieces = list(self._pieces(contexts.take(rows)))
            by_length = np.argsort([len(one) for one in pieces], kind="stable")  # for less padding
            for batch in row_blocks(len(rows), _BATCH):
                progress(done / len(contexts), STAGE)
                means[rows[by_length[batch]]] = self._means([pieces[row] for row in by_length[batch]])
                done += len(by_length[batch])
        return means

    def _pieces(self, contexts: Surroundings) -> Iterator[list[Piece]]:
        # A lone surrogate is no text to the tokenizer.
        parts = [[part.encode(errors="replace").decode() for part in one] for one in contexts.texts()]
        encoded = self._tokenizer(["".join(one) for one in parts], split_special_tokens=True)
        for (left, matched, _), one in zip(parts, encoded.encodings, strict=True):
            start, end = len(left), len(left) + len(matched)
            spans = {at: span for at, span in enumerate(one.offsets) if not one.special_tokens_mask[at]}
            before = [at for at, (_, last) in spans.items() if last <= start]
            inside = [at for at, (first, last) in spans.items() if last > start and first < end]
            after = [at for at, (first, last) in spans.items() if last > start and first >= end]
            dropped = {*before[:-_LEFT], *inside[_MATCH // 2 : -_MATCH // 2], *after[_RIGHT:]}
            yield [(number, at in inside) for at, number in enumerate(one.ids) if at not in dropped]

    def _means(self, batch: list[list[Piece]]) -> Dense:
        numbers = np.full((len(batch), max(1, *map(len, batch))), self._tokenizer.pad_token_id or 0)
        in_match, present = masks = np.zeros((2, *numbers.shape), dtype=np.float32)
        for row, pieces in enumerate(batch):
            numbers[row, : len(pieces)], in_match[row, : len(pieces)] = np.reshape(pieces, (-1, 2)).T
            present[row, : len(pieces)] = 1
        ids, mask = (torch.as_tensor(table, device=self._model.device).long() for table in (numbers, present))
        with torch.inference_mode():
            vectors = self._model(input_ids=ids, attention_mask=mask).last_hidden_state.cpu().numpy()
        return (masks / np.maximum(masks.sum(axis=2, keepdims=True), 1)).swapaxes(0, 1) @ vectors


def _cut(config: Any, layers: int) -> None:
    """Some models list a setting for each layer, and check the list's length."""
    for name, value in list(vars(config).items()):
        if isinstance(value, list) and len(value) == config.num_hidden_layers:
            setattr(config, name, value[:layers])
    config.num_hidden_layers = layers
    if config.model_type == "longformer":  # which pads every passage to its window
        config.attention_window = np.minimum(config.attention_window, _WINDOW).tolist()


def _choose_layers(config: Any, layers: int | None) -> int:
    if config.is_encoder_decoder or not hasattr(config, "vocab_size"):
        raise InputError(
            f"A model of the type {config.model_type!r} is not a plain encoder of text. Choose one like BERT."
        )
    most = config.num_hidden_layers
    if layers and layers > most:
        raise InputError(f"layers must be at most {most}, which is all that this model has; got {layers}.")
    return layers or round(most * 2 / 3)
