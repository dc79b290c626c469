"""Building, beside KenLM's lmplz."""

from benchmarks.common import WORK, show, timed
from benchmarks.peers import kenlm, write_tokens
from tests.servers import FOREWORD


def main(data):
    tokens, full, other = WORK / "tokens.txt", WORK / "full.fwd", WORK / "other.fwd"
    if not tokens.exists():
        write_tokens(data.english, tokens)
    build = (*FOREWORD, "build", *data.english, "--out")
    lmplz = (kenlm("lmplz"), "-o", 5, "-S", "4G", "--prune", 0, 1, "-T", WORK, "--text", tokens)
    rows = [
        ["lmplz, from tokens", *timed(*lmplz, "--arpa", WORK / "lmplz.arpa")],
        ["foreword build, from raw text", *timed(*build, full)],
        ["the same, --memory 1GB", *timed(*build, other, "--memory", "1GB")],
    ]
    same = other.read_bytes() == full.read_bytes()
    rows += [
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
