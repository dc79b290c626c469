"""Reading the text before a cursor: the word being typed, and what comes before it."""

import re
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from foreword.block_list import BlockList
from foreword.language import Language
from foreword.model.distribution import Distribution
from foreword.model.ngrams import NgramModel
from foreword.model.pages import MAX_ORDER
from foreword.ranking.weakly import weakly
from foreword.text import LEADING_MARKS, MARKS, START, UNKNOWN, get_tokeniser

# A client need send no more than this.
TEXT_WINDOW = 512
# Counted from the word's start and not from the cursor, so that it stays put through a word.
_CONTEXT_WINDOW = 400
# Contexts are weighed in rare words, of which a usual one has a few, and a long one hundreds.
_ROOM, _BARE_CONTEXT = 100_000, 20
_CHUNKS_HELD = 12_000
_LONGEST_CHUNK_HELD = 16  # A longer one seldom comes again, and may have any number of tokens.
# Below this probability, a word is likelier for having been used in the message already.
_RARE = 2e-4

_chunks = re.compile("[^ ]* |[^ ]+").findall
_make = tuple.__new__


class Token(NamedTuple):
    text: str
    number: int  # In the vocabulary; that of the placeholder if it is not there.
    spelling: str  # As typed, if it is a word.
    typed: str  # The same as `text`, except for shorthand.


class Chunk(NamedTuple):
    """What lies between two spaces."""

    tokens: tuple[Token, ...]
    rare: tuple[Token, ...]


# A message's rare words by first letter, once for each use.
Rare = dict[str, tuple[Token, ...]]


class Context:
    """All that depends only on the text before the current word, which its letters then share."""

    __slots__ = (
        "barred",
        "before",
        "distribution",
        "history",
        "rare",
        "sentence",
        "starts_sentence",
        "weight",
    )

    def __init__(self, before: str, sentence: list[Token], history: list[int], rare: Rare) -> None:
        self.before = before
        self.sentence = sentence  # Its last few tokens, and START if they reach back to it.
        self.history = history
        self.starts_sentence = bool(sentence) and sentence[0].text == START
        for token in sentence[1:]:
            if token.text not in LEADING_MARKS:
                self.starts_sentence = False
                break
        self.rare = rare
        self.barred: Sequence[str] = ()  # Words that would end an offensive phrase.
        self.weight = sum(map(len, rare.values()), _BARE_CONTEXT)
        # Left for whoever has the store, and set only from whole rows.
        self.distribution: Distribution | None = None


class Cursor(NamedTuple):
    context: Context
    typed: str | None  # None inside a number or an address.


class Reader:
    def __init__(
        self,
        model: NgramModel,
        language: Language,
        shorthand: Mapping[str, str],
        block_list: BlockList,
    ) -> None:
        self._vocabulary = model.vocabulary
        self._codec = model.codec
        self._history_length = model.description.order - 1
        self._language = language
        self._tokeniser = get_tokeniser(language)
        self._shorthand = shorthand
        self._block_list = block_list
        self._unknown = self._vocabulary.find(UNKNOWN)
        self._start = Context("", [self._token(START, "", START)], [], {})
        self._cut_short = Context("", [], [], {})
        self._chunk = lru_cache(_CHUNKS_HELD)(weakly(self._read_chunk))
        self._typed = lru_cache(_CHUNKS_HELD // 8)(weakly(self._current_word))
        self._contexts: OrderedDict[str, Context] = OrderedDict()
        self._room = _ROOM

    def read(self, text: str) -> Cursor:
        text = text[-TEXT_WINDOW:]
        chunk = text[text.rfind(" ") + 1 :]
        typed = chunk if not chunk or chunk.isalpha() else self._typed(chunk)
        before = (text[: -len(typed)] if typed else text)[-_CONTEXT_WINDOW:]
        if not (context := self._contexts.get(before)):
            context = self._contexts[before] = self._read_context(before)
            self._room -= context.weight
            while self._room < 0:
                self._room += self._contexts.popitem(last=False)[1].weight
        return _make(Cursor, (context, typed))

    def _current_word(self, chunk: str) -> str | None:
        typed = self._tokeniser.current_word(chunk)
        if typed is None:
            spelling = self._tokeniser.tokens(chunk)[-1][1]
            if chunk.endswith(spelling) and self._language.fold(spelling) in self._shorthand:
                return spelling
        return typed

    def _read_context(self, before: str) -> Context:
        """It reads on from the word before, if typing has left that word's context here."""
        if len(before) == _CONTEXT_WINDOW:  # Its first chunk may have been cut in the middle.
            earlier, rest = self._cut_short, before.partition(" ")[2]
        else:
            earlier = self._contexts.get(_less_a_chunk(before), self._start)
            rest = before[len(earlier.before) :]
            # The one before that has been typed past. Its memory is quickest to reuse now.
            if (passed := _less_a_chunk(earlier.before)) and passed in self._contexts:
                self._room += self._contexts.pop(passed).weight
        # A chunk keeps its space, which tells a dash from a hyphen. One is assumed after a mark
        # that is always followed by one.
        if rest.endswith((".", "!", "?", ",", ";", ":")):
            rest += " "
        tokens, rare = earlier.sentence.copy(), earlier.rare.copy()
        for chunk in _chunks(rest):
            read = self._chunk if len(chunk) <= _LONGEST_CHUNK_HELD else self._read_chunk
            chunk_tokens, chunk_rare = read(chunk)
            tokens += chunk_tokens
            for token in chunk_rare:
                initial = token.text[0]
                rare[initial] = (*rare[initial], token) if initial in rare else (token,)
        sentence: list[Token] = []
        history: list[int] = []
        for token in reversed(tokens):
            sentence.append(token)
            # A model that never saw a mark does better without it than with a gap.
            if token.number != self._unknown or token.text not in MARKS:
                history.append(token.number)
            if token.text == START or len(history) == MAX_ORDER - 1:
                break
        sentence.reverse()
        context = Context(before, sentence, history[: self._history_length][::-1], rare)
        context.barred = self._block_list.barred_after([token.text for token in sentence])
        return context

    def _read_chunk(self, chunk: str) -> Chunk:
        tokens: list[Token] = []
        for text, spelling in self._tokeniser.tokens(chunk):
            if full := self._shorthand.get(short := self._language.fold(spelling)):
                tokens += (self._token(text, "", short) for text, _ in self._tokeniser.tokens(full))
            else:
                tokens.append(self._token(text, spelling if text[0] != "<" else "", text))
        return Chunk(tuple(tokens), tuple(filter(self._is_rare, tokens)))

    def _token(self, text: str, spelling: str, typed: str) -> Token:
        number = self._vocabulary.find(text)
        return Token(text, number if number >= 0 else self._unknown, spelling, typed)

    def _is_rare(self, token: Token) -> bool:
        cost = self._vocabulary.unigrams[token.number] & self._codec.cost_mask
        rare = token.number == self._unknown or self._codec.probabilities[cost] < _RARE
        return rare and bool(token.spelling)


def _less_a_chunk(text: str) -> str:
    return text[: text.rfind(" ", 0, -1) + 1]
