"""The emoji in a profile: how much each is used, and after which words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import regex

_tones_and_selectors = regex.compile(r"[\p{Emoji_Modifier}\p{Variation_Selector}]")


def plain(emoji: str) -> str:
    """What all its skin tones and presentations have in common."""
    return _tones_and_selectors.sub("", emoji)


class Favourites:
    def __init__(self, uses: Iterable[tuple[str, str, float]]) -> None:
        """Each use is the word before it or an empty string, the emoji, and a weight."""
        # By word, and under the empty string for all words.
        self._weights: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self._uses: Counter[tuple[str, str]] = Counter()
        for word, emoji, weight in uses:
            for each in dict.fromkeys(("", word)):
                self._weights[each][emoji] += weight
                self._uses[each, emoji] += 1
        self._most_used = [(plain(emoji), emoji) for emoji in self._after("")]
        self.nbytes = 400 * len(self._uses)

    def first(self, word: str, offered: Sequence[str]) -> list[str]:
        """Those written after a word, then those of `offered` that are used most, then the rest."""
        wanted = set(map(plain, offered))
        used = [emoji for common, emoji in self._most_used if common in wanted]
        ordered: dict[str, str] = {}
        for emoji in (*(self._after(word) if word else ()), *used, *offered):
            ordered.setdefault(plain(emoji), emoji)
        return list(ordered.values())

    def phrases(self) -> list[tuple[str, int, float]]:
        """Each emoji alone and after each word: text, uses, weight."""
        return [
            (f"{word} {emoji}".lstrip(), uses, self._weights[word][emoji])
            for (word, emoji), uses in self._uses.items()
        ]

    def _after(self, word: str) -> list[str]:
        weights = self._weights.get(word, {})
        return sorted(weights, key=weights.__getitem__, reverse=True)
