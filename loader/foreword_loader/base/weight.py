"""Setting lines aside, and fitting the base's weight on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from foreword.language import get_language
from foreword.model.header import Vocabulary
from foreword.model.pages import MAX_WORD_BITS
from foreword.text import END, START, UNKNOWN, get_tokeniser
from foreword_loader.arrays import Floats, Ints, places_in
from foreword_loader.counting.sources import Sources
from foreword_loader.modelling.pruning import Rows
from foreword_loader.settings import Settings

_MOST_LINES = 1000
_MOST_SHARE = 0.1  # Of the distinct messages.
_LONGEST_LINE = 2000  # Bytes.
# Before any line is seen, the two models have explained this many tokens each.
_PRIOR_TOKENS = 10
_ROUNDS = 50
# A corpus whose words make up this much of the base's language can stand alone.
_BROAD = 0.99
_NEGLIGIBLE_IF_BROAD, _NEGLIGIBLE = 0.15, 0.01
# A narrow corpus's own lines cannot show how much its users need the base when they write of other
# things. On support replies, this costs no savings, and gains three points on ordinary mail.
_LEAST_IF_NARROW = 0.2


@dataclass
class SetAside:
    texts: list[str]
    lines: NDArray[np.bool_]  # For each line of the corpus, whether it is one of those or a copy.


class LineSample:
    """Follows the reading of a corpus, and keeps the lines with the lowest hashes."""

    def __init__(self) -> None:
        self._kept = pl.DataFrame(
            schema={"number": pl.UInt32, "line": pl.String, "hash": pl.UInt64}
        )
        self._lines = 0

    def watch(self, messages: pl.DataFrame) -> None:
        line = pl.col("line")
        found = messages.select(line, hash=line.hash()).with_row_index("number", self._lines)
        self._lines += len(messages)
        if len(self._kept) == _MOST_LINES:
            found = found.filter(pl.col("hash") < self._kept["hash"][-1])
        found = found.filter(line.str.len_bytes() <= _LONGEST_LINE, line.str.contains(r"\p{L}"))
        both = pl.concat([self._kept, found]).unique("hash", keep="first")
        # Copying the lines lets go of the block that they came from.
        self._kept = both.sort("hash").head(_MOST_LINES).with_columns(line + "")

    def set_aside(self, sources: Sources, most_copies: float) -> SetAside:
        """A message goes with all its copies, so that the model is not tested on what it learnt."""
        messages = pl.Series("message", sources.messages)
        kept = self._kept.with_columns(messages.gather(self._kept["number"]))
        copies = messages.filter(messages.is_in(kept["message"].implode())).value_counts()
        kept = kept.join(copies, on="message", maintain_order="left")
        kept = kept.filter(pl.col("count") <= most_copies)
        kept = kept.head(int(messages.head(100 * _MOST_LINES).n_unique() * _MOST_SHARE))
        lines = messages.is_in(kept["message"].implode()).to_numpy()
        return SetAside(kept["line"].to_list(), lines)


def ngrams_of(lines: Sequence[str], vocabulary: Vocabulary, settings: Settings) -> Ints:
    """A row for each known token of some lines, which ends with it."""
    language = get_language(settings.language)
    start, end, unknown = map(vocabulary.find, (START, END, UNKNOWN))
    ngrams = []
    history = [start] * (settings.order - 1)
    for token, spelling in get_tokeniser(language).tokens("\n".join([*lines, ""])):
        found = map(vocabulary.find, (language.case.fold(spelling), token, UNKNOWN))
        number = next(number for number in found if number >= 0)
        if number != unknown and not number == history[-1] == start:
            ngrams.append([*history, end if number == start else number])
        history = [start] * len(history) if number == start else [*history[1:], number]
    return np.array(ngrams, np.int64).reshape(-1, settings.order)


def probabilities(ngrams: Ints, unigrams: Floats, orders: list[Rows]) -> Floats:
    """What a back-off model gives the last word of each n-gram."""
    words = ngrams[:, -1]
    found = unigrams.take(words)
    for length, rows in enumerate(orders, 1):
        wanted, which = np.unique(_hashed(ngrams[:, -1 - length : -1]), return_inverse=True)
        row_of = np.full(len(wanted) + 1, -1)  # The last place takes the rows that are not wanted.
        row_of[places_in(wanted, _hashed(rows.contexts))] = np.arange(len(rows.lengths))
        row = row_of.take(which)
        keys = np.repeat(np.arange(len(rows.lengths)), rows.lengths) << MAX_WORD_BITS | rows.words
        entry = places_in(keys, row << MAX_WORD_BITS | words)
        found[row >= 0] *= rows.backoff.take(row[row >= 0])
        found[entry >= 0] = rows.probability.take(entry[entry >= 0])
    return found


def best_weight(own: Floats, base: Floats) -> float:
    """The base's weight, by expectation-maximisation, from what each model gives some tokens."""
    weight = 0.5
    for _ in range(_ROUNDS):
        explained = np.sum(weight * base / (weight * base + (1 - weight) * own))
        weight = float(explained + _PRIOR_TOKENS) / (len(base) + 2 * _PRIOR_TOKENS)
    return weight


def weight_to_use(fitted: float, coverage: float) -> float:
    """`coverage` is the probability that the base gives to all of the corpus's words."""
    if coverage >= _BROAD:
        return fitted if fitted >= _NEGLIGIBLE_IF_BROAD else 0
    return max(fitted, _LEAST_IF_NARROW) if fitted >= _NEGLIGIBLE else 0


def _hashed(contexts: Ints) -> Ints:
    hashes = np.zeros(len(contexts), np.int64)
    for words in contexts.T:
        hashes = hashes * 0x2545F4914F6CDD1D + words
    return hashes
