"""Building, beside KenLM's lmplz."""

from itertools import batched, islice, product
from string import ascii_lowercase

from benchmarks.common import WORK, show, timed
from benchmarks.peers import kenlm, write_tokens
from tests.servers import FOREWORD


def distinct_words(count):
    path = WORK / f"distinct-{count}.txt"
    words = map("".join, islice(product(ascii_lowercase, repeat=5), count))
    with path.open("w") as file:
        file.writelines(
            "the " + "ing of ".join(line) + "\n" for line in batched(words, 10, strict=False)
        )
    return path


def main(data):
    tokens, usual, other = WORK / "tokens.txt", WORK / "usual.fwd", WORK / "other.fwd"
    if not tokens.exists():
        write_tokens(data.english, tokens)
    build = (*FOREWORD, "build", *data.english, "--out")
    lmplz = (kenlm("lmplz"), "-o", 5, "-S", "4G", "--prune", 0, 1, "-T", WORK, "--text", tokens)
    rows = [
        ["lmplz, from tokens", *timed(*lmplz, "--arpa", WORK / "lmplz.arpa")],
        ["foreword build, from raw text", *timed(*build, usual)],
        ["the same, --memory 1GB", *timed(*build, other, "--memory", "1GB")],
    ]
    same = other.read_bytes() == usual.read_bytes()
    public = ("--min-sources", 1, "--base", "none")
    many_words = (*FOREWORD, "build", distinct_words(3_000_000), "--out", other, "--memory", "1GB")
    rows += [
        ["the full model", *timed(*build, WORK / "full.fwd", "--min-sources", 1)],
        ["three million distinct words, --memory 1GB", *timed(*many_words, *public)],
        [
            "a tenth, into a tenth of the budget",
            *timed(*build, other, "--sample", 0.1, "--budget", "20MB"),
        ],
        ["a tenth, into the whole budget", *timed(*build, other, "--sample", 0.1)],
        [
            "foreword explore",
            *timed(*FOREWORD, "explore", *data.english, "--out", WORK / "corpus.html"),
        ],
    ]
    show(["", "Seconds", "Peak MB"], rows, floatfmt=("", ".1f", ".0f"))
    print(f"Foreword is {rows[0][1] / rows[1][1]:.2f} times as fast as lmplz.")
    print(f"Under 1 GB the model is {'the same, byte for byte' if same else 'DIFFERENT'}.\n")
