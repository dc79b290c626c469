"""The probability of a text under a model's n-grams, as KenLM gives it for the same tokens."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from foreword.engine.model import Model
from foreword.engine.needs import Need, distribution
from foreword.text import END, MARKS, NUMBER, START, UNKNOWN, get_tokeniser


@dataclass
class Score:
    """`tokens` counts words, marks and sentence ends. `unknown` counts words alone."""

    log10_probability: float = 0.0
    tokens: int = 0
    words: int = 0
    unknown: int = 0

    @property
    def perplexity(self) -> float:
        return 10 ** (-self.log10_probability / self.tokens) if self.tokens else math.nan

    def add(self, model: Model, text: str) -> Iterator[Need]:
        """A token that the model lacks is scored as its placeholder for those."""
        find, length = model.trie.find, model.ngrams.description.order - 1
        tokens = get_tokeniser(model.language).tokens(text + " ")
        for is_end, sentence in groupby(tokens, lambda token: token[0] == START):
            if is_end:
                continue
            history = [find(START)]
            for token, spelling in (*sentence, (END, "")):
                word = find(model.case.fold(spelling)) if token == NUMBER else -1
                word = word if word >= 0 else find(token)
                if token == UNKNOWN or not (token[0] == "<" or token in MARKS):
                    self.words += 1
                    self.unknown += word < 0 or token == UNKNOWN
                word = word if word >= 0 else find(UNKNOWN)
                context = tuple(history[max(0, len(history) - length) :])
                words, _ = yield from distribution(model, context)
                self.log10_probability -= words.cost(word) / math.log(10)
                self.tokens += 1
                history.append(word)
