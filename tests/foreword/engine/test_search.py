"""The search against brute force, on random vocabularies and distributions."""

import math
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foreword.engine.error_model import ErrorModel
from foreword.engine.fitted import FITTED
from foreword.engine.search import Search
from foreword.engine.source import Source
from foreword.engine.trie import Mask, Trie
from foreword.language import get_language
from tests.corpora import random_distribution

LETTERS = "aesw'é"
ERRORS = ErrorModel(get_language("en"), LETTERS, FITTED["edits"])
NO_NOISE = dict.fromkeys(("bar_noise", "correction_noise", "one_edit_noise"), 1e-80)
NO_NOISE |= {
    "two_edits_noise": 1e-80,
    "least_score": 1e-80,
    "bar_edit_noise": 1e-80,
    "two_edits_below": 1,
    "bar_edits_below": 1,
}
SEEDS, SLOTS = st.integers(0, 2**32), st.integers(1, 6)
TYPED = st.text("aesw", max_size=5)


def search(**numbers):
    return Search(FITTED["search"] | NO_NOISE | numbers)


def make_source(chance, typed, weight=1.0, size=150, taps=None):
    """It, and the probability that it gives each word that may be offered."""
    spell = lambda: "".join(chance.choice(list(LETTERS), chance.integers(1, 6)))  # noqa: E731
    tokens = sorted({word for _ in range(size) if (word := spell().strip("'"))})
    distribution, probabilities = random_distribution(tokens, chance)
    unigrams = distribution
    while unigrams.shorter:
        unigrams = unigrams.shorter
    mask = bytes(chance.choice([0, Mask.BLOCKED, *[Mask.OFFERED] * 6], len(tokens)).tolist())
    trie = Trie(tokens, unigrams, mask, bytes(len(tokens)))
    source = Source(None, trie, distribution, ERRORS, typed, weight)
    source.ngrams = distribution
    if taps:
        source.read_taps(taps)
    words = zip(tokens, probabilities, mask, strict=True)
    return source, {token: weight * p for token, p, flags in words if flags == Mask.OFFERED}


def typing_cost(word, typed, edits, taps=None):
    """The cheapest way to type `typed` for `word`, with at most so many edits."""
    taps = taps or [{ord(key): 0.0} for key in typed]
    keys, end = [ERRORS.row(ord(key)) for key in typed], len(typed)
    own = [tap[ord(key)] for tap, key in zip(taps, typed, strict=True)]

    def place(at, last):
        return 0 if at == 0 else 2 if at == last else 1

    @cache
    def cost(done, at, edits):
        ways = [0.0 if (done, at) == (len(word), end) else math.inf]
        letter = word[done : done + 1]
        row = ERRORS.row(ord(letter or " "))
        if letter and at < end:
            hit = taps[at].get(ord(letter), math.inf)
            if letter == "é":
                hit = min(hit, taps[at].get(ord("e"), math.inf) + ERRORS.accent)
            ways.append(hit + cost(done + 1, at + 1, edits))
            if letter == "'" and at:
                ways.append(ERRORS.apostrophe + cost(done + 1, at, edits))
        if edits and letter:
            missing = ERRORS.missing[ERRORS.row(ord(f" {word}"[done])), row]
            ways.append(missing + ERRORS.missing_at[place(at, end)] + cost(done + 1, at, edits - 1))
        if edits and at < end:
            beside = [ERRORS.edge, *keys, ERRORS.edge][at : at + 3 : 2]
            extra = min(ERRORS.extra[other, keys[at]] for other in beside)
            extra += ERRORS.extra_at[place(at, end - 1)]
            ways.append(own[at] + extra + cost(done, at + 1, edits - 1))
            if letter and letter != typed[at]:
                wrong = ERRORS.wrong[row, keys[at]] + ERRORS.wrong_at[place(at, end - 1)]
                ways.append(own[at] + wrong + cost(done + 1, at + 1, edits - 1))
                if at + 1 < end and word[done : done + 2] == typed[at + 1] + typed[at]:
                    swapped = ERRORS.swapped[row, keys[at]] + ERRORS.swapped_at[place(at, end - 2)]
                    ways.append(own[at] + own[at + 1] + swapped + cost(done + 2, at + 2, edits - 1))
        return min(ways)

    return cost(0, 0, edits)


def completion_scores(words, typed):
    costs = {
        word: min(typing_cost(word[:length], typed, 0) for length in range(len(word) + 1))
        for word in words
    }
    return {word: words[word] * math.exp(-cost) for word, cost in costs.items() if cost < 1e4}


def assert_best(candidates, scores, count):
    found = {source.trie.tokens[word]: score for score, source, word, _ in candidates}
    best = sorted(filter(None, scores.values()), reverse=True)[:count]
    assert list(found.values()) == pytest.approx(best, rel=1e-6, abs=0)
    assert found == pytest.approx({word: scores[word] for word in found}, rel=1e-6, abs=0)


@settings(max_examples=150)
@given(
    SEEDS, st.text("aesw", max_size=2), SLOTS, st.lists(st.floats(0.01, 1), min_size=1, max_size=3)
)
def test_completions_are_the_best_of_the_sum_of_all_sources(seed, typed, slots, weights):
    chance = np.random.default_rng(seed)
    sources, parts = zip(*(make_source(chance, typed, weight) for weight in weights), strict=True)
    words = {word: sum(part.get(word, 0) for part in parts) for each in parts for word in each}
    unwanted = set(chance.choice(sorted(words), 20).tolist())
    wanted = {word: p for word, p in words.items() if word not in unwanted}
    found = search().completions(list(sources), unwanted, slots)
    assert_best(found, completion_scores(wanted, typed), slots)


@settings(max_examples=150)
@given(SEEDS, TYPED.filter(bool), st.integers(0, 2), st.booleans())
def test_corrections_are_the_best_within_so_many_edits(seed, typed, edits, touched):
    chance = np.random.default_rng(seed)
    taps = [
        {ord(k): 4 * chance.random() for k in (key, *chance.choice(list("aesw"), 2))}
        for key in typed
    ]
    taps = taps if touched else None
    source, words = make_source(chance, typed, taps=taps)
    words.pop(typed, None)
    scores = {w: p * math.exp(-typing_cost(w, typed, edits, taps)) for w, p in words.items()}
    found, _, _ = search().corrections([source], (), 0.0, 0.0, edits)
    assert_best(found, scores, 3)


@settings(max_examples=150)
@given(SEEDS, st.text("aesw", max_size=3), SLOTS)
def test_a_word_gives_way_for_each_bar_that_showed_it_unless_it_leads(seed, typed, slots):
    source, words = make_source(np.random.default_rng(seed), typed, size=400)
    shown = []
    for length in range(len(typed) + 1):
        prefix = typed[:length]
        scores = completion_scores(words, prefix)
        claims = {word: score * 0.2 ** shown.count(word) for word, score in scores.items()}
        if unfinished := sorted(scores.keys() - {prefix}):
            claims[max(unfinished, key=scores.get)] = math.inf
        if prefix in claims:
            claims[prefix] = 0
        bar = sorted(sorted(claims), key=claims.get, reverse=True)[:slots]
        shown += bar
    found = search(passed_over=0.2).bar([source], (), slots, 0)
    assert_best(found, {word: scores[word] for word in bar}, slots)


@settings(max_examples=100)
@given(SEEDS, TYPED.filter(lambda typed: len(typed) > 1), SLOTS)
def test_a_bar_weighs_one_edit_against_completions(seed, typed, slots):
    source, words = make_source(np.random.default_rng(seed), typed)
    scores = completion_scores(words, typed)
    unfinished = FITTED["search"]["unfinished"] * (len(typed) > 2)
    for word, probability in words.items():
        whole, *begun = (
            math.exp(-typing_cost(word[:length], typed, 1)) for length in range(len(word), -1, -1)
        )
        scores[word] = max(scores.get(word, 0), probability * max(whole, unfinished * max(begun)))
    if typed in scores and sum(map(bool, scores.values())) > slots:
        del scores[typed]
    assert_best(search(passed_over=1).bar([source], (), slots, 1), scores, slots)
