"""The case and the style of apostrophe that a typist wants."""

from enum import IntEnum
from itertools import pairwise

from foreword.engine.context import Context
from foreword.engine.model import Model
from foreword.letter_case import APOSTROPHES, LetterCase
from foreword.text import START


class Case(IntEnum):
    OWN = 0  # As the word is written in mid-sentence.
    SENTENCE = 1  # With a capital, unless it has one elsewhere, as "iPhone" does.
    SHIFT = 2  # The typist began it with a capital.
    CAPITALS = 3


def choose_case(typed: str, context: Context, model: Model, opens_sentence: bool) -> Case:
    if typed and not typed[0].isupper():
        return Case.SENTENCE if opens_sentence else Case.OWN
    if typed and not typed.isupper():
        return Case.SHIFT
    if sum(map(str.isupper, typed)) > 1 or _in_capitals(context, model, bool(typed)):
        return Case.CAPITALS
    if typed:
        return Case.SHIFT
    return Case.SENTENCE if opens_sentence else Case.OWN


def _in_capitals(context: Context, model: Model, shifted: bool) -> bool:
    """One word in capitals is an acronym or emphasis. Two are a habit."""
    words = []
    for token, spelling in reversed(context.tokens):
        if spelling and token[0] != "<":
            if not spelling.isupper():
                break
            words.append(token)
    else:
        # So is one that opens a sentence, if the next begins with a capital too.
        if shifted and words and context.tokens[0][0] == START:
            words *= 2
    if len(words) < 2:
        return False
    for token in words:
        word = model.trie.find(token) if len(token) > 1 else -1
        if word >= 0 and not model.spellings.usual(word).isupper():
            return True
    return False


def apostrophe_style(typed: str, context: Context) -> str:
    """The apostrophe in this word, or else the curly one if the text has that and no other."""
    if not typed.isalpha():
        for mark in APOSTROPHES:
            if mark in typed:
                return mark
    return "’" if "’" in context.before and "'" not in context.before else "'"


def in_case(spelling: str, case: Case, typed: str, letters: LetterCase) -> str:
    if case is Case.CAPITALS:
        # "TV" goes on to "TVs", and "I" in capitals to "I'M".
        keeps = len(typed) > 1 and spelling.startswith(typed)
        return spelling if keeps else letters.upper(spelling)
    return letters.capitalise(spelling) if spelling.partition(" ")[0].islower() else spelling


def with_typed_capitals(text: str, typed: str) -> str:
    """A capital after a small letter, as in "FreeB", is no slip of the shift key."""
    if not any(one.islower() and other.isupper() for one, other in pairwise(typed)):
        return text
    pairs = zip(typed, text, strict=False)
    head = "".join(key if key.isupper() and key.lower() == own else own for key, own in pairs)
    return head + text[len(head) :]
