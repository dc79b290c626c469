"""Rewrites a checkpoint so that it computes the same distribution without outlying activations.

A few channels of a Llama model are hundreds of times larger than the rest, so 8 bits on one scale
for a token would erase the rest. An orthogonal rotation spreads them over all channels, and its
inverse folds into the next matrix (the method known as QuaRot). It needs no calibration text.

Matrices here are [inputs, outputs], and each norm's gain is folded into the matrix after it.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foreword.neural.checkpoint import Config, Weights

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Layer:
    qkv: Floats
    qkv_bias: Floats
    output: Floats
    gate: Floats
    up: Floats
    down: Floats


class RotatedModel:
    def __init__(self, config: Config, weights: Weights) -> None:
        self.config = config
        self._weights = weights
        self._residual = _orthogonal(config.hidden)
        self._value = _orthogonal(config.head_size)
        # This one follows a non-linearity, so it runs in every pass. Small blocks keep it cheap.
        self.block = _orthogonal(math.gcd(config.intermediate, 64))

    def embeddings(self) -> Floats:
        return _product(self._token_table("model.embed_tokens"), self._residual)

    def head(self) -> Floats:
        table = self._token_table(
            "model.embed_tokens" if self.config.tied_embeddings else "lm_head"
        )
        table -= table.mean(
            axis=0
        )  # Softmax ignores what all tokens share, so spend no bits on it.
        return self._after_norm("model.norm", table.T)

    def layer(self, index: int) -> Layer:
        config, name = self.config, f"model.layers.{index}"
        queries, keys = config.heads * config.head_size, config.kv_heads * config.head_size

        def matrix(part: str, inputs: int, outputs: int) -> Floats:
            return self._weights.get(f"{name}.{part}_proj.weight", outputs, inputs).T

        def with_bias(part: str, outputs: int) -> Floats:
            key = f"{name}.{part}_proj.bias"
            bias = np.zeros(outputs, np.float32)
            if key in self._weights:
                bias = self._weights.get(key, outputs)
            return np.vstack([matrix(part, config.hidden, outputs), bias])

        def expanding(part: str) -> Floats:
            weight = matrix(part, config.hidden, config.intermediate)
            return self._after_norm(f"{name}.post_attention_layernorm", weight)

        def to_residual(part: str, inputs: int, rotation: Floats) -> Floats:
            weight = matrix(part, inputs, config.hidden)
            return _product(_in_blocks(weight.T, rotation).T, self._residual)

        qkv = np.hstack(
            [
                with_bias("self_attn.q", queries),
                with_bias("self_attn.k", keys),
                _in_blocks(with_bias("self_attn.v", keys), self._value),
            ]
        )
        return Layer(
            qkv=self._after_norm(f"{name}.input_layernorm", qkv[:-1]),
            qkv_bias=qkv[-1],
            output=to_residual("self_attn.o", queries, self._value),
            gate=expanding("mlp.gate"),
            up=expanding("mlp.up"),
            down=to_residual("mlp.down", config.intermediate, self.block),
        )

    def _token_table(self, name: str) -> Floats:
        return self._weights.get(f"{name}.weight", self.config.vocabulary, self.config.hidden)

    def _after_norm(self, norm: str, matrix: Floats) -> Floats:
        gain = self._weights.get(f"{norm}.weight", self.config.hidden)
        return _product(self._residual.T * gain, matrix)


def _orthogonal(size: int) -> Floats:
    # RandomState's stream is frozen, so every replica draws the same rotation.
    gaussian = np.random.RandomState(size).standard_normal((size, size))
    return np.linalg.qr(gaussian).Q.astype(np.float32)


def _in_blocks(matrix: Floats, rotation: Floats) -> Floats:
    """Rotates each run of `len(rotation)` columns."""
    return _product(matrix.reshape(-1, len(rotation)), rotation).reshape(matrix.shape)


def _product(left: Floats, right: Floats) -> Floats:
    product: Floats = left @ right  # The stubs of NumPy leave its type open.
    return product
