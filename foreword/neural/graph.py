"""The ONNX graph of one pass, in 8-bit integers.

A pass takes T tokens from any number of texts, with no padding between them. Each token is
quantised on its own and gathers its own keys and values, so its arithmetic is the same whatever
shares the pass and however much of its text was cached. That has to hold to the last bit, because
rounding to 8 bits turns the smallest difference into a visible one.

Inputs, with R = 2 × key/value heads (a token's rows of state: keys, then values):
    tokens [T], positions [T, 1]
    state.N [slots, R, head size]   the cached state of layer N
    slots [P]                       the slots that this pass reads
    key_rows, value_rows [T, R/2, L]  what each token attends to, among the (P + T) × R rows of
                                    those slots followed by the new tokens
    primer_keys.N [R/2, head size, Q], primer_values.N [R/2, Q, head size]
                                    the primer's state, which all the tokens read in place
    widths [2]                      Q and L
    mask [T, 1, 1, Q + L]           0, or -inf for padding and past the token's own position
    last [B]                        the tokens whose successor is wanted
Outputs: probabilities [B, vocabulary] and state [layers × T, R, head size].
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper, numpy_helper

from foreword.neural.rotation import Floats, Layer, RotatedModel
from foreword.neural.tokenizer import MAX_PRIMER_TOKENS, MAX_TOKENS

_CONTRIB = "com.microsoft"
# A normed, rotated activation is close to a standard Gaussian, so it needs no measured scale.
_NORMED_RANGE = 4.5


def build_graph(model: RotatedModel) -> ModelProto:
    return _Builder(model).build()


def quantise(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Integers and a scale for each column.

    AVX2 adds the products of rows 2i and 2i + 1 in 16 bits and saturates. Keeping each such pair's
    sum within ±128 rules that out, at less cost than giving up a whole bit.
    """
    pairs = np.add.reduceat(matrix, np.arange(0, len(matrix), 2))
    peak = np.maximum(np.abs(matrix).max(axis=0), np.abs(pairs).max(axis=0))
    scale = np.where(peak > 0, peak / 127, 1).astype(np.float32)
    return np.rint(matrix / scale).astype(np.int8), scale


class _Builder:
    def __init__(self, model: RotatedModel) -> None:
        self._model = model
        self._config = config = model.config
        self._proto = helper.make_model(
            helper.make_graph([], "pass", [], []),
            opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid(_CONTRIB, 1)],
            ir_version=10,
        )
        self._graph = self._proto.graph
        self._zero_point = self._constant(np.uint8(128))
        self._unit_gain = self._constant(np.ones(config.hidden, np.float32))
        self._block = self._constant(model.block)
        frequencies = config.rope_theta ** -(np.arange(0, config.head_size, 2) / config.head_size)
        angles = np.outer(np.arange(1 + MAX_PRIMER_TOKENS + MAX_TOKENS), frequencies)
        self._rope = [self._constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]

    def build(self) -> ModelProto:
        for name in ("tokens", "positions", "slots", "key_rows", "value_rows", "widths", "last"):
            self._input(name, TensorProto.INT64)
        self._input("mask", TensorProto.FLOAT)
        embeddings = self._constant(self._model.embeddings().astype(np.float16))
        stream = self._op("Cast", self._op("Gather", embeddings, "tokens"), to=TensorProto.FLOAT)
        states = []
        for index in range(self._config.layers):
            layer = self._model.layer(index)
            query, state = self._query_and_state(stream, layer)
            attended = self._attend(query, state, index)
            stream = self._op("Add", stream, self._project_unnormed(attended, layer.output))
            stream = self._op("Add", stream, self._feed_forward(stream, layer))
            states.append(state)
        logits = self._project(self._norm(self._op("Gather", stream, "last")), self._model.head())
        self._output("probabilities", "Softmax", [logits], axis=-1)
        self._output("state", "Concat", states, axis=0)
        return self._proto

    def _query_and_state(self, stream: str, layer: Layer) -> tuple[str, str]:
        config = self._config
        qkv = self._project(self._norm(stream), layer.qkv)
        if layer.qkv_bias.any():
            qkv = self._op("Add", qkv, self._constant(layer.qkv_bias))
        by_head = self._reshape(qkv, 0, -1, 1, config.head_size)
        turning, value = self._split_heads(by_head, config.heads + config.kv_heads)
        turned = self._op("RotaryEmbedding", turning, "positions", *self._rope, domain=_CONTRIB)
        query, key = self._split_heads(turned, config.heads)
        state = self._reshape(self._op("Concat", key, value, axis=1), 0, -1, config.head_size)
        return self._reshape(query, 0, config.kv_heads, -1, config.head_size), state

    def _attend(self, query: str, state: str, layer: int) -> str:
        cached, primer_keys, primer_values = (
            self._input(f"{name}.{layer}", TensorProto.FLOAT)
            for name in ("state", "primer_keys", "primer_values")
        )
        size = self._config.head_size
        visible = self._op("Concat", self._op("Gather", cached, "slots"), state, axis=0)
        rows = self._reshape(visible, -1, size)
        keys, values = (self._op("Gather", rows, name) for name in ("key_rows", "value_rows"))
        scaled = {"alpha": size**-0.5, "domain": _CONTRIB}
        scores = self._op(
            "Concat",
            self._op("FusedMatMul", query, primer_keys, **scaled),
            self._op("FusedMatMul", query, keys, transB=1, **scaled),
            axis=-1,
        )
        shares = self._op("Softmax", self._op("Add", scores, "mask"), axis=-1)
        of_primer, of_text = self._split(shares, "widths", axis=-1)
        parts = self._op("MatMul", of_primer, primer_values), self._op("MatMul", of_text, values)
        return self._reshape(self._op("Add", *parts), 0, -1)

    def _feed_forward(self, stream: str, layer: Layer) -> str:
        normed = self._norm(stream)
        silu = self._op("QuickGelu", self._project(normed, layer.gate), alpha=1.0, domain=_CONTRIB)
        gated = self._op("Mul", silu, self._project(normed, layer.up))
        blocks = self._reshape(gated, -1, len(self._model.block))
        rotated = self._reshape(self._op("MatMul", blocks, self._block), -1, len(layer.down))
        return self._project_unnormed(rotated, layer.down)

    def _norm(self, stream: str) -> str:
        """RMS norm, as bytes that span ±_NORMED_RANGE."""
        normed = self._op(
            "SimplifiedLayerNormalization", stream, self._unit_gain, epsilon=self._config.epsilon
        )
        return self._to_bytes(normed, _NORMED_RANGE)

    def _project_unnormed(self, activations: str, matrix: Floats) -> str:
        """Each token's row is scaled by its own peak."""
        peak = self._op("ReduceMax", self._op("Abs", activations), self._constant(np.array([1])))
        # An all-zero row divides to NaN, which becomes some byte, and is zero again after Mul.
        scaled = self._to_bytes(self._op("Div", activations, peak), 1)
        return self._op("Mul", self._project(scaled, matrix, 1), peak)

    def _to_bytes(self, activations: str, span: float) -> str:
        return self._op("QuantizeLinear", activations, self._step(span), self._zero_point)

    def _project(self, quantised: str, matrix: Floats, span: float = _NORMED_RANGE) -> str:
        integers, scales = quantise(matrix)
        weights, weight_steps = self._constant(integers), self._constant(scales)
        inputs = quantised, weights, self._step(span), weight_steps, self._zero_point
        return self._op("MatMulIntegerToFloat", *inputs, domain=_CONTRIB)

    def _step(self, span: float) -> str:
        return self._constant(np.float32(span / 127))

    def _reshape(self, tensor: str, *shape: int) -> str:
        return self._op("Reshape", tensor, self._constant(np.array(shape)))

    def _split(self, tensor: str, sizes: str, axis: int) -> list[str]:
        """Into two parts."""
        parts = [f"n{len(self._graph.node)}.{index}" for index in range(2)]
        self._graph.node.append(helper.make_node("Split", [tensor, sizes], parts, axis=axis))
        return parts

    def _split_heads(self, tensor: str, first: int) -> list[str]:
        return self._split(tensor, self._constant(np.array([first, self._config.kv_heads])), 1)

    def _op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"n{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def _constant(self, value: NDArray[Any] | np.generic) -> str:
        name = f"c{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def _input(self, name: str, kind: int) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def _output(self, name: str, kind: str, inputs: list[str], axis: int) -> None:
        self._graph.node.append(helper.make_node(kind, inputs, [name], axis=axis))
        self._graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
