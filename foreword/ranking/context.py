"""Reading the text before a cursor: the word being typed, and what comes before it."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from foreword.language import Language
from foreword.model.distribution import Distribution
from foreword.model.ngrams import NgramModel
from foreword.text import LEADING_MARKS, MARKS, START, UNKNOWN, get_tokeniser

# A client need send no more than this.
TEXT_WINDOW = 512
# Counted from the word's start and not from the cursor, so that it stays put through a word.
_CONTEXT_WINDOW = 400
_CONTEXTS_HELD = 4096
_CHUNKS_HELD = 32_768
# Below this probability, a word is likelier for having been used in the message already.
_RARE = 2e-4


class Token(NamedTuple):
    text: str
    number: int  # In the vocabulary; that of the placeholder if it is not there.
    spelling: str  # As typed, if it is a word.
    rare: bool
    typed: str  # The same as `text`, except for shorthand.


class Context:
    """All that depends only on the text before the current word, which its letters then share."""

    __slots__ = ("before", "distribution", "history", "recent", "sentence", "starts_sentence")

    def __init__(self, before: str, sentence: list[Token], history: list[int]) -> None:
        self.before = before
        self.sentence = sentence  # Its last few tokens, and START if they reach back to it.
        self.history = history
        self.starts_sentence = bool(sentence) and sentence[0].text == START
        for token in sentence[1:]:
            if token.text not in LEADING_MARKS:
                self.starts_sentence = False
                break
        self.recent: dict[str, list[Token]] | None = None
        # Left for whoever has the store, and set only from whole rows.
        self.distribution: Distribution | None = None


class Cursor(NamedTuple):
    context: Context
    typed: str | None  # None inside a number or an address.


class Reader:
    def __init__(self, model: NgramModel, language: Language, shorthand: Mapping[str, str]) -> None:
        self._vocabulary = model.vocabulary
        self._codec = model.codec
        self._history_length = model.description.order - 1
        self._language = language
        self._tokeniser = get_tokeniser(language)
        self._shorthand = shorthand
        self._unknown = self._vocabulary.find(UNKNOWN)
        self._start = self._token(START, "")
        self._chunk = lru_cache(_CHUNKS_HELD)(self._read_chunk)
        self._context = lru_cache(_CONTEXTS_HELD)(self._read_context)

    def read(self, text: str) -> Cursor:
        text = text[-TEXT_WINDOW:]
        chunk = text[text.rfind(" ") + 1 :]
        typed = chunk if not chunk or chunk.isalpha() else self._current_word(chunk)
        before = text[: -len(typed)] if typed else text
        return Cursor(self._context(before[-_CONTEXT_WINDOW:]), typed)

    def recent(self, context: Context) -> dict[str, list[Token]]:
        """The rare words of the message so far, by first letter, once for each use."""
        if context.recent is None:
            context.recent = {}
            for tokens in map(self._chunk, self._chunks(context.before)):
                for token in tokens:
                    if token.rare:
                        context.recent.setdefault(token.text[0], []).append(token)
        return context.recent

    def _current_word(self, chunk: str) -> str | None:
        typed = self._tokeniser.current_word(chunk)
        if typed is None:
            spelling = self._tokeniser.tokens(chunk)[-1][1]
            if chunk.endswith(spelling) and self._language.fold(spelling) in self._shorthand:
                return spelling
        return typed

    @staticmethod
    def _chunks(before: str) -> list[str]:
        """The runs between spaces. Each keeps its space, which tells a dash from a hyphen."""
        chunks = before.replace(" ", " \0").split("\0")
        if before.endswith((".", "!", "?", ",", ";", ":")):
            chunks[-1] += " "
        # The first may have been cut in the middle.
        return chunks[1:] if len(before) == _CONTEXT_WINDOW else chunks

    def _read_context(self, before: str) -> Context:
        newest_first: list[Token] = []
        history: list[int] = []
        for chunk in reversed(self._chunks(before)):
            for token in reversed(self._chunk(chunk)):
                newest_first.append(token)
                # A model that never saw a mark does better without it than with a gap.
                if token.number != self._unknown or token.text not in MARKS:
                    history.append(token.number)
                if token.text == START or len(history) == 4:
                    break
            else:
                continue
            break
        else:
            if len(before) < _CONTEXT_WINDOW:
                newest_first.append(self._start)
                history.append(self._start.number)
        return Context(before, newest_first[::-1], history[: self._history_length][::-1])

    def _read_chunk(self, chunk: str) -> tuple[Token, ...]:
        tokens: list[Token] = []
        for text, spelling in self._tokeniser.tokens(chunk):
            if full := self._shorthand.get(short := self._language.fold(spelling)):
                meant = (self._token(text, "") for text, _ in self._tokeniser.tokens(full))
                tokens += (token._replace(typed=short) for token in meant)
            else:
                tokens.append(self._token(text, spelling if text[0] != "<" else ""))
        return tuple(tokens)

    def _token(self, text: str, spelling: str) -> Token:
        number = self._vocabulary.find(text)
        if number < 0:
            return Token(text, self._unknown, spelling, bool(spelling), text)
        cost = self._vocabulary.unigrams[number] & self._codec.cost_mask
        rare = bool(spelling) and self._codec.probabilities[cost] < _RARE
        return Token(text, number, spelling, rare, text)
