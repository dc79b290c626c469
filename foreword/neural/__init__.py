"""An optional Llama-family model that gives the distribution of the next token.

`load_model` needs the `neural` extra. Importing this package or its `scheduler` does not.
"""

import os
from typing import TYPE_CHECKING

from foreword.errors import ForewordError

if TYPE_CHECKING:
    from foreword.neural.model import NeuralModel

# ONNX Runtime reports usage to its maker unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def load_model(
    name_or_folder: str, *, threads: int = 1, state_bytes: int = 256_000_000
) -> NeuralModel:
    """Loads a Hugging Face name or a local folder, converting it on first use.

    `state_bytes` bounds the attention keys and values that are kept between passes.
    """
    try:
        from foreword.neural.conversion import converted
        from foreword.neural.model import NeuralModel
    except ModuleNotFoundError as error:
        raise ForewordError(
            f"A neural model needs the neural extra ({error.name} is missing): "
            "run `make install EXTRAS=neural`."
        ) from error
    return NeuralModel(converted(name_or_folder), threads=threads, state_bytes=state_bytes)
