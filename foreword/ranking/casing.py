"""The case and the style of apostrophe that a typist wants."""

from enum import IntEnum

from foreword.language import APOSTROPHES, Language
from foreword.model.header import Vocabulary
from foreword.ranking.context import Context
from foreword.text import START


class Case(IntEnum):
    OWN = 0  # As the word is written in mid-sentence.
    SENTENCE = 1  # With a capital, unless it has one elsewhere, as "iPhone" does.
    SHIFT = 2  # The typist began it with a capital.
    CAPITALS = 3


_OWN, _SENTENCE = Case.OWN, Case.SENTENCE  # Looking a member up is slow, and these are the usual.


def choose_case(typed: str, context: Context, vocabulary: Vocabulary, sentences: bool) -> Case:
    if typed and not typed[0].isupper():
        return _SENTENCE if sentences and context.starts_sentence else _OWN
    if typed and not typed.isupper():
        return Case.SHIFT
    if sum(map(str.isupper, typed)) > 1:
        return Case.CAPITALS
    if _in_capitals(context, vocabulary, bool(typed)):
        return Case.CAPITALS
    if typed:
        return Case.SHIFT
    return _SENTENCE if sentences and context.starts_sentence else _OWN


def _in_capitals(context: Context, vocabulary: Vocabulary, shifted: bool) -> bool:
    """One word in capitals is an acronym or emphasis. Two are a habit."""
    words = []
    for token in reversed(context.sentence):
        if token.spelling:
            if not token.spelling.isupper():
                break
            words.append(token)
    else:
        # So is one that opens a sentence, if the next begins with a capital too.
        if shifted and words and context.sentence[0].text == START:
            words *= 2
    return len(words) > 1 and any(
        len(token.text) > 1
        and vocabulary.tokens[token.number] == token.text
        and not vocabulary.spelling(token.number).isupper()
        for token in words
    )


def apostrophe_style(typed: str, context: Context) -> str:
    """The apostrophe in this word, or else the curly one if the text has that and no other."""
    if not typed.isalpha():
        for mark in APOSTROPHES:
            if mark in typed:
                return mark
    return "’" if "’" in context.before and "'" not in context.before else "'"


def in_case(spelling: str, case: Case, typed: str, language: Language) -> str:
    if case is Case.CAPITALS:
        # "TV" goes on to "TVs", and "I" in capitals to "I'M".
        keeps = len(typed) > 1 and spelling.startswith(typed)
        return spelling if keeps else language.upper(spelling)
    return language.capitalise(spelling) if spelling.islower() else spelling
