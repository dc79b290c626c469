"""Which keys and taps to answer before they come."""

from collections import defaultdict
from math import log10

from foreword.engine.cursor import Cursor
from foreword.engine.mixture import Mixture
from foreword.engine.present import present
from foreword.engine.reply import Suggestion
from foreword.text import DASH, NUMBER, OPENING_QUOTE

_WORDS_CONSULTED = 50
_RIVALS = 20  # They stand for all the words that begin as typed.
_MOST_KEYS = 32
_LEAST_CHANCE = 0.002  # Half of this adds a tenth to the work, and foresees 0.2% more keys.
_TYPES_ON = 0.05  # The chance that a typist passes over their word on the bar.
_BEFORE_MARK = 0.15  # The chance that a word is followed by punctuation, not a space.
_MARKS = {".": 0.5, ",": 0.25, "?": 0.15, "!": 0.1}
_OPENINGS = {OPENING_QUOTE: '"', DASH: "-", "(": "(", "$": "$", "&": "&"}
_FIRST_DIGITS = {str(n): log10(1 + 1 / n) for n in range(1, 10)}  # Benford's law.


def likely_steps(mixture: Mixture, text: str, bar: list[Suggestion]) -> list[str | int]:
    """The index of each suggestion and a space, then what else may be added, likeliest first."""
    cursor = mixture.cursor
    if not cursor.has_word:
        return [*range(len(bar)), *" 0125.,3467:/89"]
    if text and not cursor.typed and not text[-1].isspace():
        return [*range(len(bar)), " "]
    chances, total = _by_likely_words(mixture, bar)
    if not cursor.typed:
        _add_other_openings(chances, cursor, max(0.0, 1 - total))
    # Inside a word, a letter that leads to no likely word is rare, and its bar is the dearest.
    least = _LEAST_CHANCE * (total if cursor.typed else 1)
    keys = sorted(chances, key=chances.__getitem__, reverse=True)[:_MOST_KEYS]
    likely = [key for key in keys if key and chances[key] >= least]
    return [*range(len(bar)), *(" " if cursor.typed else ""), *likely]


def likely_end(mixture: Mixture, text: str) -> str:
    """The text once this word and a space are typed or tapped, or "" if the word is in doubt."""
    cursor = mixture.cursor
    words = cursor.model.search.completions(mixture.models, mixture.unwanted, _RIVALS)
    total = sum([candidate[0] for candidate in words]) if cursor.typed else 1.0
    if not words or words[0][0] < total / 2:
        return ""
    [word] = present(words[:1], 1.0, "")
    is_typed = cursor.model.case.fold(word.text) == cursor.token
    return f"{text} " if is_typed else f"{text.removesuffix(word.replaces)}{word.text} "


def _by_likely_words(mixture: Mixture, bar: list[Suggestion]) -> tuple[dict[str, float], float]:
    """The chance of each step, and the probability of all the words that were consulted."""
    cursor = mixture.cursor
    typed, case = cursor.typed, cursor.model.case
    on_bar = {case.fold(suggestion.text): suggestion.text for suggestion in bar}
    chances: dict[str, float] = defaultdict(float)
    total = 0.0
    words = cursor.model.search.completions(mixture.models, mixture.unwanted, _WORDS_CONSULTED)
    for probability, source, word, _ in words:
        token = source.trie.tokens[word]
        total += probability
        if token == source.typed:
            for mark, share in _MARKS.items():
                chances[mark] += probability * share
            continue
        if (shown := on_bar.get(token)) and shown.startswith(typed):
            chances[shown[len(typed) :]] += probability * _BEFORE_MARK
            probability *= _TYPES_ON
        key = token[len(source.typed)] if token.startswith(source.typed) else ""
        if not typed:
            capital = 1.0 if cursor.case else source.trie.capitals[word] / 255.0
            chances[case.capitalise(key)] += probability * capital
            probability *= 1 - capital
        chances[key] += probability
    return chances, total


def _add_other_openings(chances: dict[str, float], cursor: Cursor, rest: float) -> None:
    """`rest` is the probability of all but the likeliest words."""
    for key, share in cursor.model.initials.items():
        chances[cursor.model.case.capitalise(key) if cursor.case else key] += rest * share
    for mark, key in _OPENINGS.items():
        chances[key] += cursor.chance_of(mark)
    number = cursor.chance_of(NUMBER)
    for digit, share in _FIRST_DIGITS.items():
        chances[digit] += number * share
