"""Words from outside the model: the message so far, a request's own words, and a profile."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from foreword.language import Language
from foreword.model.distribution import Distribution, Scored
from foreword.model.ngrams import NgramModel
from foreword.ranking.context import Token
from foreword.ranking.types import Hint
from foreword.ranking.weakly import weakly
from foreword.sorted_words import range_of

_USED_BEFORE = 0.001  # Added to a rare word's probability for each use in the message.
OWN_WORD = 0.005  # Added for a request's extra word.


class Hints:
    def __init__(
        self,
        model: NgramModel,
        language: Language,
        allowed: Sequence[float],
        blocks: Callable[[str], bool],
    ) -> None:
        self._vocabulary = model.vocabulary
        self._closed = model.description.closed_vocabulary
        self._language = language
        self._allowed = allowed
        self._blocks = blocks
        self._find = lru_cache(8192)(model.vocabulary.find)
        # A client sends the same list with every key.
        self._indexed = lru_cache(64)(weakly(self._index))

    def from_message(self, prefix: str, rare: Sequence[Token]) -> list[Hint]:
        hints = []
        for text, number, spelling, _ in rare:
            if not text.startswith(prefix):
                continue
            if self._vocabulary.tokens[number] == text:
                if self._allowed[number]:
                    hints.append(Hint(text, "", _USED_BEFORE))
            # An unknown word is as likely a typo as not, unless it is written as a name.
            elif not spelling.islower() and not self._closed:
                hints.append(Hint(text, spelling, _USED_BEFORE))
        return hints

    def from_list(self, prefix: str, words: Sequence[str]) -> list[Hint]:
        tokens, hints = self._indexed(tuple(words))
        return hints[slice(*range_of(tokens, prefix))]

    def add_to(
        self,
        bar: list[Scored],
        hints: list[Hint],
        distribution: Distribution,
        weights: Sequence[float],
        spellings: dict[int, str],
    ) -> list[Scored]:
        """Numbers the words that the model lacks past its own, and notes them in `spellings`."""
        scored = {word: (score, word, order) for score, word, order in bar}
        unknown: dict[str, int] = {}
        for token, spelling, added in hints:
            if self._blocks(token):
                continue
            word = self._find(token)
            if word < 0:
                word = unknown.setdefault(token, len(weights) + len(unknown))
                spellings.setdefault(word, token)
                score, _, order = scored.get(word, (0.0, word, 0))
            elif word in scored:
                score, _, order = scored[word]
            else:
                score, _, order = distribution.score(word)
                score *= weights[word]
            scored[word] = (score + added, word, order)
            if spelling:
                spellings[word] = spelling
        return sorted(scored.values(), reverse=True)

    def _index(self, words: tuple[str, ...]) -> tuple[list[str], list[Hint]]:
        spellings = {self._language.fold(word): word for word in map(str.strip, words) if word}
        tokens = sorted(spellings)
        return tokens, [Hint(token, spellings[token], OWN_WORD) for token in tokens]
