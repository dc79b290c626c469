"""Which keys to answer before they are pressed."""

from collections import defaultdict

from foreword.model.distribution import Distribution
from foreword.ranking.context import Cursor
from foreword.ranking.ranker import Ranker
from foreword.ranking.types import Bar

MAX_SUGGESTIONS = 10  # With look-ahead, since each gets a bar of as many again.
BYTES_PER_SUGGESTION = 680  # So a reply with three is about 2 KB.

_MOST_KEYS = 30
_ENOUGH_KEYS = 14  # Common letters make up this many, for words that the model lacks.
_WORDS_CONSULTED = 100
# A typist is taken to tap a word that is on the bar, but not always.
_TYPES_ON = 0.1
# What follows a whole word, as shares of its probability.
_AFTER_A_WORD = {" ": 1.0, ".": 0.9, ",": 0.8, "?": 0.5, "!": 0.4, "'": 0.1}
_AFTER_PUNCTUATION = " ."


def likely_keys(
    ranker: Ranker, cursor: Cursor, distribution: Distribution, bar: Bar, text: str
) -> list[str]:
    """Space, then the rest of each word on the bar, then single keys, likeliest first."""
    typed = cursor.typed
    if typed is None:
        return list(" 0125.,3467:/89")
    on_bar = [word for word, _, _, _ in bar.words]
    chances: dict[str, float] = defaultdict(float)
    for word, probability, _, _ in ranker.likely_words(cursor, distribution, _WORDS_CONSULTED):
        key = word[len(typed) : len(typed) + 1]
        if key:
            chances[key] += probability * (_TYPES_ON if word in on_bar else 1)
        else:
            for mark, share in _AFTER_A_WORD.items():
                chances[mark] += probability * share
    first = _AFTER_PUNCTUATION if text and not typed and not text[-1].isspace() else " "
    rests = [word[len(typed) :] for word in on_bar if word.startswith(typed)]
    keys = [*first, *filter(None, rests), *sorted(chances, key=lambda key: -chances[key])]
    keys = list(dict.fromkeys(keys if chances else [*keys, *".,"]))
    wanted = _ENOUGH_KEYS if typed else _MOST_KEYS
    return list(dict.fromkeys([*keys, *ranker.letters]))[: min(_MOST_KEYS, max(wanted, len(keys)))]
