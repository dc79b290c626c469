"""The neural mixture's exponents and shares, by maximum likelihood over set-aside messages."""

from itertools import batched, zip_longest
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks.common import SMOL, messages
from benchmarks.fitting.set_aside import model_of
from foreword import Predictor
from foreword.engine.needs import distribution
from foreword.neural import load_model
from foreword.neural.mixing import EXPONENTS, Mixer, Prompt
from foreword.neural.primers import default_primer
from foreword.neural.tokenizer import MAX_TOKENS
from foreword_simulator.words import WORD

MESSAGES = 600
LIKELIEST, DRAWN = 60, 100  # The words that stand for the vocabulary at one place.
RIDGE = 1e-4
LEAST_LOGIT = -2.6  # Each model keeps some 6%, for text that is unlike any here.


class Place(NamedTuple):
    """Some words at one place in a message. The first is the one that was written."""

    by_word: np.ndarray
    by_context: list
    weights: np.ndarray  # How many words each stands for.


def passes(neural, primer, texts):
    """For each word: the text before it, itself, its prompt and the next token's probabilities."""
    for batch in batched(texts, 12, strict=False):
        words = [
            [(text[: word.start()], word[0], asked) for word in WORD.finditer(text)]
            for asked, text in batch
        ]
        for step in zip_longest(*words):
            step = [
                (before, word, Prompt.of(before, to)) for before, word, to in filter(None, step)
            ]
            windows = [neural.window(primer, prompt.text) for *_, prompt in step]
            for each, tokens in zip(step, neural.advance(windows, 12 * MAX_TOKENS), strict=True):
                yield *each, tokens


def ngrams_at(predictor, before):
    [model] = predictor.models
    history = model.reader.context(before).history
    predictor.fetch(distribution(model, history))
    return model.ngrams.look_up(history)


def place(predictor, mixer, random, before, word, prompt, tokens):
    """None for a word that is not mixed."""
    [model] = predictor.models
    written = np.flatnonzero(mixer.words == model.trie.find(model.case.fold(word)))
    if not len(written):
        return None
    found = mixer.evidence(ngrams_at(predictor, before), prompt, tokens)
    chances = (found.ngrams + found.neural).astype(float)
    chances[written] = 0
    likeliest = np.argpartition(-chances, LIKELIEST)[:LIKELIEST]
    chances[likeliest] = 0
    chances /= chances.sum()
    drawn = random.choice(len(chances), DRAWN, p=chances)
    weights = np.concatenate((np.ones(1 + LIKELIEST), 1 / (DRAWN * chances[drawn])))
    chosen = np.concatenate((written, likeliest, drawn))
    return Place(found.by_word[:, chosen], found.by_context, weights)


def maximise(places):
    by_word, by_context, weights = (
        np.array(each, np.float32) for each in zip(*places, strict=True)
    )
    alone = np.exp(by_word[:, :2, 0])
    shape = len(EXPONENTS), by_context.shape[1]

    def loss(numbers):
        matrix, shares = numbers[2:].reshape(shape), softmax([0, *numbers[:2]])
        exponents = (by_context @ matrix.T).astype(np.float32)
        product = softmax(np.einsum("pe,pew->pw", exponents, by_word) + np.log(weights), axis=1)
        parts = np.column_stack((product[:, 0], alone)) * shares
        chance = parts.sum(axis=1)
        parts /= chance[:, None]
        surprise = by_word[:, :, 0] - np.einsum("pw,pew->pe", product, by_word)
        slope = (surprise * parts[:, :1]).T @ by_context / len(chance) - 2 * RIDGE * matrix
        value = np.log(chance).mean() - RIDGE * (matrix**2).sum()
        return -value, -np.concatenate(((parts.mean(axis=0) - shares)[1:], slope.ravel()))

    start = np.zeros(shape)
    start[:2, 0] = 0.5
    numbers = [LEAST_LOGIT, LEAST_LOGIT, *start.ravel()]
    bounds = [(LEAST_LOGIT, None)] * 2 + [(None, None)] * start.size
    best = minimize(loss, numbers, jac=True, bounds=bounds, options={"maxcor": 30})
    print(f"neural: {best.fun:.3f} nats a word, against", *(-np.log(alone).mean(axis=0)).round(3))
    exponents = best.x[2:].reshape(shape).round(3).tolist()
    shares = softmax([0, *best.x[:2]])[1:].round(3).tolist()
    return dict(zip(EXPONENTS, exponents, strict=True)) | {"shares": shares}


def kinds(set_aside):
    """Pairs of what was asked and a message, and the models that each kind is typed with."""

    def alone(texts):
        return [("", text) for text in texts]

    sms = messages([set_aside.data.folder / "sms-train.txt"])
    archive = messages([set_aside.data.folder / "support-archive.tsv"])
    requests = [row.split("\t")[2] for row in archive[1::13]]
    replies, general = set_aside.replies[:MESSAGES], set_aside.models
    support = [set_aside.support_model(), set_aside.support_model(1000)]
    return [
        (alone(sms[:: len(sms) // MESSAGES]), general),
        (alone(sms[-MESSAGES:]), [model_of(sms[:-MESSAGES], "sms.txt")]),
        (alone(requests), general),
        (alone(reply for _, reply in replies[::2]), support),
        (replies, [*support, general[1]]),
    ]


def fit(set_aside):
    neural, random, places = load_model(SMOL), np.random.default_rng(0), []
    primer = neural.read_primer(default_primer("en"))
    for texts, paths in kinds(set_aside):
        predictors = list(map(Predictor.open, paths))
        mixers = [Mixer(each.models[0].ngrams, neural) for each in predictors]
        for word in passes(neural, primer, texts):
            places += (place(*each, random, *word) for each in zip(predictors, mixers, strict=True))
    return {"neural": maximise(list(filter(None, places)))}
