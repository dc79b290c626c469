"""What is kept of a message: its sentences, less anything that looks like a secret.

A stored sentence is a run of items, each a space, a token, a tab and a spelling. The spelling is
empty for a mark, and `=` if it is the token. An item with no token is a gap, which no phrase spans.
An emoji is a mark whose token is `<emoji>` and then the emoji itself.
"""

from collections.abc import Iterator, Set

import regex
from emoji import emoji_list, is_emoji

from foreword.language import Language, get_language, language_codes
from foreword.learning.favourites import plain
from foreword.learning.secrets import Tokens, secret_chunks
from foreword.text import EMOJI, START, get_tokeniser

GAP = " \t"
_MOST_ITEMS = 40  # A longer sentence is stored as several.
_MOST_BYTES = 400

_spelling = regex.compile(r"(?<=\t)[^ ]+")
_has_content = regex.compile(rf"\t[^ ]|{EMOJI}[^\t]").search
_items = regex.compile(r" ([^\t]*)\t[^ ]*")


def sentences_of(message: str, language: Language) -> list[str]:
    tokeniser = get_tokeniser(language)
    chunks = regex.findall(r"[^\s]+|[\n\r]", message)
    tokenised = [tokeniser.chunk_tokens(chunk, True) for chunk in chunks]
    secret = secret_chunks(chunks, tokenised, language)
    sentences: list[list[str]] = [[_item(START, "")]]
    for at, tokens in enumerate(tokenised):
        if at in secret:
            tokens = [("", ""), *(token for token in tokens[-1:] if token[0] == START)]
        for token, spelling in _with_emoji(tokens, chunks[at]):
            items = sentences[-1]
            if is_stored_emoji(token) and len(items) == 1 and sentences[1:]:
                # In "Happy birthday! 🎂" it belongs to the sentence that has just ended.
                items = sentences[-2] if _has_room(sentences[-2]) else items
            if token == START:
                sentences.append([_item(START, "")])
                continue
            if not _has_room(items):
                sentences.append(items := [GAP])
            items.append(_item(token, spelling))
    stored = (_without_shouting("".join(items)) for items in sentences)
    return [sentence for sentence in stored if _has_content(sentence)]


def is_stored_emoji(token: str) -> bool:
    return token.startswith(EMOJI) and token != EMOJI


def forms_of(word: str) -> set[str]:
    """Its tokens under every language's rules for case, since any may have learned it."""
    if is_emoji(word):
        return {EMOJI + plain(word)}
    return {get_language(code).case.fold(word) for code in language_codes()}


def without(forms: Set[str], sentence: str) -> str:
    """With a gap for each form, alone or before an apostrophe: "Zorb's", "Zorb'll", "Zorb'un"."""

    def kept(item: regex.Match[str]) -> str:
        if is_stored_emoji(item[1]):
            return _item(EMOJI, "") if plain(item[1]) in forms else item[0]
        return GAP if item[1] in forms or item[1].partition("'")[0] in forms else item[0]

    searched = plain(sentence) if any(map(is_stored_emoji, forms)) else sentence
    return _items.sub(kept, sentence) if any(form in searched for form in forms) else sentence


def _with_emoji(tokens: Tokens, chunk: str) -> Iterator[tuple[str, str]]:
    """Puts a chunk's emoji in place of their placeholders. An emoticon keeps its placeholder."""
    runs = filter(None, map(emoji_list, regex.splititer(r"\p{L}+", chunk)))
    for token in tokens:
        if token[0] == EMOJI and (run := next(runs, None)):
            yield from dict.fromkeys((EMOJI + found["emoji"], "") for found in run)
        else:
            yield token


def _has_room(items: list[str]) -> bool:
    return len(items) < _MOST_ITEMS and len("".join(items).encode()) <= _MOST_BYTES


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
