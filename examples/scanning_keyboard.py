"""A scanning keyboard that orders its keys by `next_keys`, and the switch presses that it saves.

    python examples/scanning_keyboard.py "could you open the window please"

The typist has two switches. One moves the highlight, first down the rows and then along one, and
the other selects. So the keys nearest the top left corner take the fewest presses.
"""

import sys

from foreword import Options, Predictor
from foreword_loader.starter import starter_model

ALPHABETICAL = " abcdefghijklmnopqrstuvwxyz'"
BY_FREQUENCY = " etaoinshrdlcumwfgypbvk'jxqz"
# The presses that each cell of a grid of 6 by 6 takes, cheapest first.
CHEAPEST_FIRST = sorted(row + column + 2 for row in range(6) for column in range(6))


def predicted_order(predictor: Predictor, typed: str) -> list[str]:
    chances = dict(predictor.bar(typed, Options(next_keys=True)).next_keys)
    return sorted(BY_FREQUENCY, key=lambda key: -chances.get(key, 0))


def switch_presses(predictor: Predictor, message: str) -> dict[str, int]:
    """What a message takes on each of three keyboards."""
    presses = {"alphabetical": 0, "by frequency": 0, "predicted": 0}
    for position, key in enumerate(message):
        row, column = divmod(ALPHABETICAL.index(key), 6)
        presses["alphabetical"] += row + column + 2
        presses["by frequency"] += CHEAPEST_FIRST[BY_FREQUENCY.index(key)]
        order = predicted_order(predictor, message[:position])
        presses["predicted"] += CHEAPEST_FIRST[order.index(key)]
    return presses


if __name__ == "__main__":
    message = " ".join(sys.argv[1:]).lower()
    if not message or set(message) - set(ALPHABETICAL):
        sys.exit("Give a message of the letters a to z, apostrophes and spaces.")
    for keyboard, presses in switch_presses(Predictor.open(starter_model()), message).items():
        print(f"{keyboard:12} {presses:4} presses")
