"""`next_keys` with the starter, on mail's words in lower case with single spaces."""

import math
from collections import Counter

from benchmarks.common import messages, show
from examples.scanning_keyboard import ALPHABETICAL, switch_presses
from foreword import Options, Predictor
from foreword_loader.starter import starter_model
from foreword_simulator.words import WORD, fold


def bits_a_character(predictor, texts):
    """Infinite if any character has no chance."""
    bits = 0.0
    for text in texts:
        for position, key in enumerate(text):
            chances = dict(predictor.bar(text[:position], Options(next_keys=True)).next_keys)
            bits -= math.log2(chances[key]) if chances.get(key) else -math.inf
    return bits / sum(map(len, texts))


def main(data):
    predictor = Predictor.open(starter_model())
    texts = [" ".join(WORD.findall(fold(message))) for message in messages(data.mail)]
    characters = sum(map(len, texts))
    show(
        ["Characters", "Bits a character"],
        [[characters, bits_a_character(predictor, texts)]],
        floatfmt=".3f",
    )

    texts = [text for text in texts if set(text) <= set(ALPHABETICAL)]
    presses = sum((Counter(switch_presses(predictor, text)) for text in texts), Counter())
    rows = [
        [keyboard, count / sum(map(len, texts)), 100 * (1 - presses["predicted"] / count)]
        for keyboard, count in presses.items()
    ]
    show(["Scanning keyboard", "Presses a character", "Saved by prediction, %"], rows)
