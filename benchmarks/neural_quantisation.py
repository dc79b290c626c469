"""What 8 bits cost: the next token's top-1 and top-3 against the tests' float32 reference."""

import itertools
import runpy
from pathlib import Path

import click
import numpy as np
from huggingface_hub import hf_hub_download
from tabulate import tabulate

from foreword.neural import load_model
from foreword.neural.model import Window
from foreword.neural.primers import default_primer

REFERENCE = Path(__file__).parents[1] / "tests/foreword/neural/reference.py"


def score(probabilities, tokens):
    true = probabilities[np.arange(len(tokens)), tokens]
    ranks = (probabilities > true[:, None]).sum(axis=1)
    return np.column_stack([100 * (ranks < 1), 100 * (ranks < 3), -np.log(true)])


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.File(encoding="utf-8"))
@click.option("--model", "name", default="HuggingFaceTB/SmolLM2-135M", show_default=True)
@click.option("--lines", default=100, show_default=True, help="Lines to read from each file.")
def main(files, name, lines):
    model = load_model(name)
    primer = model.read_primer(default_primer("en"))
    folder = Path(hf_hub_download(name, "model.safetensors")).parent
    reference = runpy.run_path(str(REFERENCE))["Reference"](folder)
    exact, quantised = [], []
    for line in (line.strip() for file in files for line in itertools.islice(file, lines)):
        if line:
            tokens = model.window(primer, line).tokens
            windows = (Window(primer, tokens[:end]) for end in range(1, len(tokens)))
            quantised.append(score(np.array(list(map(model.probabilities, windows))), tokens[1:]))
            whole = reference.probabilities(primer.tokens + tokens[:-1])
            exact.append(score(whole[len(primer.tokens) :], tokens[1:]))
    exact, quantised = np.vstack(exact), np.vstack(quantised)
    change = quantised - exact
    rows = [
        ["float32", *exact.mean(axis=0)],
        ["8 bits", *quantised.mean(axis=0)],
        ["change", *change.mean(axis=0)],
        ["its standard error", *change.std(axis=0) / len(change) ** 0.5],
    ]
    headers = [f"{len(change)} tokens", "top-1 %", "top-3 %", "nats a token"]
    click.echo(tabulate(rows, headers, floatfmt=".3f"))


if __name__ == "__main__":
    main()
