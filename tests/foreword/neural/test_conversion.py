import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from foreword.errors import DamagedModelError, ForewordError
from foreword.neural import load_model


def answer_of(name):
    model = load_model(name)
    return model.probabilities(model.window(model.read_primer("Thanks.\n"), "I want"))


def refusal(name):
    with pytest.raises(ForewordError) as caught:
        load_model(str(name))
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_the_package_imports_without_the_extra_and_says_how_to_get_it():
    script = """
import sys
sys.modules["onnxruntime"] = sys.modules["onnx"] = sys.modules["tokenizers"] = None
import foreword.neural.scheduler
foreword.neural.load_model("any")
"""
    errors = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "ForewordError: A neural model needs the neural extra" in errors.splitlines()[-1]


def test_workers_that_start_together_convert_once(checkpoint, monkeypatch):
    from foreword.neural import conversion

    builds, build = [], conversion.build_graph
    monkeypatch.setattr(conversion, "build_graph", lambda model: builds.append(1) or build(model))
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(load_model, [str(checkpoint())] * 3))
    assert len(builds) == 1


def test_a_changed_folder_is_converted_again(checkpoint):
    before = answer_of(str(checkpoint(seed=1)))
    after = answer_of(str(checkpoint(seed=2)))
    assert not np.allclose(before, after)


def test_a_name_needs_the_hub_only_once(checkpoint, monkeypatch):
    folder, hub = checkpoint(), "foreword.neural.conversion"

    def offline(*arguments):
        raise ConnectionError("no route\nto host")

    monkeypatch.setattr(f"{hub}.hf_hub_download", lambda name, file: folder / file)
    monkeypatch.setattr(f"{hub}.snapshot_download", lambda name, allow_patterns: folder)
    first = answer_of("maker/tiny")
    monkeypatch.setattr(f"{hub}.hf_hub_download", offline)
    np.testing.assert_array_equal(answer_of("maker/tiny"), first)
    assert "Hugging Face failed: no route" in refusal("maker/other")


def test_a_conversion_cut_short_is_started_afresh(checkpoint, cache):
    folder = str(checkpoint())
    first = answer_of(folder)
    [graph] = cache.rglob("model.onnx")
    graph.write_bytes(b"half")
    graph.parent.rename(f"{graph.parent}.part")
    np.testing.assert_array_equal(answer_of(folder), first)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"model_type": "gpt2"}, "model_type is 'gpt2', not llama"),
        ({"rope_scaling": {"rope_type": "yarn"}}, "rope_type is 'yarn'"),
        ({"mlp_bias": True}, "mlp_bias"),
        ({"num_hidden_layers": 3}, "lack model.layers.2"),
        ({"num_hidden_layers": 10**6}, "parameters"),
        ({"hidden_size": 2048, "vocab_size": 400_000}, "take 2.5 GB"),
        ({"num_hidden_layers": 0}, "config.json is malformed"),
        ({"intermediate_size": 128}, "has shape"),
        ({"hidden_size": None}, "config.json is malformed"),
        ({"vocab_size": 100}, "more tokens than the model"),
    ],
)
def test_an_unsupported_model_is_refused_in_one_line(checkpoint, changes, cause):
    assert cause in refusal(checkpoint(**changes))


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_file_cut_short_or_missing_is_named(checkpoint, name):
    path = checkpoint() / name
    path.write_bytes(path.read_bytes()[:50])
    assert name in refusal(path.parent)
    path.unlink()
    assert path.suffix in refusal(path.parent)


def test_json_saved_with_a_byte_order_mark_reads_the_same(checkpoint):
    folder = checkpoint()
    clean = answer_of(str(folder))
    for path in folder.glob("*.json"):
        path.write_text(path.read_text(), encoding="utf-8-sig")
    np.testing.assert_array_equal(answer_of(str(folder)), clean)


def test_pickled_weights_are_not_read(checkpoint):
    folder = checkpoint()
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    assert "pickled weights are never read" in refusal(folder)


@pytest.mark.parametrize("name", ["model.onnx", "start.safetensors", "tokenizer.json"])
def test_a_damaged_cache_says_what_to_delete(checkpoint, cache, name):
    folder = str(checkpoint())
    load_model(folder)
    [path] = cache.rglob(name)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(DamagedModelError, match="delete that folder"):
        load_model(folder)


def test_no_pair_of_weights_can_overflow_sixteen_bits():
    graph = pytest.importorskip("foreword.neural.graph", reason="needs the neural extra")
    integers, _ = graph.quantise(np.random.default_rng(0).standard_normal((64, 999), np.float32))
    assert np.abs(integers[::2].astype(int) + integers[1::2]).max() * 255 < 2**15
