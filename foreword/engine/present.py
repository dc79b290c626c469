"""From the search's candidates to suggestions, as they should be inserted."""

import regex

from foreword.engine.casing import Case, apostrophe_style, in_case, with_typed_capitals
from foreword.engine.cursor import Cursor
from foreword.engine.reply import Kind, Suggestion
from foreword.engine.search import Candidate
from foreword.letter_case import APOSTROPHES
from foreword.text import MAX_WORD_LENGTH, is_word

_rest_of_word = regex.compile(rf"(?:[{APOSTROPHES}]?[\p{{L}}\p{{M}}])*").match


def present(
    candidates: list[Candidate], scale: float, after: str, kind: Kind | None = None
) -> list[Suggestion]:
    """`scale` makes probabilities of the scores, and `after` is the rest of the current word."""
    suggestions: list[Suggestion] = []
    for score, source, word, order in candidates:
        owner, token = source.owner, source.trie.tokens[word]
        if source.ngrams is not None:
            cursor = owner
            text = written(cursor.spelling(word), cursor)
        elif is_word(text := owner.spelling(token)) or source.pinned:
            text = written(text, owner.cursor)
        if kind or source.pinned or not token.startswith(source.typed):
            its_kind = Kind.CORRECTION
        else:
            its_kind = Kind.COMPLETION if source.typed else Kind.PREDICTION
        for other in suggestions:
            if other.text == text:  # "Maße" and "Masse" are one word in capitals.
                break
        else:
            probability = min(1.0, score * scale)
            fields = text, probability, owner.typed, False, its_kind, order, after
            suggestions.append(tuple.__new__(Suggestion, fields))  # A third of a call's time.
    return suggestions


def written(spelling: str, cursor: Cursor) -> str:
    """A word in the case, and with the apostrophe, that this cursor calls for."""
    typed = cursor.typed
    if "'" in spelling:
        spelling = spelling.replace("'", apostrophe_style(typed, cursor.context))
    if cursor.case is not Case.OWN:
        spelling = in_case(spelling, cursor.case, typed, cursor.model.case)
    if typed[1:] and not typed[1:].islower():
        spelling = with_typed_capitals(spelling, typed)
    return spelling


def rest_of_word(text_after: str) -> str:
    match = _rest_of_word(text_after[:MAX_WORD_LENGTH])
    return match[0] if match else ""
