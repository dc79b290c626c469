"""Llama's forward pass in plain float32 NumPy, sharing no code with the product."""

import json

import numpy as np


class Reference:
    def __init__(self, folder):
        import ml_dtypes  # noqa: F401
        from safetensors.numpy import load_file

        self.config = json.loads((folder / "config.json").read_text())
        tensors = load_file(folder / "model.safetensors")
        self.weights = {name: tensor.astype(np.float32) for name, tensor in tensors.items()}

    def probabilities(self, tokens):
        """The distribution of the next token after each of `tokens`."""
        embeddings = self.weights["model.embed_tokens.weight"]
        x = embeddings[tokens]
        for index in range(self.config["num_hidden_layers"]):
            layer = f"model.layers.{index}"
            x = x + self.attention(self.norm(x, f"{layer}.input_layernorm"), f"{layer}.self_attn")
            normed = self.norm(x, f"{layer}.post_attention_layernorm")
            gate, up = (self.linear(normed, f"{layer}.mlp.{part}_proj") for part in ("gate", "up"))
            x = x + self.linear(gate * (1 + np.tanh(gate / 2)) / 2 * up, f"{layer}.mlp.down_proj")
        return softmax(
            self.norm(x, "model.norm") @ self.weights.get("lm_head.weight", embeddings).T
        )

    def attention(self, x, name):
        heads = self.config["num_attention_heads"]
        size = self.config["hidden_size"] // heads

        def project(part):
            y = self.linear(x, f"{name}.{part}_proj").reshape(len(x), -1, size).swapaxes(0, 1)
            return y.repeat(heads // len(y), axis=0)

        def turn(y):
            speeds = self.config["rope_theta"] ** (-np.arange(0, size, 2) / size)
            angles = np.tile(np.outer(np.arange(len(x)), speeds), 2).astype(np.float32)
            low, high = np.split(y, 2, axis=-1)
            return y * np.cos(angles) + np.concatenate([-high, low], axis=-1) * np.sin(angles)

        scores = turn(project("q")) @ turn(project("k")).swapaxes(1, 2) / size**0.5
        shares = softmax(np.where(np.tri(len(x), dtype=bool), scores, -np.inf))
        mixed = (shares @ project("v")).swapaxes(0, 1).reshape(len(x), -1)
        return self.linear(mixed, f"{name}.o_proj")

    def linear(self, x, name):
        return x @ self.weights[f"{name}.weight"].T + self.weights.get(f"{name}.bias", 0)

    def norm(self, x, name):
        power = (x * x).mean(axis=-1, keepdims=True) + self.config["rms_norm_eps"]
        return x / np.sqrt(power) * self.weights[f"{name}.weight"]


def softmax(x):
    exponentials = np.exp(x - x.max(axis=-1, keepdims=True))
    return exponentials / exponentials.sum(axis=-1, keepdims=True)
