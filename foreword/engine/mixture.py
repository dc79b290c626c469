# cython: annotation_typing=True
"""Every source of words for one request, with its weight."""

import math
from collections.abc import Collection, Sequence

from foreword.engine.cursor import Cursor
from foreword.engine.fitted import FITTED
from foreword.engine.own_words import from_full_form, from_list, from_message, full_form
from foreword.engine.personal import Personal
from foreword.engine.request import Options
from foreword.engine.source import Source

_WORDS_WEIGHED = 8
_UNKNOWN_COST = 18.0
_PUNCTUATION = "\"'.,!?:;()[]“”„«»…-\n"


class Mixture:
    """`models` and `personal` have words of their own accord. `sources` are all of them."""

    def __init__(
        self, cursors: Sequence[Cursor], text: str, options: Options, personal: Personal | None
    ) -> None:
        # The likeliest language reads the text for the sources that have none.
        self.cursor = cursor = _weigh_languages(cursors) if len(cursors) > 1 else cursors[0]
        self.models: list[Source] = []
        self.unwanted: Collection[str] = ()
        each: Cursor
        for each in cursors:
            if each.has_word and each.context.distribution:
                self.models.append(each.source(each.context.distribution, options.taps))
            if each.context.barred or options.exclude:
                excluded = [each.model.case.fold(word) for word in options.exclude]
                self.unwanted = {*self.unwanted, *each.context.barred, *excluded}

        self.scale = 1.0  # Makes probabilities of scores, which a profile adds to.
        self.personal: list[Source] = []
        if personal and personal.tokens and cursor.has_word:
            source, total = personal.source(cursor)
            self.personal.append(source)
            self.scale = 1 / (1 + total)
        message = from_message(cursor) if cursor.token and cursor.has_word else None
        if options.extra_words:
            self.personal += from_list(cursor, text, options.extra_words)
        self.full_form = full_form(cursor) if cursor.token else ""
        short = from_full_form(cursor, self.full_form) if self.full_form else None

        self.sources = [*self.models, *([message] if message else ()), *self.personal]
        self.known = False  # Whether the typist is known to mean the word as it stands.
        for source in self.sources[len(self.models) :]:
            self.known = self.known or source.owner.known
            if options.taps:
                source.owner.cursor.give_taps(source, options.taps)
        if short and not self.known:
            self.sources.append(short)

    def source_of(self, cursor: Cursor) -> Source:
        source: Source = self.models[[each.owner for each in self.models].index(cursor)]
        return source

    def may_slip(self) -> bool:
        """Shorthand, swearing and the start of a contraction are meant as they are typed."""
        cursor = self.cursor
        token, model = cursor.token, cursor.model
        if not token or self.full_form or token[-1] == "'" or not model.corrects:
            return False
        return not model.blocks(token, cursor.word)


def _weigh_languages(cursors: Sequence[Cursor]) -> Cursor:
    """Sets each cursor's weight to the chance that the next word is in its language."""
    switch = FITTED["languages"]["switch"]
    weights = [1 / len(cursors)] * len(cursors)
    for chunk in cursors[0].context.window.split(" ")[-_WORDS_WEIGHED:]:
        if not (word := chunk.strip(_PUNCTUATION)):
            continue
        for at, cursor in enumerate(cursors):
            model = cursor.model
            number = model.trie.find(model.case.fold(word))
            cost = model.ngrams.unigrams.cost(number) if number >= 0 else _UNKNOWN_COST
            weights[at] *= math.exp(-min(cost, _UNKNOWN_COST))
        kept = (1 - switch) / sum(weights)
        weights = [weight * kept + switch / len(cursors) for weight in weights]
    for cursor, weight in zip(cursors, weights, strict=True):
        cursor.weight = weight
    return cursors[weights.index(max(weights))]
