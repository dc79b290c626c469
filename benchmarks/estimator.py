"""Our probabilities against lmplz's, and KenLM's scores of an exported model against ours."""

import re
from subprocess import DEVNULL

import numpy as np
import polars as pl

from benchmarks.common import WORK, messages, run, show
from benchmarks.peers import kenlm, write_tokens
from foreword import Predictor
from foreword_loader.formats.arpa import read_arpa
from tests.corpora import Tables
from tests.servers import FOREWORD

STEP = 200
HAS_TERM = re.compile(r"[^\W\d_]\d|\d[^\W\d_]").search


def ngrams(path):
    tables = read_arpa(path)
    words = pl.Series(tables.words)
    for order in tables.orders:
        text = pl.concat_str(*(words.gather(column) for column in order.ids.T), separator=" ")
        yield pl.select(ngram=text, value=pl.Series(order.value)).filter(pl.col("ngram") != "<s>")


def build_and_export(corpus, name, budget):
    model = WORK / f"{name}.fwd"
    options = ("--base", "none", "--min-sources", 1, "--budget", budget)
    run(*FOREWORD, "build", corpus, *options, "--out", model)
    run(*FOREWORD, "export", model, "--out", model.with_suffix(".arpa"))
    return model


def main(data):
    tokens, theirs = WORK / "sample.txt", WORK / "sample-lmplz.arpa"
    # A build keeps some terms such as "mp3" as words, which `write_tokens` cannot foresee.
    corpus, lines = WORK / "sample-lines.txt", messages(data.english)[::STEP]
    corpus.write_text("\n".join(line for line in lines if not HAS_TERM(line)), "utf-8")
    write_tokens([corpus], tokens)
    run(kenlm("lmplz"), "-o", 5, "-S", "1G", "--text", tokens, "--arpa", theirs, stderr=DEVNULL)
    ours = build_and_export(corpus, "unpruned", "1GB").with_suffix(".arpa")
    rows = []
    for n, (one, other) in enumerate(zip(ngrams(ours), ngrams(theirs), strict=True), 1):
        # lmplz was given <long> for our <unk>, and adds an unseen <unk> of its own.
        other = other.filter(pl.col("ngram") != "<unk>")
        other = other.with_columns(pl.col("ngram").str.replace_all("<long>", "<unk>"))
        both = one.join(other, on="ngram")
        gap = (both["value"] - both["value_right"]).abs().max()
        rows.append([n, len(one), len(other), len(both), gap])
    show(["Order", "Ours", "lmplz's", "In both", "Largest gap, log10"], rows, floatfmt=".5f")

    pruned = build_and_export(corpus, "pruned", "5MB")
    tables = Tables(pruned)
    write_tokens(data.mail, tokens)
    scored = run(
        kenlm("query"), pruned.with_suffix(".arpa"), input=tokens.read_bytes(), stderr=DEVNULL
    )
    known, gaps, sums = set(tables.tokens), [], []
    for line in scored.decode().splitlines()[: len(tokens.read_text().splitlines())]:
        history = ["<s>"]
        for word, score in re.findall(r"(\S+)=\d+ \d (\S+)\t", line):
            word = word if word in known else "<unk>"
            distribution = tables.distribution(history)
            probability = distribution.probability(tables.model.vocabulary.find(word))
            gaps.append(abs(np.log10(probability) - float(score)))
            if len(gaps) % 100 == 0:
                sums.append(sum(tables.after(history).values()))
            history.append(word)
    theirs = float(re.search(r"Perplexity including OOVs:\s+(\S+)", scored.decode())[1])
    ours = Predictor.open(pruned).score("\n".join(messages(data.mail))).perplexity
    print(f"The perplexity of mail is {ours:.2f} by `Predictor.score`, and {theirs:.2f} by KenLM.")
    print(f"Pruned: KenLM scores {len(gaps):,} tokens within {max(gaps):.5f} (log10) of us,")
    print(f"and {len(sums)} distributions sum to between {min(sums):.4f} and {max(sums):.4f}.\n")
