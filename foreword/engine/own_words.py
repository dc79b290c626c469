"""Sources of words other than a model: the message so far, `extra_words`, and shorthand."""

from array import array
from collections.abc import Mapping, Sequence

from cython.cimports.libc.math import log

from foreword.engine.cursor import Cursor
from foreword.engine.fitted import FITTED
from foreword.engine.model import Model
from foreword.engine.source import Source
from foreword.engine.trie import Mask, Trie
from foreword.model.distribution import Distribution, Layout, Row
from foreword.model.pages import Packing
from foreword.text import LEADING_MARKS, MAX_WORD_LENGTH, START, is_word

_EXTRA_WORD = 0.005  # The probability that `extra_words` gives a word.
_SHORT_FORM = 1e-4  # One letter is more often the start of a word; more are surely the shorthand.
_FEW = Packing(1 << 16)
_OFFERED = bytes([Mask.OFFERED])


class OwnWords:
    """The owner of such a source: how its words are spelt, and what they replace."""

    def __init__(self, cursor: Cursor, spellings: Mapping[str, str], known: bool) -> None:
        self.cursor = cursor
        self.spellings = spellings  # By token. The model spells the others.
        self.known = known  # The typist means the current word, so it is not to be corrected.
        self.typed = cursor.typed

    def spelling(self, token: str) -> str:
        if spelling := self.spellings.get(token):
            return spelling
        word = self.cursor.model.trie.find(token)
        return self.cursor.spelling(word) if word >= 0 else token


def _source(owner: OwnWords, probabilities: dict[str, float], typed: str) -> Source:
    """A few words that have passed the block list."""
    tokens, entries = sorted(probabilities), array("I")
    for word, token in enumerate(tokens):
        cost = -log(min(1.0, probabilities[token])) / _FEW.cost_step
        entries.append(word << _FEW.cost_bits | int(cost + 0.5))
    words = Distribution(Row(entries.tobytes(), Layout(tokens), 1.0, 1))
    trie = Trie(tokens, words, _OFFERED * len(tokens), bytes(len(tokens)))
    source = Source(owner, trie, words, owner.cursor.model.errors, typed[:MAX_WORD_LENGTH])
    source.least_keys = 1
    return source


def _may_offer(model: Model, token: str) -> bool:
    return not model.blocks(token, model.trie.find(token))


def from_message(cursor: Cursor) -> Source | None:
    """A rare word is likelier for having been used. Only those that begin as typed can matter."""
    model, window, initial = cursor.model, cursor.context.window, cursor.token[0]
    probabilities: dict[str, float] = {}
    names: dict[str, str] = {}
    known, rare_cost = False, FITTED["message"]["rare_cost"]
    for start, end in _chunks_with(window, initial, model.case.capitalise(initial)[0]):
        for token, spelling in model.reader.tokeniser.chunk_tokens(window[start:end], False):
            if not spelling or token[0] != initial:
                continue
            if (word := model.trie.find(token)) >= 0:
                if model.ngrams.unigrams.cost(word) < rare_cost or not model.offers(token):
                    continue
            # An unknown word is as likely a typo as not, unless it is written as a name.
            elif spelling.islower() or model.is_closed or not _may_offer(model, token):
                continue
            elif not _opens_sentence(model, window[:start]):
                names[token] = spelling
            elif cursor.typed[0].isupper():
                names.setdefault(token, spelling)
            else:
                continue
            probabilities[token] = probabilities.get(token, 0) + FITTED["message"]["used_before"]
            if token == cursor.token and not spelling.islower():
                known = known or not _opens_sentence(model, window[:start])
    if not probabilities:
        return None
    return _source(OwnWords(cursor, names, known), probabilities, cursor.token)


def _chunks_with(text: str, small: str, capital: str) -> list[tuple[int, int]]:
    """The spans between spaces in which a word may begin with one of two letters."""
    spans, start, is_wanted, previous = [], 0, False, " "
    for at, letter in enumerate(text):
        if letter == " ":
            if is_wanted:
                spans.append((start, at))
            start, is_wanted = at + 1, False
        elif letter in (small, capital) and not previous.isalpha():
            is_wanted = True
        previous = letter
    return [*spans, (start, len(text))] if is_wanted else spans


def _opens_sentence(model: Model, before: str) -> bool:
    for chunk in reversed(before.split(" ")):
        for token, _ in reversed(model.reader.tokeniser.chunk_tokens(chunk, True)):
            if token not in LEADING_MARKS:
                return token == START
    return True


def from_list(cursor: Cursor, text: str, entries: Sequence[str]) -> list[Source]:
    """An entry that is more than a word, such as an address, may have begun before the word."""
    model, fold = cursor.model, cursor.model.language.case.fold
    tail = text[-MAX_WORD_LENGTH:]
    starts = [at for at in range(len(tail)) if not (at and tail[at - 1].isalnum())]
    tails = {tail[at:]: fold(tail[at:]) for at in starts if tail[at] != " "}
    initials = {token[:1] for token in (cursor.token, *tails.values())}
    by_typed: dict[str, dict[str, str]] = {}
    for entry in map(str.strip, entries):
        if not entry or fold(entry[0])[:1] not in initials:
            continue
        token = fold(entry)
        longer = () if is_word(entry) else tails
        typed = next((each for each in longer if token.startswith(tails[each])), None)
        if typed is None and cursor.has_word and cursor.token[:1] == token[0]:
            typed = cursor.typed
        if typed and _may_offer(model, token):
            by_typed.setdefault(typed, {})[token] = entry
    sources = []
    for typed, spellings in by_typed.items():
        owner = OwnWords(cursor, spellings, fold(typed) in spellings or typed != cursor.typed)
        owner.typed = typed
        sources.append(_source(owner, dict.fromkeys(spellings, _EXTRA_WORD), fold(typed)))
    return sources


def full_form(cursor: Cursor) -> str:
    """What shorthand stands for, or an elision that lacks its apostrophe, as "cest" does."""
    model, token = cursor.model, cursor.token
    if token in model.shorthand:
        return model.shorthand[token]
    for elided in model.language.elisions if cursor.word < 0 or not model.offers(token) else ():
        word = token.removeprefix(elided)
        elides = word != token and word[1:] and word[0] in model.language.vowels + "h"
        if elides and model.offers(word) and not model.lists(token, cursor.word):
            return f"{elided}'{word}"
    return ""


def from_full_form(cursor: Cursor, full: str) -> Source | None:
    model = cursor.model
    token = model.case.fold(full)
    if not _may_offer(model, token) or (model.is_closed and not model.offers(token)):
        return None
    owner = OwnWords(cursor, {} if full == token else {token: full}, False)
    source = _source(owner, {token: 1 if cursor.token[1:] else _SHORT_FORM}, token)
    source.pinned, source.least_keys = True, len(source.typed)
    return source
