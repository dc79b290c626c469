"""The start token's pass, done once in float32.

The first token is the model's attention sink. Its activations are thousands of times larger than
any other's, too large for 8 bits even when rotated, and every later token attends to it.
"""

import math

import numpy as np

from foreword.neural.rotation import Floats, RotatedModel


def read_start_token(model: RotatedModel) -> Floats:
    """Its state: [layers, 1, rows, head size]."""
    config = model.config

    def norm(stream: Floats) -> Floats:
        return stream / math.sqrt(np.mean(stream**2) + config.epsilon)

    stream = model.embeddings()[config.start_token]
    states = []
    for index in range(config.layers):
        layer = model.layer(index)
        qkv = (norm(stream) @ layer.qkv + layer.qkv_bias).reshape(-1, config.head_size)
        states.append(qkv[None, config.heads :])
        # Position 0 is not turned, and attends to itself alone.
        attended = qkv[-config.kv_heads :].repeat(config.heads // config.kv_heads, axis=0)
        stream = stream + attended.ravel() @ layer.output
        gate, up = norm(stream) @ layer.gate, norm(stream) @ layer.up
        gated = gate * (1 + np.tanh(gate / 2)) / 2 * up  # SiLU, in a form that cannot overflow.
        stream = stream + (gated.reshape(-1, len(model.block)) @ model.block).ravel() @ layer.down
    return np.stack(states)
