"""How a word is written after the words before it. Compiled, with the types in the .pxd file."""

from foreword.model import header, pages
from foreword.model.header import Trait, Vocabulary
from foreword.sorted_numbers import SortedNumbers

_HAS_FORMS, _ANY_WORD, _WORD_BITS = int(Trait.HAS_FORMS), header.ANY_WORD, pages.MAX_WORD_BITS


class Spellings:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._tokens, self._usual = vocabulary.tokens, vocabulary.spellings
        self._traits, self._forms = vocabulary.traits, vocabulary.forms
        self._keys = SortedNumbers(vocabulary.forms.keys)

    def usual(self, word: int) -> str:
        return self._usual[word] or self._tokens[word]

    def after(self, history: tuple[int, ...], word: int) -> str:
        """In mid-sentence, by the longest context that has a form of its own."""
        if history and self._traits[word] & _HAS_FORMS:
            key, newest = word, history[-1]
            older = history[-2] if len(history) > 1 else _ANY_WORD
            key = (key << _WORD_BITS | newest) << _WORD_BITS
            if (at := self._keys.find(key | older)) < 0:
                at = self._keys.find(key | _ANY_WORD)
            if at >= 0:
                return self._forms.spellings[self._forms.choices[at]]
        return self.usual(word)
