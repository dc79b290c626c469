"""Converting a checkpoint once, into the user's cache."""

import re
import shutil
from pathlib import Path

import platformdirs
import safetensors.numpy
from filelock import FileLock
from huggingface_hub import hf_hub_download, snapshot_download
from xxhash import xxh3_64_hexdigest

from foreword.errors import ForewordError
from foreword.files import replacing
from foreword.neural.checkpoint import CONFIG, TOKENIZER, WEIGHTS, Config, Weights
from foreword.neural.graph import build_graph
from foreword.neural.model import GRAPH, START
from foreword.neural.rotation import RotatedModel
from foreword.neural.start import read_start_token
from foreword.neural.tokenizer import Tokenizer

# Raise this with any change to the graph or to the limits on tokens.
FORMAT_VERSION = 2


def converted(name_or_folder: str) -> Path:
    """The folder of the converted model. A name is fetched once, and never checked for updates."""
    try:
        local = Path(name_or_folder).expanduser()
        is_local = local.is_dir()
        target = _target(local.resolve() if is_local else local, is_local)
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{target}.lock"):
                if not target.exists():
                    _convert(local if is_local else _download(name_or_folder), target)
    except (ForewordError, OSError) as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise ForewordError(f"Cannot use the neural model {name_or_folder!r}: {reason}.") from error
    return target


def _target(source: Path, is_local: bool) -> Path:
    identity = [source.as_posix()]
    if is_local:
        for path in [source / CONFIG, source / TOKENIZER, *sorted(source.glob(WEIGHTS))]:
            if not path.is_file():
                raise ForewordError(f"it has no {path.name}")
            status = path.stat()
            identity.append(f"{path.name} {status.st_size} {status.st_mtime_ns}")
    label = re.sub(r"[^\w.-]", "-", source.name)[:50]
    digest = xxh3_64_hexdigest(ascii(identity).encode())
    cache = platformdirs.user_cache_path("foreword")
    return cache / f"neural-v{FORMAT_VERSION}" / f"{label}-{digest}"


def _download(name: str) -> Path:
    try:
        # An unsupported model is refused before its weights are fetched.
        Config.read(Path(hf_hub_download(name, CONFIG)))
        return Path(snapshot_download(name, allow_patterns=[CONFIG, TOKENIZER, WEIGHTS]))
    except ForewordError:
        raise
    except Exception as error:  # The client lets its HTTP library's errors through.
        raise ForewordError(
            f"it is not a folder, and fetching it from Hugging Face failed: {error}"
        ) from error


def _convert(source: Path, target: Path) -> None:
    config = Config.read(source / CONFIG)
    if Tokenizer(source / TOKENIZER, config.start_token).size > config.vocabulary:
        raise ForewordError(f"{TOKENIZER} has more tokens than the model")
    model = RotatedModel(config, Weights(source))
    contents = {
        CONFIG: (source / CONFIG).read_bytes(),
        TOKENIZER: (source / TOKENIZER).read_bytes(),
        START: safetensors.numpy.save({"state": read_start_token(model)}),
        GRAPH: build_graph(model).SerializeToString(),
    }
    draft = target.with_name(f"{target.name}.part")
    shutil.rmtree(draft, ignore_errors=True)  # Left by a conversion that was cut short.
    draft.mkdir()
    for name, content in contents.items():
        with replacing(draft / name) as file:
            file.write(content)
    draft.rename(target)
