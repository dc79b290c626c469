"""The part of a model that a process holds whole: its description and its vocabulary.

Stored as zlib-compressed sections, each after its u32 length: the description as JSON, then the
fields of `Vocabulary` in order, with strings joined by line feeds.
"""

import json
import zlib
from array import array
from dataclasses import asdict, dataclass
from enum import IntFlag

from foreword.errors import DamagedModelError
from foreword.sorted_words import place_of, range_of


class Trait(IntFlag):
    WORD = 1  # Not a placeholder or punctuation.
    IN_DICTIONARY = 2
    MISSPELT = 4


@dataclass(frozen=True)
class Description:
    language: str
    order: int
    smoothing: str
    ngrams: list[int]  # How many of each order.
    closed_vocabulary: bool  # Its builder listed the only words to suggest.


@dataclass(frozen=True)
class Vocabulary:
    """Tokens in code-point order; a token's number is its place. The arrays are by number."""

    tokens: list[str]
    spellings: list[str]  # In mid-sentence; empty where that is the token itself.
    traits: bytes
    capitals: bytes  # How often it has a capital in mid-sentence, out of 255.
    unigrams: array[int]  # The row of the empty context.
    other_words: str  # Those of the dictionary that are not tokens: sorted, joined by line feeds.

    def find(self, token: str) -> int:
        """A token's number, or -1."""
        return place_of(self.tokens, token)

    def starting(self, prefix: str) -> tuple[int, int]:
        """The range of numbers whose tokens have this prefix."""
        return range_of(self.tokens, prefix)

    def spelling(self, word: int) -> str:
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
    )
    packed = (zlib.compress(section, 1) for section in sections)
    return b"".join(len(section).to_bytes(4, "little") + section for section in packed)


def _sections(header: bytes, count: int) -> list[bytes]:
    sections, at = [], 0
    for _ in range(count):
        end = at + 4 + int.from_bytes(header[at : at + 4], "little")
        try:
            sections.append(zlib.decompress(header[at + 4 : end]))
        except zlib.error as error:
            raise DamagedModelError("The model's header is damaged; load it again.") from error
        at = end
    return sections


def decode_description(header: bytes) -> Description:
    return Description(**json.loads(_sections(header, 1)[0]))


def decode_vocabulary(header: bytes) -> Vocabulary:
    _, tokens, spellings, traits, capitals, unigrams, other_words = _sections(header, 7)
    return Vocabulary(
        tokens.decode().split("\n"),
        spellings.decode().split("\n"),
        traits,
        capitals,
        array("I", unigrams),
        other_words.decode(),
    )
