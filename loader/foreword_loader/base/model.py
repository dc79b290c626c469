"""A model file as a base, read a range of words at a time."""

from bisect import bisect_left, bisect_right
from pathlib import Path

import numpy as np
import polars as pl

from foreword.errors import ForewordError
from foreword.language import Language
from foreword.model.codec import Codec
from foreword.model.file import ModelFile
from foreword.model.header import decode_vocabulary
from foreword.model.pages import KEY_BYTES
from foreword_loader.arrays import Ints
from foreword_loader.modelling.paging import unpack, words_of_keys
from foreword_loader.modelling.pruning import Rows

_COMMON = 1e-5  # About the 7,000 likeliest words of English.
_PAGES_AT_A_TIME = 500


class Base:
    def __init__(self, path: Path, language: Language) -> None:
        self.file = ModelFile(path)
        description = self.file.description
        if description.language != language.code:
            raise ForewordError(
                f"{path} is a model of {description.language}, not {language.code}; "
                f"give --language {description.language}, or another --base."
            )
        if description.smoothing == "stupid-backoff":
            raise ForewordError(f"{path} has stupid backoff, whose scores cannot be mixed.")
        self.vocabulary = decode_vocabulary(self.file.header)
        self.tokens = pl.Series(self.vocabulary.tokens)
        self._codec = Codec(len(self.tokens))
        self.unigrams = self._codec.decode(self.vocabulary.unigrams)[1]

    def common_words(self) -> pl.Series:
        """Those that are frequent and are not names, so that they give nothing away."""
        is_name = np.frombuffer(self.vocabulary.capitals, np.uint8) > 127
        return self.tokens.filter((self.unigrams >= _COMMON) & ~is_name)

    def cuts(self) -> Ints:
        """Words that divide the contexts, by their last word, into ranges of a handy size."""
        bounds = np.frombuffer(b"".join(self.file.bounds), np.uint8).reshape(-1, KEY_BYTES)
        last_words = np.sort(words_of_keys(bounds, 0, self._codec.word_bits))
        return last_words[::_PAGES_AT_A_TIME].clip(0, len(self.tokens) - 1)

    def rows(self, words: range, length: int) -> Rows:
        """The contexts of one length that end with these words, and maybe a few beside them."""
        low, high = (
            ((length << 80) + (word << 80 - self._codec.word_bits)).to_bytes(KEY_BYTES)
            for word in (words.start, words.stop)
        )
        first = max(0, bisect_right(self.file.bounds, low) - 1)
        pages = self.file.pages(first, max(first, bisect_left(self.file.bounds, high)))
        return unpack([page for page in pages if page[0] == length], length, self._codec)
