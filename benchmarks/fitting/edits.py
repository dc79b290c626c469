"""The costs of edits: how often each kind was made, over how often it could have been."""

import math
import random
from collections import Counter
from string import ascii_lowercase

import numpy as np
from scipy import optimize, sparse

from foreword import Keyboard
from foreword.engine.edits import Features
from foreword.language import get_language

WORDS_WITH_A_TYPO = 0.08  # The typos come without the words that were typed right.
TOUCHED_SHARE = 0.25  # As many wrong keys as this share of the typos come from simulated touches.
# The typos hold none of these, so their chances are assumed. The last two are times "wrong".
ASSUMED = {
    "accent": 0.1,
    "apostrophe": 0.1,
    "space missing": 0.03,
    "space extra": 0.002,
    "space wrong": 1e-5,
    "space wrong near": 100,
    "wrong digit": 1,
}
_PRIOR = 1.5  # The pull of each weight towards zero.
_NEGLIGIBLE = 0.3  # A smaller weight for two particular letters is dropped.
_FEATURES = Features(get_language("en"))


def _edits(word):
    """Each typo that one edit makes of a word, with that edit's kind, letters and place."""
    found, edged = {}, f" {word} "

    def place(at, last):
        return "first" if at == 0 else "last" if at == last else "inner"

    for at, letter in enumerate(word):
        before, after = word[:at], word[at + 1 :]
        where = place(at, len(word) - 1)
        for key in ascii_lowercase:
            found[before + key + after] = "wrong", letter, key, where
        found[before + after] = "missing", edged[at], letter, where
        if after:
            found[before + after[0] + letter + after[1:]] = (
                "swapped",
                letter,
                after[0],
                place(at, len(word) - 2),
            )
    for at in range(len(word) + 1):
        for key in ascii_lowercase:
            beside = min(edged[at : at + 2], key=lambda other: _distance(other, key))
            found[word[:at] + key + word[at:]] = "extra", beside, key, place(at, len(word))
    found.pop(word, None)
    return found


_KEYBOARD = Keyboard()


def _distance(one, other):
    return math.dist(_KEYBOARD.centres.get(one, (99, 99)), _KEYBOARD.centre(other))


def _touched(word, chance):
    """The word with one letter that a Gaussian touch has missed."""
    while True:
        at = chance.randrange(len(word))
        x, y = (chance.gauss(mean, _KEYBOARD.spread) for mean in _KEYBOARD.centre(word[at]))
        if (key := _KEYBOARD.tap(x, y).keys[0].text) != word[at]:
            return word[:at] + key + word[at + 1 :]


def fit(set_aside):
    chance = random.Random(0)
    pairs = [(typo.lower(), word.lower()) for _, typo, word in set_aside.typos]
    plain = [word for _, word in pairs if word.isalpha() and word.isascii()]
    pairs += [
        (_touched(w, chance), w) for w in chance.sample(plain, int(TOUCHED_SHARE * len(pairs)))
    ]
    edits = {word: _edits(word) for word in {word for _, word in pairs}}
    made, possible = Counter(), Counter()
    for typo, word in pairs:
        possible.update(edits[word].values())
        if typo in edits[word]:
            made[edits[word][typo]] += 1

    names, rows, columns, cells = {}, [], [], []
    for cell in possible:
        kind, one, other, place = cell
        if features := _FEATURES.of(kind, one, other):
            for name in (*features, *([f"{kind} {place}"] if place != "inner" else [])):
                rows.append(len(cells))
                columns.append(names.setdefault(name, len(names)))
            cells.append(cell)
    design = sparse.csr_array((np.ones(len(rows)), (rows, columns)))
    counts = np.array([made[cell] for cell in cells])
    exposure = np.array([possible[cell] for cell in cells]) / WORDS_WITH_A_TYPO
    prior = np.array([_PRIOR * (" " in name) for name in names])

    def loss(weights):
        costs = design @ weights
        expected = exposure * np.exp(-costs)
        value = expected.sum() + counts @ costs + prior @ weights**2
        return value, design.T @ (counts - expected) + 2 * prior * weights

    start = np.array([7.0 * (" " not in name) for name in names])
    weights = optimize.minimize(loss, start, jac=True, method="L-BFGS-B").x
    fitted = {
        name: round(weight, 2)
        for name, weight in sorted(zip(names, weights.tolist(), strict=True))
        if ">" not in name or abs(weight) >= _NEGLIGIBLE
    }
    print(f"edits: {len(fitted)} weights from {made.total():,} typos of one edit")
    return {"edits": {name: round(-math.log(p), 2) for name, p in ASSUMED.items()} | fitted}
