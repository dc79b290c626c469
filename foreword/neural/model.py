"""A converted model, run by ONNX Runtime."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from foreword.errors import DamagedModelError, ForewordError
from foreword.neural.checkpoint import CONFIG, TOKENIZER, Config
from foreword.neural.state_cache import StateCache
from foreword.neural.tokenizer import MAX_TOKENS, Tokenizer

GRAPH = "model.onnx"
START = "start.safetensors"
# Attention spans whole vector registers, so that padding never changes the order of a sum.
_LANES = 16


@dataclass(frozen=True)
class _Span:
    """One text's part in a pass: `tokens` ends with the new ones, and `cached` covers the rest."""

    tokens: Sequence[int]
    cached: list[int]

    @property
    def new(self) -> range:
        return range(len(self.cached), len(self.tokens))


class NeuralModel:
    """Only one thread at a time may call `advance` or `probabilities`."""

    def __init__(self, folder: Path, *, threads: int, state_bytes: int) -> None:
        try:
            self._config = config = Config.read(folder / CONFIG)
            self._tokenizer = Tokenizer(folder / TOKENIZER, config.start_token)
            self._session = _open_session(folder / GRAPH, threads)
            start = load_file(folder / START)
        except (ForewordError, OSError, SafetensorError) as error:
            raise DamagedModelError(
                f"The converted model in {folder} is damaged: delete that folder and start again."
            ) from error
        self._rows = 2 * config.kv_heads
        slots = state_bytes // (config.layers * self._rows * config.head_size * 4)
        self._cache = StateCache(
            max(slots, 2 * MAX_TOKENS), config.layers, self._rows, config.head_size
        )
        # Every window begins with this token, so it is never the least recently used.
        self._cache.store([config.start_token], start["state"])
        self._after_start = start["probabilities"]
        self._states = {f"state.{index}": state for index, state in enumerate(self._cache.state)}
        self.probabilities("")  # The first pass is slow, so no typist should get it.

    def first_tokens(self, words: Sequence[str], *, after_space: bool) -> NDArray[np.int32]:
        """Each word's first token. `after_space` is for contexts that end with a space."""
        return self._tokenizer.first_tokens(words, after_space=after_space)

    def probabilities(self, context: str) -> NDArray[np.float32]:
        """The distribution of the token after `context`. This blocks; a service uses Scheduler."""
        return self.advance([self.window(context)], MAX_TOKENS)[0]

    def window(self, context: str) -> list[int]:
        return self._tokenizer.window(context)

    def unread(self, window: Sequence[int]) -> int:
        """How many tokens remain to be read before `window` has its answer."""
        return len(window) - len(self._cache.find(window[:-1]))

    def advance(self, windows: Sequence[Sequence[int]], budget: int) -> list[NDArray[np.float32]]:
        """Reads up to `budget` new tokens in one pass, taking the windows in order.

        Returns the next-token distributions of the leading windows that were read to their end.
        """
        spans = []
        finished = 0
        for window in windows:
            cached = self._cache.find(window[:-1])
            span = _Span(window[: len(cached) + budget], cached)
            spans.append(span)
            finished += len(span.tokens) == len(window)
            budget -= len(span.new)
            if not budget:
                break
        ends = np.cumsum([len(span.new) for span in spans])
        inputs = self._inputs(spans) | self._states | {"last": ends[:finished] - 1}
        probabilities, state = self._session.run(["probabilities", "state"], inputs)
        state = state.reshape(self._config.layers, -1, *state.shape[1:])
        for span, end in zip(spans, ends, strict=True):
            self._cache.store(span.tokens, state[:, end - len(span.new) : end])
        return [
            row if len(window) > 1 else self._after_start.copy()
            for row, window in zip(probabilities, windows, strict=False)
        ]

    def _inputs(self, spans: list[_Span]) -> dict[str, NDArray[Any]]:
        """See `graph` for what each input means."""
        slots = [slot for span in spans for slot in span.cached]
        positions = np.array([position for span in spans for position in span.new])
        width = -(-max(len(span.tokens) for span in spans) // _LANES) * _LANES
        sources = []
        old, new = 0, len(slots)
        for span in spans:
            own = [*range(old, old + len(span.cached)), *range(new, new + len(span.new))]
            sources += [own + own[:1] * (width - len(own))] * len(span.new)
            old, new = old + len(span.cached), new + len(span.new)
        heads = self._config.kv_heads
        key_rows = np.array(sources)[:, None] * self._rows + np.arange(heads)[:, None]
        future = np.arange(width) > positions[:, None, None, None]
        return {
            "tokens": np.array([span.tokens[index] for span in spans for index in span.new]),
            "positions": positions[:, None],
            "slots": np.array(slots, np.int64),
            "key_rows": key_rows,
            "value_rows": key_rows + heads,
            "mask": np.where(future, np.float32(-np.inf), np.float32(0)),
        }


def _open_session(path: Path, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Idle threads must leave their cores to the event loop.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # The graph is written fused, and a rewrite could make its arithmetic depend on the batch.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False  # It would keep a plan for each shape of input.
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise ForewordError(str(error)) from error
