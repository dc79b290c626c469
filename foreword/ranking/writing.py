"""From scored words to suggestions, as they should be inserted."""

import regex

from foreword.language import APOSTROPHES, Language
from foreword.model.distribution import Scored
from foreword.model.header import Vocabulary
from foreword.ranking.casing import Case, apostrophe_style, in_case
from foreword.ranking.context import Cursor
from foreword.ranking.prefixes import Prefix
from foreword.ranking.types import Kind, Word
from foreword.text import MAX_WORD_LENGTH

_PREDICTION, _COMPLETION, _CORRECTION = Kind
_rest_of_word = regex.compile(rf"(?:[{APOSTROPHES}]?[\p{{L}}\p{{M}}])*").match


class Writer:
    def __init__(self, vocabulary: Vocabulary, language: Language) -> None:
        pairs = zip(vocabulary.spellings, vocabulary.tokens, strict=True)
        self._spellings = [spelling or token for spelling, token in pairs]
        self._language = language

    def write(
        self,
        bar: list[Scored],
        spellings: dict[int, str],
        cursor: Cursor,
        prefix: Prefix,
        case: Case,
    ) -> list[Word]:
        """`spellings` take the place of the vocabulary's, and supply the words that it lacks."""
        typed = cursor.typed or ""
        plain = _COMPLETION if typed else _PREDICTION
        words: list[Word] = []
        for score, word, order in bar:
            if word in spellings:
                text = spellings[word]
                completes = self._language.fold(text).startswith(prefix.text)
            else:
                text = self._spellings[word]
                completes = prefix.low <= word < prefix.high
            if "'" in text:
                text = text.replace("'", apostrophe_style(typed, cursor.context))
            if case:
                text = in_case(text, case, typed, self._language)
                # "Maße" and "Masse" are one word in capitals.
                if text in [other[0] for other in words]:
                    continue
            words.append((text, score, plain if completes else _CORRECTION, order))
        return words


def rest_of_word(text_after: str) -> str:
    match = _rest_of_word(text_after[:MAX_WORD_LENGTH])
    return match[0] if match else ""
