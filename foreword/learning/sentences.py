"""What is kept of a message: its sentences, less anything that looks like a secret.

A stored sentence is a run of items, each a space, a token, a tab and a spelling. The spelling is
empty for a mark, and `=` if it is the token. An item with no token is a gap, which no phrase spans.
"""

from collections.abc import Set

import regex

from foreword.language import Language, get_language, language_codes
from foreword.learning.secrets import secret_chunks
from foreword.text import START, get_tokeniser

GAP = " \t"
_MOST_ITEMS = 40  # A longer sentence is stored as several.
_MOST_BYTES = 400

_spelling = regex.compile(r"(?<=\t)[^ ]+")
_items = regex.compile(r" ([^\t]*)\t[^ ]*")


def sentences_of(message: str, language: Language) -> list[str]:
    tokeniser = get_tokeniser(language)
    chunks = regex.findall(r"[^\s]+|[\n\r]", message)
    tokenised = [tokeniser.tokens(chunk + " ") for chunk in chunks]
    secret = secret_chunks(chunks, tokenised, language)
    sentences: list[list[str]] = [[_item(START, "")]]
    for at, tokens in enumerate(tokenised):
        if at in secret:
            tokens = [("", ""), *(token for token in tokens[-1:] if token[0] == START)]
        for token, spelling in tokens:
            items = sentences[-1]
            if token == START:
                sentences.append([_item(START, "")])
                continue
            if len(items) == _MOST_ITEMS or len("".join(items).encode()) > _MOST_BYTES:
                sentences.append(items := [GAP])
            items.append(_item(token, spelling))
    stored = (_without_shouting("".join(items)) for items in sentences)
    return [sentence for sentence in stored if _spelling.search(sentence)]


def forms_of(word: str) -> set[str]:
    """Its tokens under every language's rules for case, since any may have learned it."""
    return {get_language(code).fold(word) for code in language_codes()}


def without(forms: Set[str], sentence: str) -> str:
    """With a gap for each form, alone or before an apostrophe: "Zorb's", "Zorb'll", "Zorb'un"."""
    if not any(form in sentence for form in forms):
        return sentence
    return _items.sub(
        lambda item: GAP if item[1] in forms or item[1].partition("'")[0] in forms else item[0],
        sentence,
    )


def _without_shouting(sentence: str) -> str:
    """A sentence in capitals says nothing of how its words are spelled."""
    spellings = _spelling.findall(sentence)
    return (
        _spelling.sub("=", sentence)
        if spellings[1:] and all(map(str.isupper, spellings))
        else sentence
    )


def _item(token: str, spelling: str) -> str:
    return f" {token}\t{'=' if spelling and spelling == token else spelling}"
