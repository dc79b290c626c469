"""Prediction in this process, from a model file."""

import os
from collections.abc import Sequence

from foreword.model.file import ModelFile
from foreword.model.ngrams import NgramModel
from foreword.ranking.ranker import Ranker
from foreword.ranking.types import Bar, Options, Policy, Suggestion


class Predictor:
    """Gives the answers that the service would. Use one for each thread."""

    def __init__(self, file: ModelFile, policy: Policy | None = None) -> None:
        self.file = file
        self.ranker = Ranker(NgramModel(file.header), policy)

    @classmethod
    def open(cls, path: str | os.PathLike[str], policy: Policy | None = None) -> Predictor:
        return cls(ModelFile(path), policy)

    def suggest(
        self,
        text: str,
        *,
        max_suggestions: int = 3,
        text_after: str = "",
        exclude: Sequence[str] = (),
        extra_words: Sequence[str] = (),
        no_sentence_capitals: bool = False,
    ) -> list[Suggestion]:
        """The suggestions for the text before a cursor, best first."""
        options = Options(
            max_suggestions or 3, text_after, exclude, extra_words, no_sentence_capitals
        )
        return self.bar(text, options).suggestions

    def bar(self, text: str, options: Options) -> Bar:
        """The same, and whether a number or a date is likely next."""
        cursor = self.ranker.read(text)
        context, model = cursor.context, self.ranker.model
        if context.distribution is None:
            lookup = model.look_up(context.history)
            pages = [self.file.page(key) for key in lookup.missing]
            context.distribution = model.distribution(lookup, pages)
        return self.ranker.rank(cursor, context.distribution, options)
