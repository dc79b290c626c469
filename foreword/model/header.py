"""The part of a model that a process holds whole: its description and its vocabulary.

Stored as zlib-compressed sections, each after its u32 length: the description as JSON, then the
fields of `Vocabulary` in order, with strings joined by line feeds. Format 1 ends before `forms`.
"""

import json
import zlib
from array import array
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from enum import IntFlag

from foreword.errors import DamagedModelError
from foreword.model.pages import MAX_WORD_BITS
from foreword.sorted_words import place_of, range_of


class Trait(IntFlag):
    WORD = 1  # Not a placeholder or punctuation.
    IN_DICTIONARY = 2
    MISSPELT = 4
    HAS_FORMS = 8  # Its spelling depends on the words before it.


ANY_WORD = (1 << MAX_WORD_BITS) - 1  # No token has this number.


@dataclass(frozen=True)
class Description:
    language: str
    order: int
    smoothing: str
    ngrams: list[int]  # How many of each order.
    closed_vocabulary: bool  # Its builder listed the only words to suggest.
    corpus_words: int = 0  # The length of the text that it was built from, if that is known.


@dataclass(frozen=True)
class Forms:
    """Where a word is not spelt as usual, such as "May" after "in".

    A key packs three numbers: the word, the token before it, and the one before that or ANY_WORD.
    """

    keys: array[int] = field(default_factory=lambda: array("Q"))  # Sorted.
    choices: array[int] = field(default_factory=lambda: array("I"))  # A spelling for each key.
    spellings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Vocabulary:
    """Tokens in code-point order; a token's number is its place. The arrays are by number."""

    tokens: list[str]
    spellings: list[str]  # In mid-sentence; empty where that is the token itself.
    traits: bytes
    capitals: bytes  # How often it has a capital in mid-sentence, out of 255.
    unigrams: array[int]  # The row of the empty context.
    other_words: str  # Those of the dictionary that are not tokens: sorted, joined by line feeds.
    forms: Forms = field(default_factory=Forms)

    def find(self, token: str) -> int:
        """A token's number, or -1."""
        return place_of(self.tokens, token)

    def starting(self, prefix: str) -> tuple[int, int]:
        """The range of numbers whose tokens have this prefix."""
        return range_of(self.tokens, prefix)

    def spelling(self, word: int) -> str:
        """How a word is usually written in mid-sentence."""
        return self.spellings[word] or self.tokens[word]


def encode_header(description: Description, vocabulary: Vocabulary) -> bytes:
    sections = (
        json.dumps(asdict(description)).encode(),
        "\n".join(vocabulary.tokens).encode(),
        "\n".join(vocabulary.spellings).encode(),
        vocabulary.traits,
        vocabulary.capitals,
        vocabulary.unigrams.tobytes(),
        vocabulary.other_words.encode(),
        vocabulary.forms.keys.tobytes(),
        vocabulary.forms.choices.tobytes(),
        "\n".join(vocabulary.forms.spellings).encode(),
    )
    packed = (zlib.compress(section, 1) for section in sections)
    return b"".join(len(section).to_bytes(4, "little") + section for section in packed)


def _sections(header: bytes) -> Iterator[bytes]:
    at = 0
    while at < len(header):
        end = at + 4 + int.from_bytes(header[at : at + 4], "little")
        try:
            yield zlib.decompress(header[at + 4 : end])
        except zlib.error as error:
            raise DamagedModelError("The model's header is damaged; load it again.") from error
        at = end


def decode_description(header: bytes) -> Description:
    return Description(**json.loads(next(_sections(header))))


def decode_vocabulary(header: bytes) -> Vocabulary:
    _, tokens, spellings, traits, capitals, unigrams, other_words, *later = _sections(header)
    keys, choices, forms = later or (b"", b"", b"")
    return Vocabulary(
        tokens.decode().split("\n"),
        spellings.decode().split("\n"),
        traits,
        capitals,
        array("I", unigrams),
        other_words.decode(),
        Forms(array("Q", keys), array("I", choices), forms.decode().splitlines()),
    )
