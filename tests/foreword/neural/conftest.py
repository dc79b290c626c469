import json
import runpy
from pathlib import Path

import numpy as np
import pytest

from foreword.neural import load_model

TEXT = "I want to see you. Thanks for the note, we will meet at the station! Are you half-way?"


@pytest.fixture(scope="session")
def reference_of():
    return runpy.run_path(str(Path(__file__).with_name("reference.py")))["Reference"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache"


def tiny_tokenizer():
    """Byte-level BPE that knows the words of TEXT, with and without a space before them."""
    visible = [*range(33, 127), *range(161, 173), *range(174, 256), *range(256, 324)]
    vocabulary = {token: index for index, token in enumerate(["<|endoftext|>", *map(chr, visible)])}
    merges = []
    words = [word.strip(".,!?") for word in TEXT.replace("-", " ").split()]
    for word in [f"Ġ{word}" for word in words] + words:
        for end in range(2, len(word) + 1):
            if word[:end] not in vocabulary:
                vocabulary[word[:end]] = len(vocabulary)
                merges.append([word[: end - 1], word[end - 1]])
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    return {
        "version": "1.0",
        "added_tokens": [{"id": 0, "content": "<|endoftext|>", "special": True, **flags}],
        "pre_tokenizer": byte_level | {"use_regex": True},
        "decoder": byte_level,
        "model": {"type": "BPE", "vocab": vocabulary, "merges": merges},
    }


@pytest.fixture
def checkpoint(tmp_path):
    """Writes a random two-layer Llama. Keywords replace fields of its configuration."""
    pytest.importorskip("onnxruntime", reason="needs the neural extra")
    from safetensors.numpy import save_file

    def write(seed=0, **changes):
        tokenizer = tiny_tokenizer()
        config = {
            "model_type": "llama",
            "num_hidden_layers": 2,
            "hidden_size": 64,
            "intermediate_size": 96,
            "num_attention_heads": 4,
            "num_key_value_heads": 2,
            "vocab_size": len(tokenizer["model"]["vocab"]),
            "rms_norm_eps": 1e-5,
            "rope_theta": 1000,
            "tie_word_embeddings": True,
            "bos_token_id": 0,
        } | changes
        keys = 16 * config["num_key_value_heads"]
        shapes = {"model.embed_tokens.weight": (config["vocab_size"], 64), "model.norm.weight": 64}
        if not config["tie_word_embeddings"]:
            shapes["lm_head.weight"] = (config["vocab_size"], 64)
        layer = {
            "input_layernorm.weight": 64,
            "post_attention_layernorm.weight": 64,
            "self_attn.o_proj.weight": (64, 64),
            "mlp.gate_proj.weight": (96, 64),
            "mlp.up_proj.weight": (96, 64),
            "mlp.down_proj.weight": (64, 96),
        }
        for part, outputs in {"q": 64, "k": keys, "v": keys}.items():
            layer[f"self_attn.{part}_proj.weight"] = (outputs, 64)
            if config["model_type"] == "qwen2":
                layer[f"self_attn.{part}_proj.bias"] = outputs
        shapes |= {f"model.layers.{n}.{name}": layer[name] for n in (0, 1) for name in layer}
        rng = np.random.default_rng(seed)
        weights = {
            name: rng.normal("norm" in name, 0.12, shape).astype(np.float32)
            for name, shape in shapes.items()
        }
        folder = tmp_path / "tiny llama"
        folder.mkdir(exist_ok=True)
        save_file(weights, folder / "model.safetensors")
        (folder / "config.json").write_text(json.dumps(config))
        (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
        return folder

    return write


@pytest.fixture
def model(checkpoint):
    return load_model(str(checkpoint()))


@pytest.fixture
def primer(model):
    return model.read_primer("Are you at the station?\nI will meet you half-way.\n")
