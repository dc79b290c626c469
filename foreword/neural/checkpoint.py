"""Reading a Llama-family checkpoint in Hugging Face's layout: JSON and safetensors, never code."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import ml_dtypes  # noqa: F401  (Importing it teaches NumPy bfloat16.)
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from foreword.errors import ForewordError

CONFIG = "config.json"
TOKENIZER = "tokenizer.json"
WEIGHTS = "model*.safetensors"
MODEL_TYPES = ("llama", "mistral", "qwen2")
# An ONNX file holds 2 GiB, and a CPU could not run a larger model between keystrokes.
MAX_CONVERTED_BYTES = 2_000_000_000


@dataclass(frozen=True)
class Config:
    layers: int
    hidden: int
    intermediate: int
    heads: int
    kv_heads: int
    head_size: int
    vocabulary: int
    epsilon: float
    rope_theta: float
    tied_embeddings: bool
    start_token: int

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            fields = json.loads(path.read_bytes())
            _check_supported(fields)
            hidden, heads = int(fields["hidden_size"]), int(fields["num_attention_heads"])
            start = fields.get("bos_token_id")
            config = cls(
                layers=int(fields["num_hidden_layers"]),
                hidden=hidden,
                intermediate=int(fields["intermediate_size"]),
                heads=heads,
                kv_heads=int(fields.get("num_key_value_heads") or heads),
                head_size=int(fields.get("head_dim") or hidden // heads),
                vocabulary=int(fields["vocab_size"]),
                epsilon=float(fields.get("rms_norm_eps", 1e-6)),
                rope_theta=float(_rope(fields).get("rope_theta", fields.get("rope_theta", 1e4))),
                tied_embeddings=bool(fields.get("tie_word_embeddings")),
                start_token=int(fields["eos_token_id"] if start is None else start),
            )
        except KeyError as error:
            raise ForewordError(f"{CONFIG} lacks {error}") from error
        except (ValueError, TypeError, AttributeError, ZeroDivisionError) as error:
            raise ForewordError(f"{CONFIG} is malformed: {error}") from error
        sizes = config.layers, config.hidden, config.intermediate, config.kv_heads, config.head_size
        if min(sizes) < 1 or config.heads % config.kv_heads:
            raise ForewordError(f"{CONFIG} is malformed: its sizes are impossible")
        if config.converted_bytes > MAX_CONVERTED_BYTES:
            size, most = config.converted_bytes / 1e9, MAX_CONVERTED_BYTES / 1e9
            raise ForewordError(f"its parameters would take {size:,.1f} GB; the limit is {most:g}")
        return config

    @property
    def converted_bytes(self) -> int:
        """A byte a weight. Even if tied, the embeddings are kept as well, at two bytes each."""
        layer = 2 * (self.heads + self.kv_heads) * self.head_size + 3 * self.intermediate
        return self.hidden * (self.layers * layer + 3 * self.vocabulary)


def _rope(fields: dict[str, Any]) -> dict[str, Any]:
    return fields.get("rope_parameters") or fields.get("rope_scaling") or {}


def _check_supported(fields: dict[str, Any]) -> None:
    rope = _rope(fields)
    for setting, value, supported in [
        ("model_type", fields.get("model_type"), MODEL_TYPES),
        ("hidden_act", fields.get("hidden_act", "silu"), ("silu",)),
        ("rope_type", rope.get("rope_type", rope.get("type", "default")), ("default",)),
    ]:
        if value not in supported:
            raise ForewordError(f"its {setting} is {value!r}, not {' or '.join(supported)}")
    for setting in ("attention_bias", "mlp_bias", "quantization_config"):
        if fields.get(setting):
            raise ForewordError(f"it sets {setting}, which is not supported")


class Weights:
    """A checkpoint's tensors by name, each checked and given as float32."""

    def __init__(self, folder: Path) -> None:
        self._tensors: dict[str, NDArray[Any]] = {}
        for path in folder.glob(WEIGHTS):
            try:
                self._tensors |= load_file(path)
            except SafetensorError as error:
                raise ForewordError(f"{path.name} is damaged: {error}") from error
        if not self._tensors:
            raise ForewordError(f"it has no {WEIGHTS}, and pickled weights are never read")

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    def get(self, name: str, *shape: int) -> NDArray[np.float32]:
        if name not in self._tensors:
            raise ForewordError(f"its weights lack {name}")
        tensor = self._tensors[name].astype(np.float32)
        if tensor.shape != shape:
            raise ForewordError(f"{name} has shape {tensor.shape}, but {CONFIG} implies {shape}")
        if not np.isfinite(tensor).all():
            raise ForewordError(f"{name} holds values that are not finite")
        return tensor
