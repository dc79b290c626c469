"""Reading the text before a cursor: the word being typed, and what comes before it."""

from collections.abc import Collection

from foreword.block_list import BlockList
from foreword.engine.trie import Trie
from foreword.language import Language
from foreword.model.distribution import Distribution
from foreword.model.ngrams import History
from foreword.model.pages import MAX_ORDER
from foreword.text import LEADING_MARKS, MARKS, NUMBER, START, UNKNOWN, get_tokeniser, may_go_on

# A client need send no more than this.
TEXT_WINDOW = 512
# Counted from the word's start and not from the cursor, so that it stays put through a word.
_CONTEXT_WINDOW = 400
_ALWAYS_SPACED = (".", "!", "?", ",", ";", ":")
_PHRASE_TOKENS = 8  # As many as an offensive phrase or a threat may have.

Token = tuple[str, str]  # Folded, and as typed if it is a word.


class Context:
    """All that depends only on the text before the current word."""

    def __init__(self, before: str) -> None:
        self.before = before
        self.is_whole = len(before) < _CONTEXT_WINDOW
        # The part that is read. A long text is cut at a space.
        self.window = before if self.is_whole else before[-_CONTEXT_WINDOW:].partition(" ")[2]
        self.tokens: list[Token] = []  # The last few of the sentence, and START if they reach it.
        self.history: History = ()
        self.starts_sentence = False
        self.barred: Collection[str] = ()  # Words that would end an offensive phrase.
        # Set once they are fetched: the model's n-grams, and those with the neural model mixed in.
        self.ngrams: Distribution | None = None
        self.distribution: Distribution | None = None


class Reader:
    def __init__(
        self,
        language: Language,
        trie: Trie,
        order: int,
        shorthand: dict[str, str],
        block_list: BlockList,
    ) -> None:
        self._case = language.case
        self.tokeniser = get_tokeniser(language)
        self._trie = trie
        self._order = order
        self._shorthand = shorthand
        self._block_list = block_list
        self._triggers = frozenset(block_list.triggers)
        self._unknown = trie.find(UNKNOWN)

    def typed(self, text: str) -> str | None:
        """The word being typed, or None inside a number or an address."""
        chunk = text[chunk_start(text, len(text)) :]
        if not chunk or chunk.isalpha():
            return chunk
        typed = self.tokeniser.current_word(chunk)
        if typed is None:
            spelling = self.tokeniser.tokens(chunk)[-1][1]
            if chunk.endswith(spelling) and self._case.fold(spelling) in self._shorthand:
                return spelling
        return typed

    def context(self, before: str) -> Context:
        context = Context(before)
        context.tokens = tokens = self._last_tokens(context, MAX_ORDER - 1, self._shorthand)
        history, is_triggered, opens = [], False, bool(tokens) and tokens[0][0] == START
        for token, spelling in tokens:
            number = self._trie.find(token)
            if token == NUMBER and (term := self._trie.find(self._case.fold(spelling))) >= 0:
                number = term
            # A model that never saw a mark does better without it than with a gap.
            if number >= 0 or token not in MARKS:
                history.append(number if number >= 0 else self._unknown)
            opens = opens and (token == START or token in LEADING_MARKS)
            is_triggered = is_triggered or token in self._triggers
        context.history = tuple(history[max(0, len(history) - self._order + 1) :])
        context.starts_sentence = opens
        if is_triggered:
            phrase = self._last_tokens(context, _PHRASE_TOKENS, self._shorthand)
            context.barred = self._block_list.barred_after([token for token, _ in phrase])
        return context

    def as_typed(self, context: Context) -> list[str]:
        """The last two tokens as a profile has them, with shorthand left as it is."""
        return [token for token, _ in self._last_tokens(context, 2, {})]

    def _last_tokens(self, context: Context, count: int, shorthand: dict[str, str]) -> list[Token]:
        """Those of the current sentence, with `shorthand` written out."""
        tokens: list[Token] = []
        window = context.window
        end = len(window)
        while end > 0:
            start = chunk_start(window, end)
            # The space after a chunk tells a dash from a hyphen, and an end from a decimal point.
            chunk = window[start:end]
            is_spaced = end < len(window) or chunk.endswith(_ALWAYS_SPACED)
            end = start - 1
            for token in reversed(self.tokeniser.chunk_tokens(chunk, is_spaced)):
                text, spelling = token
                full = shorthand.get(spelling.lower() if text == NUMBER else text)
                if full and spelling:
                    tokens += [(each, "") for each, _ in reversed(self.tokeniser.tokens(full))]
                else:
                    tokens.append(token)
                if text == START or len(tokens) >= count:
                    del tokens[count:]
                    tokens.reverse()
                    return tokens
        if context.is_whole:
            tokens.append((START, ""))
        tokens.reverse()
        return tokens


def chunk_start(text: str, at: int) -> int:
    """Where the run without a space that reaches to `at` begins."""
    while at and text[at - 1] != " ":
        at -= 1
    return at


def opens_sentence(context: Context, typed: str) -> bool:
    """After `"Why?" `, a small letter shows that the sentence goes on."""
    return context.starts_sentence and not (typed[:1].islower() and may_go_on(context.before))
