"""Which keys and taps to answer before they come."""

from collections import defaultdict

from foreword.engine.mixture import Mixture
from foreword.engine.reply import Suggestion

_WORDS_CONSULTED = 50
_COVERED = 0.995
_MOST_KEYS = 24
_TYPES_ON = 0.05  # The chance that a typist passes over their word on the bar.
_BEFORE_MARK = 0.15  # The chance that a word is followed by punctuation, not a space.
_MARKS = {".": 0.5, ",": 0.25, "?": 0.15, "!": 0.1}


def likely_steps(mixture: Mixture, text: str, bar: list[Suggestion]) -> list[str | int]:
    """The index of each suggestion and a space, then what else may be added, likeliest first."""
    cursor = mixture.cursor
    if not cursor.has_word:
        return [*range(len(bar)), *" 0125.,3467:/89"]
    if text and not cursor.typed and not text[-1].isspace():
        return [*range(len(bar)), " "]
    typed, fold = cursor.typed, cursor.model.case.fold
    on_bar = {fold(suggestion.text): suggestion.text for suggestion in bar}
    chances: dict[str, float] = defaultdict(float)
    words = cursor.model.search.completions(mixture.models, mixture.unwanted, _WORDS_CONSULTED)
    for probability, source, word, _ in words:
        token = source.trie.tokens[word]
        if token == source.typed:
            for mark, share in _MARKS.items():
                chances[mark] += probability * share
            continue
        if (shown := on_bar.get(token)) and shown.startswith(typed):
            chances[shown[len(typed) :]] += probability * _BEFORE_MARK
            probability *= _TYPES_ON
        key = token[len(source.typed)] if token.startswith(source.typed) else ""
        if key and not typed and (cursor.case or source.trie.capitals[word] > 127):
            key = cursor.model.case.capitalise(key)
        chances[key] += probability
    chances.pop("", None)
    total = sum(probability for probability, _, _, _ in words) or 1.0
    # Inside a word, a letter that leads to no likely word is rare, and its bar is the dearest.
    others = 0.0 if typed else max(0.0, 1 - total)
    for rank, letter in enumerate("" if typed else cursor.model.letters[:_MOST_KEYS]):
        key = cursor.model.case.capitalise(letter) if cursor.case else letter
        chances[key] += others / (rank + 8) / 1.4  # A rough share by frequency, which sums to one.
    wanted = sum(chances.values()) - (1 - _COVERED) * (total + others)
    steps: list[str | int] = [*range(len(bar)), *(" " if typed else "")]
    for key in sorted(chances, key=chances.__getitem__, reverse=True)[:_MOST_KEYS]:
        if wanted <= 0:
            break
        steps.append(key)
        wanted -= chances[key]
    return steps
