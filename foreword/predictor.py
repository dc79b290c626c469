"""Prediction in this process, from model files."""

import os
from collections.abc import Iterable, Sequence

from foreword.engine.keystroke import Keystroke
from foreword.engine.model import Model
from foreword.engine.needs import Need
from foreword.engine.reply import Reply, Suggestion
from foreword.engine.request import MAX_MODELS, Options, Policy
from foreword.errors import InvalidRequestError
from foreword.keyboard import Tap
from foreword.model.file import ModelFile
from foreword.model.ngrams import NgramModel
from foreword.scoring import Score

type _Path = str | os.PathLike[str]


class Predictor:
    """Gives the answers that the service would. Use one for each thread."""

    def __init__(
        self, file: ModelFile, policy: Policy | None = None, also: Sequence[ModelFile] = ()
    ) -> None:
        if len(also) >= MAX_MODELS:
            raise InvalidRequestError(f"At most {MAX_MODELS - 1} more models can be mixed in.")
        self.file = file
        self._files = {Model(NgramModel(each.header), policy): each for each in (file, *also)}
        self.models = list(self._files)

    @classmethod
    def open(
        cls, path: _Path, policy: Policy | None = None, also: Sequence[_Path] = ()
    ) -> Predictor:
        """`also` are more model files to mix in, as the request's `also_models` names them."""
        return cls(ModelFile(path), policy, list(map(ModelFile, also)))

    def suggest(
        self,
        text: str,
        *,
        max_suggestions: int = 3,
        text_after: str = "",
        exclude: Sequence[str] = (),
        extra_words: Sequence[str] = (),
        no_sentence_capitals: bool = False,
        taps: Sequence[Tap] = (),
    ) -> list[Suggestion]:
        """The suggestions for the text before a cursor, best first."""
        options = Options(
            max_suggestions or 3,
            text_after,
            exclude,
            extra_words,
            no_sentence_capitals,
            taps,
            corrections=False,
        )
        return self.bar(text, options).suggestions

    def bar(self, text: str, options: Options | None = None) -> Reply:
        """The whole reply: suggestions, corrections, and all else that `options` ask for."""
        return self.run(Keystroke(self.models, text, options or Options()))

    def score(self, text: str) -> Score:
        """A text's probability and perplexity, by the first model. A line ends a sentence."""
        score = Score()
        for line in text.split("\n"):
            self.fetch(score.add(self.models[0], line))
        return score

    def run(self, keystroke: Keystroke) -> Reply:
        self.fetch(keystroke.answer())
        return keystroke.reply

    def fetch(self, needs: Iterable[Need]) -> None:
        """Meets the engine's needs from the files."""
        for need in needs:
            assert isinstance(need, list)  # No neural model was named.
            for model, wanted in need:
                wanted.pages = list(map(self._files[model].page, wanted.keys))
