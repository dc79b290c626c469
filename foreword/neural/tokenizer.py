"""From typed text to the tokens that the model reads."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import tokenizers
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from foreword.errors import ForewordError

MAX_TOKENS = 128
MAX_PRIMER_TOKENS = 1024
# Less than the 512 that a client sends, so the model never sees the edge that moves with each key.
MAX_CHARACTERS = 448

_BATCH = 10_000


class Tokenizer:
    def __init__(self, path: Path, start_token: int) -> None:
        try:
            self._compiled = tokenizers.Tokenizer.from_str(path.read_text("utf-8-sig")).compile()
        except ValueError as error:
            raise ForewordError(f"{path.name} is malformed: {error}") from error
        self.size: int = max(start_token, *self._compiled.get_vocab().values()) + 1
        self._sentence_ends = {ids[-1] for ids in self._encode(["a.", "a!", "a?", "a\n"])}

    def window(self, context: str) -> list[int]:
        """The tokens to read for `context`. A final space belongs to the next word's token."""
        text = context.rstrip(" ")
        tokens = self.tokens(text[-MAX_CHARACTERS:])
        if len(text) > MAX_CHARACTERS or len(tokens) >= MAX_TOKENS:
            tokens = tokens[-MAX_TOKENS:]
            tokens = tokens[self._anchor(tokens) :]
        return tokens

    def tokens(self, text: str) -> list[int]:
        return self._encode([text])[0]

    def first_tokens(self, words: Sequence[str], *, after_space: bool) -> NDArray[np.int32]:
        return np.array([ids[0] for ids in self._of_words(words, after_space)], np.int32)

    def is_one_token(self, words: Sequence[str]) -> NDArray[np.bool]:
        """After a space."""
        return np.array([len(ids) == 1 for ids in self._of_words(words, True)], np.bool)

    def _of_words(self, words: Sequence[str], after_space: bool) -> Iterator[list[int]]:
        # Some tokenizers put a space before any text, so each word follows a lead that takes it.
        lead, gap = ("a", " ") if after_space else ("\n", "")
        skip = len(self.tokens(lead))
        for start in range(0, len(words), _BATCH):
            encoded = self._encode([lead + gap + word for word in words[start : start + _BATCH]])
            yield from (ids[min(skip, len(ids) - 1) :] for ids in encoded)

    def _anchor(self, tokens: list[int]) -> int:
        """Where to start reading a text that is too long.

        Moving the start voids the cached state, so it is chosen by content: the sentence start (or
        else the token) with the least hash, which stays the least for many words. At least a
        quarter of the tokens are read.
        """

        def rank(index: int) -> tuple[bool, int]:
            opening = np.array(tokens[index : index + 3], "<i4").tobytes()
            return tokens[index - 1] not in self._sentence_ends, xxh3_64_intdigest(opening)

        # The first few tokens may be the remains of a word that was cut.
        return min(range(3, len(tokens) * 3 // 4), key=rank, default=0)

    def _encode(self, texts: list[str]) -> list[list[int]]:
        encodings = self._compiled.encode_batch(
            texts,
            add_special_tokens=False,
            encode_special_tokens=True,  # A typed "<|endoftext|>" stays text.
            padding=None,
            truncation=None,
        )
        return [encoding.ids for encoding in encodings]
