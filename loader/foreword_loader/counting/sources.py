"""Who wrote each line of a corpus, and which lines are copies of one another."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from foreword_loader.arrays import Ints, starts_of
from foreword_loader.counting.tokens import Block, TokenisedCorpus
from foreword_loader.workspace import Workspace

RUN = 20  # Lines that count as one source, where a corpus names none.
LONG_RUN = 200  # The same for a word that the base lacks, which is likelier to be someone's own.
_LONG_MESSAGE = 6  # Words. People write a shorter one alike by chance.
_LENGTH_BITS = 20


@dataclass
class Sources:
    """The arrays have a number for each line."""

    count: int
    of_line: Ints
    by_long_runs: Ints
    # Equal for lines with the same words, whatever their case, numbers and punctuation.
    messages: NDArray[np.uint64]

    def first_copies(self) -> Ints:
        """For each line, the first line with the same long message, or else itself."""
        lines = np.arange(len(self.messages), dtype=np.int32)
        is_long = self.messages % (1 << _LENGTH_BITS) >= _LONG_MESSAGE
        ordered = np.sort(self.messages[is_long])
        repeated = pl.Series(ordered[1:][ordered[1:] == ordered[:-1]])
        copies = np.flatnonzero(pl.Series(self.messages).is_in(repeated.implode()))
        _, first, which = np.unique(self.messages[copies], return_index=True, return_inverse=True)
        lines[copies] = copies[first[which]]
        return lines


class SourceLog:
    """Follows the reading of a corpus, and notes each line's source."""

    def __init__(self) -> None:
        self._names = pl.Series(dtype=pl.Categorical(pl.Categories.random()))
        # For each line, its number among the unnamed lines, or else -1 less its name's number.
        self._places: list[Ints] = [np.zeros(0, np.int32)]
        self._unnamed = self.named = 0

    def watch(self, messages: pl.DataFrame) -> None:
        if messages["source"].has_nulls():
            has_text = messages["line"].str.contains(r"\S").to_numpy()
            places = self._unnamed + starts_of(has_text)
            self._unnamed = int(places[-1])
            self._places.append(places[:-1].astype(np.int32))
        else:
            names = messages["source"].cast(self._names.dtype).to_physical().to_numpy()
            self.named = max(self.named, int(names.max()) + 1)
            self._places.append(~names.astype(np.int32))

    def sources(self, corpus: TokenisedCorpus, workspace: Workspace) -> Sources:
        places = np.concatenate(self._places)
        of_line, by_long_runs = (
            np.where(places < 0, ~places, self.named + places // run) for run in (RUN, LONG_RUN)
        )
        count = self.named + -(-self._unnamed // RUN)
        return Sources(count, of_line, by_long_runs, _messages(corpus, workspace))


def _messages(corpus: TokenisedCorpus, workspace: Workspace) -> NDArray[np.uint64]:
    """For each line, the sum of its words' hashes, with the number of words in the low bits."""
    token = corpus.pieces["token"]
    is_word = ((corpus.pieces["spelling"] != "") & ~token.str.starts_with("<")).to_numpy()
    hashes = (token.hash().to_numpy() << _LENGTH_BITS | 1) * is_word

    def work(block: Block) -> Ints:
        sums: Ints = np.add.reduceat(corpus.stream(block, hashes), block.line_starts[:-1])
        return sums

    return np.concatenate([np.zeros(0, np.uint64), *workspace.map(work, corpus.blocks)])
