"""A converted model, run by ONNX Runtime."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched, count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from foreword.errors import DamagedModelError, ForewordError
from foreword.neural.checkpoint import CONFIG, TOKENIZER, Config
from foreword.neural.state_cache import StateCache
from foreword.neural.tokenizer import MAX_PRIMER_TOKENS, MAX_TOKENS, Tokenizer

GRAPH = "model.onnx"
START = "start.safetensors"
# Attention spans whole vector registers, so that padding never changes the order of a sum.
_LANES = 16


@dataclass(frozen=True, eq=False)
class Primer:
    """Text that was read once, and that the model takes to stand before a window."""

    root: int  # In the cache of state.
    tokens: list[int]  # Those that were read.
    opening: list[int]  # Its last token begins each window, so that none is empty.
    inputs: dict[str, NDArray[np.float32]]


class Window(NamedTuple):
    primer: Primer
    tokens: list[int]


@dataclass(frozen=True)
class _Span:
    """One text's part in a pass: `tokens` ends with the new ones, and `cached` covers the rest."""

    tokens: Sequence[int]
    cached: list[int]

    @property
    def new(self) -> range:
        return range(len(self.cached), len(self.tokens))


class NeuralModel:
    """Only one thread at a time may call `read_primer`, `advance` or `probabilities`."""

    def __init__(self, folder: Path, *, threads: int, state_bytes: int) -> None:
        try:
            self._config = config = Config.read(folder / CONFIG)
            self._tokenizer = Tokenizer(folder / TOKENIZER, config.start_token)
            self._session = _open_session(folder / GRAPH, threads)
            self._start = load_file(folder / START)["state"]
        except (ForewordError, OSError, SafetensorError) as error:
            raise DamagedModelError(
                f"The converted model in {folder} is damaged: delete that folder and start again."
            ) from error
        self._rows = 2 * config.kv_heads
        slots = state_bytes // (config.layers * self._rows * config.head_size * 4)
        self._cache = StateCache(
            max(slots, 2 * MAX_TOKENS), config.layers, self._rows, config.head_size
        )
        self._states = {f"state.{index}": state for index, state in enumerate(self._cache.state)}
        self._roots = count(-1, -1)

    def read_primer(self, text: str) -> Primer:
        *tokens, last = self._tokenizer.tokens(text)
        if len(tokens) >= MAX_PRIMER_TOKENS:
            raise ForewordError(
                f"A primer has at most {MAX_PRIMER_TOKENS:,} tokens, and this has "
                f"{len(tokens) + 1:,}; keep ten or twenty short messages."
            )
        read, state = [self._config.start_token], self._start
        for part in batched(tokens, _LANES, strict=False):
            _, new = self._run(self._primer(read, state, []), [_Span(part, [])], 0)
            read, state = [*read, *part], np.concatenate((state, new), axis=1)
        primer = self._primer(read, state, [last])
        # The first whole pass is slow, and would spoil the scheduler's estimate of speed.
        self.probabilities(Window(primer, [last]))
        return primer

    def first_tokens(self, words: Sequence[str], *, after_space: bool) -> NDArray[np.int32]:
        """Each word's first token. `after_space` is for contexts that end with a space."""
        return self._tokenizer.first_tokens(words, after_space=after_space)

    def is_one_token(self, words: Sequence[str]) -> NDArray[np.bool]:
        return self._tokenizer.is_one_token(words)

    def probabilities(self, window: Window) -> NDArray[np.float32]:
        """The distribution of the token after a window. This blocks; a service uses Scheduler."""
        return self.advance([window], MAX_TOKENS)[0]

    def window(self, primer: Primer, context: str) -> Window:
        return Window(primer, primer.opening + self._tokenizer.window(context))

    def unread(self, window: Window) -> int:
        """How many tokens remain to be read before `window` has its answer."""
        return len(window.tokens) - len(self._cached(window))

    def advance(self, windows: Sequence[Window], budget: int) -> list[NDArray[np.float32]]:
        """Reads up to `budget` new tokens in one pass, taking windows of one primer in order.

        Returns the next-token distributions of the leading windows that were read to their end.
        """
        primer, spans, finished = windows[0].primer, [], 0
        for window in windows:
            cached = self._cached(window)
            span = _Span(window.tokens[: len(cached) + budget], cached)
            spans.append(span)
            finished += len(span.tokens) == len(window.tokens)
            budget -= len(span.new)
            if not budget:
                break
        probabilities, state = self._run(primer, spans, finished)
        for span in spans:
            self._cache.store(primer.root, span.tokens, state[:, : len(span.new)])
            state = state[:, len(span.new) :]
        return list(probabilities)

    def _cached(self, window: Window) -> list[int]:
        return self._cache.find(window.primer.root, window.tokens[:-1])

    def _primer(self, tokens: list[int], state: NDArray[np.float32], opening: list[int]) -> Primer:
        padding = _padded(len(tokens)) - len(tokens)
        keys, values = np.split(np.pad(state, [(0, 0), (0, padding), (0, 0), (0, 0)]), 2, axis=2)
        inputs = {}
        for layer in range(self._config.layers):
            inputs[f"primer_keys.{layer}"] = keys[layer].transpose(1, 2, 0).copy()
            inputs[f"primer_values.{layer}"] = values[layer].transpose(1, 0, 2).copy()
        return Primer(next(self._roots), tokens, opening, inputs)

    def _run(
        self, primer: Primer, spans: list[_Span], finished: int
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The distributions after the first so many spans, and the state of all the new tokens."""
        last = np.cumsum([len(span.new) for span in spans])[:finished] - 1
        inputs = self._inputs(len(primer.tokens), spans) | {"last": last}
        probabilities, state = self._session.run(
            ["probabilities", "state"], inputs | self._states | primer.inputs
        )
        return probabilities, state.reshape(self._config.layers, -1, *state.shape[1:])

    def _inputs(self, primed: int, spans: list[_Span]) -> dict[str, NDArray[Any]]:
        """See `graph` for what each input means."""
        slots = [slot for span in spans for slot in span.cached]
        positions = np.array([position for span in spans for position in span.new])
        width = _padded(max(len(span.tokens) for span in spans))
        sources = []
        old, new = 0, len(slots)
        for span in spans:
            own = [*range(old, old + len(span.cached)), *range(new, new + len(span.new))]
            sources += [own + own[:1] * (width - len(own))] * len(span.new)
            old, new = old + len(span.cached), new + len(span.new)
        heads = self._config.kv_heads
        key_rows = np.array(sources)[:, None] * self._rows + np.arange(heads)[:, None]
        places = np.arange(-_padded(primed), width)  # The primer's are negative.
        is_padding = (places < 0) & (places >= primed - _padded(primed))
        hidden = is_padding | (places > positions[:, None, None, None])
        return {
            "tokens": np.array([span.tokens[index] for span in spans for index in span.new]),
            "positions": primed + positions[:, None],
            "slots": np.array(slots, np.int64),
            "key_rows": key_rows,
            "value_rows": key_rows + heads,
            "widths": np.array([_padded(primed), width]),
            "mask": np.where(hidden, np.float32(-np.inf), np.float32(0)),
        }


def _padded(tokens: int) -> int:
    return -(-tokens // _LANES) * _LANES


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
