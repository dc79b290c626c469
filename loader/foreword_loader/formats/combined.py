"""The `.combined` word lists of Android's keyboard (AOSP LatinIME), HeliBoard and FUTO.

Below a `dictionary=` line, each ` word=the,f=222` may be followed by `  bigram=same,f=230` lines.
`f` is 255 for a probability of 1, and each step down divides that by 1.15. A word with `f=0` is
known but never suggested. LatinIME's `dictionaries/sample.combined` defines the format.
"""

import io
import time
from collections.abc import Iterable, Iterator
from math import log
from typing import BinaryIO

import numpy as np

from foreword.errors import ForewordError
from foreword.reading import as_text
from foreword_loader.formats.ngrams import Ngrams, NgramTables, WordEntry

_CERTAIN = 255
_STEP = 1.15
_VERSION = 18  # LatinIME ignores a dictionary with a lower one.
_MOST_RANKS = 15
_FIRST_RANK_PROBABILITY = 0.1
_MOST_LISTED_PROBABILITY = 0.99  # After any word, the rest is left for the words not listed.


def parse_combined(stream: io.BufferedReader, name: str) -> NgramTables:
    """Leaves out shortcuts, and the words that the list would not suggest."""
    with as_text(stream, name) as lines:
        words, pairs = _entries(lines, name)
    if not words:
        raise ForewordError(f"{name} holds no words")
    numbers = {word: number for number, word in enumerate(words)}
    unigrams = _STEP ** (np.array(list(words.values())) - _CERTAIN)
    unigrams /= unigrams.sum()
    pairs = {pair: f for pair, f in pairs.items() if f and all(word in words for word in pair)}
    ids = np.array([[numbers[word] for word in pair] for pair in pairs], np.int32).reshape(-1, 2)
    first, second = ids.T
    levels = np.array(list(pairs.values()), float)
    if (levels <= _MOST_RANKS).all():  # Many lists number a word's bigrams from 1 instead.
        bigrams = _FIRST_RANK_PROBABILITY / levels
    else:
        bigrams = _STEP ** (levels - _CERTAIN)
    bigrams = np.maximum(bigrams, unigrams[second])  # As in LatinIME, a bigram lowers no word.
    listed = np.bincount(first, bigrams, len(words))
    bigrams /= np.maximum(listed / _MOST_LISTED_PROBABILITY, 1)[first]
    left = 1 - np.minimum(listed, _MOST_LISTED_PROBABILITY)
    backoff = left / np.maximum(1 - np.bincount(first, unigrams[second], len(words)), left)
    singles = np.arange(len(words), dtype=np.int32).reshape(-1, 1)
    orders = [
        Ngrams(singles, np.log10(unigrams), np.log10(backoff).astype(np.float32)),
        Ngrams(ids, np.log10(bigrams)),
    ]
    return NgramTables(list(words), orders)


def listed_words(lines: Iterable[str], name: str) -> list[str]:
    return list(_entries(lines, name)[0])


def write_combined(entries: Iterable[WordEntry], language: str, file: BinaryIO) -> None:
    file.write(
        f"dictionary=main:{language},locale={language},description=Foreword,"
        f"date={int(time.time())},version={_VERSION}\n".encode()
    )
    file.writelines(line.encode() for entry in entries for line in _lines(entry))


def _lines(entry: WordEntry) -> Iterator[str]:
    if entry.is_offensive:
        yield f" word={entry.word},f=0,possibly_offensive=true\n"
        return
    yield f" word={entry.word},f={_level(entry.probability)}\n"
    for word, probability in entry.next_words:
        yield f"  bigram={word},f={_level(probability)}\n"


def _level(probability: float) -> int:
    return min(max(round(_CERTAIN + log(probability, _STEP)), 1), _CERTAIN)


def _entries(lines: Iterable[str], name: str) -> tuple[dict[str, int], dict[tuple[str, str], int]]:
    """The `f` of each word that may be suggested, and of each bigram."""
    words: dict[str, int] = {}
    pairs: dict[tuple[str, str], int] = {}
    word = ""
    for number, line in enumerate(lines, 1):
        if not line.lstrip().startswith(("word=", "bigram=")):
            continue
        fields = {key.strip(): value.strip() for key, _, value in _attributes(line)}
        level = fields.get("f", "")
        if not (level.isdecimal() and len(level) <= 3 and int(level) <= _CERTAIN):
            raise ForewordError(f"{name}, line {number}: give it an f from 0 to 255, as in f=120")
        if "bigram" in fields:
            pairs[word, fields["bigram"]] = int(level)
            continue
        word = fields["word"]
        flags = (fields.get("not_a_word"), fields.get("possibly_offensive"))
        if word and int(level) and "true" not in flags:
            words[word] = int(level)
    return words, pairs


def _attributes(line: str) -> Iterator[tuple[str, str, str]]:
    return (attribute.partition("=") for attribute in line.split(","))
