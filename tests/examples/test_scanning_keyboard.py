import re
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "scanning_keyboard.py"


def presses(message):
    output = subprocess.check_output([sys.executable, EXAMPLE, message], text=True)
    return list(map(int, re.findall(r"(\d+) presses", output)))


def test_predicted_keys_take_fewer_presses_than_either_fixed_keyboard():
    alphabetical, by_frequency, predicted = presses("Could you open the window please")
    assert alphabetical > by_frequency > 1.2 * predicted


def test_a_key_costs_its_row_its_column_and_two_selections():
    assert presses("a z")[:2] == [3 + 2 + 8, 4 + 2 + 9]
