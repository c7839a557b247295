"""A real judge that runs anywhere: SmolLM2-135M-Instruct on llama.cpp's server, on loopback.

Its makers publish it as safetensors, so it is written as GGUF here. That format is described in ggml's docs/gguf.md.
"""

import json
import socket
import struct
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2
import numpy as np
from numpy.typing import NDArray

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

_TENSORS = {
    "model.embed_tokens": "token_embd",
    "model.norm": "output_norm",
    "model.layers": "blk",
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.o_proj": "attn_output",
    **{f"self_attn.{one}_proj": f"attn_{one}" for one in "qkv"},
    **{f"mlp.{one}_proj": f"ffn_{one}" for one in ("gate", "up", "down")},
}
_ALIGNMENT = 32


@contextmanager
def small_judge(server: str, folder: Path) -> Iterator[str]:
    """Gives the URL of its API. `server` is the path of llama-server. It uses one core."""
    from huggingface_hub import snapshot_download

    source = Path(
        snapshot_download(MODEL, allow_patterns=["config.json", "tokenizer*.json", "model.safetensors"])
    )
    _write_gguf(source, model := folder / "model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = (
        f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 --ctx-size 2048 --cache-ram 0 --offline"
    )
    with (folder / "llama.log").open("wb") as log:
        process = subprocess.Popen([server, "--model", model, *options.split()], stdout=log, stderr=log)
    try:
        while not _is_ready(f"http://127.0.0.1:{port}/health"):
            if process.poll() is not None:
                raise RuntimeError((folder / "llama.log").read_text())
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()
        model.unlink()


def _is_ready(url: str) -> bool:
    with suppress(httpx2.TransportError):
        return httpx2.get(url, trust_env=False).is_success
    return False


def _write_gguf(source: Path, path: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    fields, tensors = _fields(source, config), dict(_tensors(source / "model.safetensors", config))
    head, offset = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(fields)), 0
    head += b"".join(_text(name) + _typed(value) for name, value in fields.items())
    for name, tensor in tensors.items():
        head += _text(name) + struct.pack(f"<I{tensor.ndim}QIQ", tensor.ndim, *tensor.shape[::-1], 0, offset)
        offset += tensor.nbytes  # always a multiple of the alignment
    with path.open("wb") as file:
        file.write(head + bytes(-len(head) % _ALIGNMENT))
        for tensor in tensors.values():
            file.write(tensor.tobytes())


def _fields(source: Path, config: dict[str, Any]) -> dict[str, object]:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    vocabulary, special = tokenizer["model"]["vocab"], {one["id"] for one in tokenizer["added_tokens"]}
    return {
        "general.architecture": "llama",
        "llama.block_count": config["num_hidden_layers"],
        "llama.context_length": config["max_position_embeddings"],
        "llama.embedding_length": config["hidden_size"],
        "llama.feed_forward_length": config["intermediate_size"],
        "llama.attention.head_count": config["num_attention_heads"],
        "llama.attention.head_count_kv": config["num_key_value_heads"],
        "llama.attention.layer_norm_rms_epsilon": config["rms_norm_eps"],
        "llama.rope.freq_base": float(config["rope_theta"]),
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "smollm",
        "tokenizer.ggml.tokens": sorted(vocabulary, key=vocabulary.get),
        "tokenizer.ggml.token_type": [3 if number in special else 1 for number in range(len(vocabulary))],
        "tokenizer.ggml.merges": [
            one if isinstance(one, str) else " ".join(one) for one in tokenizer["model"]["merges"]
        ],
        "tokenizer.ggml.bos_token_id": config["bos_token_id"],
        "tokenizer.ggml.eos_token_id": config["eos_token_id"],
        "tokenizer.chat_template": json.loads((source / "tokenizer_config.json").read_bytes())[
            "chat_template"
        ],
    }


def _tensors(path: Path, config: dict[str, Any]) -> Iterator[tuple[str, NDArray[np.float32]]]:
    data = path.read_bytes()
    [size] = struct.unpack_from("<Q", data)
    listed, head = json.loads(data[8 : 8 + size]), config["hidden_size"] // config["num_attention_heads"]
    listed.pop("__metadata__", None)
    for name, about in listed.items():
        start, end = about["data_offsets"]
        upper_halves = np.frombuffer(data, "<u2", (end - start) // 2, 8 + size + start)  # bfloat16
        tensor = (upper_halves.astype("<u4") << 16).view(np.float32).reshape(about["shape"])
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates neighbours, and transformers halves
            tensor = tensor.reshape(-1, 2, head // 2, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        for theirs, ours in _TENSORS.items():
            name = name.replace(theirs, ours)
        yield name, tensor


def _typed(value: object) -> bytes:
    match value:
        case str():
            return struct.pack("<I", 8) + _text(value)
        case float():
            return struct.pack("<If", 6, value)
        case [str(), *_]:
            return struct.pack("<IIQ", 9, 8, len(value)) + b"".join(map(_text, value))
        case [*numbers]:
            return struct.pack(f"<IIQ{len(numbers)}i", 9, 5, len(numbers), *numbers)
    return struct.pack("<II", 4, value)


def _text(text: str) -> bytes:
    return struct.pack("<Q", len(text.encode())) + text.encode()
