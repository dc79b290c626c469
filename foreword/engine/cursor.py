# cython: annotation_typing=True
"""One model's reading of a request, and its n-grams as a source of words."""

import math
from collections.abc import Sequence

import cython

from foreword.engine.casing import Case, choose_case
from foreword.engine.context import Context, opens_sentence
from foreword.engine.model import Model
from foreword.engine.request import Options
from foreword.engine.source import Source
from foreword.keyboard import Tap
from foreword.model.distribution import Distribution
from foreword.text import MAX_WORD_LENGTH

_NEVER_SEEN_CAPITAL = 0.004
_SKIPS_SHIFT = 0.2  # People often type a name in lower case and let the keyboard mend it.
_LEAST_TYPED = 1e-3  # The share of a tap for the key in the text, if the tap gives it less.


class Cursor:
    """`typed` is the current word as it stands, `token` the same folded, and `word` its number."""

    def __init__(self, model: Model, text: str, options: Options, known: Context | None) -> None:
        """`known` is used again if it is this text's context."""
        self.model = model
        self.weight = 1.0
        typed = model.reader.typed(text)
        self.typed = typed or ""
        self.token = model.case.fold(self.typed)
        # False inside a number or an address. Folding can lengthen a word.
        self.has_word = typed is not None and len(self.token) <= MAX_WORD_LENGTH
        self.has_digit = not self.token.isalpha() and any(map(str.isdigit, self.token))
        self.word = model.trie.find(self.token)
        before = text[: len(text) - len(self.typed)]
        self.context = known if known and known.before == before else model.reader.context(before)
        self.opens = opens_sentence(self.context, self.typed)
        self.case = choose_case(
            self.typed, self.context, model, self.opens and not options.no_sentence_capitals
        )

    def source(self, distribution: Distribution, taps: Sequence[Tap]) -> Source:
        model = self.model
        source = Source(self, model.trie, distribution, model.errors, self.token, self.weight)
        source.ngrams = self.context.ngrams
        source.shifted = self.case > Case.SENTENCE
        if self.case is Case.SHIFT and not self.context.starts_sentence:
            source.if_lower = _NEVER_SEEN_CAPITAL
        elif self.case is Case.OWN and not self.context.starts_sentence:
            source.if_capital = _SKIPS_SHIFT
        if taps:
            self.give_taps(source, taps)
        return source

    def give_taps(self, source: Source, taps: Sequence[Tap]) -> None:
        """Taps go with characters, so they are of no use where folding has changed their number."""
        if source.typed == self.token and len(self.token) == len(self.typed):
            source.read_taps(self._costs(taps))

    def chance_of(self, mark: str) -> float:
        """The probability that this mark comes next, or 1 for no mark."""
        word = self.model.trie.find(mark)
        if word < 0 or not self.context.ngrams:
            return float(not mark)
        return self.context.ngrams.probability(word)

    def spelling(self, word: cython.int) -> str:
        """A small first letter is kept, unless this word or the one before calls for a capital."""
        model = self.model
        spelling = model.spellings.after(() if self.opens else self.context.history, word)
        is_title = spelling[0].isupper() and spelling.istitle()
        if is_title and self.typed[:1].islower() and not model.wants_capital(word):
            follows_word = bool(self.context.tokens and self.context.tokens[-1][1])
            if not follows_word or spelling == model.spellings.usual(word):
                spelling = model.trie.tokens[word][0] + spelling[1:]
        return spelling

    def _costs(self, taps: Sequence[Tap]) -> list[dict[int, float]]:
        """For each key of the word, the cost of each letter. A key with no tap was a clean hit."""
        costs = []
        for at, typed in enumerate(self.token, len(taps) - len(self.token)):
            shares: dict[str, float] = {}
            for key in taps[at].keys if at >= 0 else ():
                if len(letter := self.model.case.fold(key.text)) == 1 and key.probability:
                    shares[letter] = max(key.probability, shares.get(letter, 0))
            shares[typed] = max(shares.get(typed, 0), _LEAST_TYPED * sum(shares.values())) or 1
            total = sum(shares.values())
            costs.append({ord(k): math.log(total) - math.log(share) for k, share in shares.items()})
        return costs
