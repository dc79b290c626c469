"""A corpus as blocks of numbers on disk, and a table of what the numbers stand for.

The pattern runs over each block's distinct chunks, and Python looks at each distinct piece once in
the whole corpus. Everything done for each occurrence is done on arrays.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from foreword.text import LONGEST_RUN, NUMBER, OVERLONG, STAND_IN, Tokeniser
from foreword_loader.arrays import Ints, ranges, starts_of
from foreword_loader.workspace import Scratch, Stored, Workspace


class Block(NamedTuple):
    stream: Stored  # Its pieces in order, by the block's own numbers.
    pieces: Stored  # For each of those numbers, the row in `TokenisedCorpus.pieces`.
    weight: float
    first_line: int  # In the whole corpus.
    line_starts: Ints  # In the stream, and last of all, where it ends.
    blanked: Ints  # Places that are read as line ends.

    @property
    def lines(self) -> slice:
        return slice(self.first_line, self.first_line + len(self.line_starts) - 1)

    def lines_at(self, places: Ints) -> Ints:
        """The corpus's line for each of some places in the stream, which are in order."""
        lines = np.arange(self.lines.start, self.lines.stop)
        return np.repeat(lines, np.diff(places.searchsorted(self.line_starts)))


@dataclass
class TokenisedCorpus:
    scratch: Scratch
    blocks: list[Block]
    # A row for each distinct piece: token, spelling (empty unless a word, or a number with a
    # letter), count, weight (the weighted count), and inside (the weighted count in mid-sentence,
    # where case means something).
    pieces: pl.DataFrame

    def stream[Value: np.generic](
        self, block: Block, values: NDArray[Value], places: Ints | slice = slice(None)
    ) -> NDArray[Value]:
        """A block's tokens, given a value for each row of `pieces`."""
        stream = self.scratch.get(block.stream)
        stream[block.blanked] = stream[-1]
        found: NDArray[Value] = values.take(self.scratch.get(block.pieces)).take(stream[places])
        return found

    def without(self, lines: NDArray[np.bool_]) -> TokenisedCorpus:
        """With some lines left blank. It takes a flag for each line."""
        blocks = []
        count, weight = (self.pieces[name].to_numpy().copy() for name in ("count", "weight"))
        for block in self.blocks:
            chosen = np.flatnonzero(lines[block.lines])
            places = ranges(block.line_starts[chosen], np.diff(block.line_starts)[chosen] - 1)
            rows = self.stream(block, np.arange(len(count), dtype=np.int32), places)
            np.subtract.at(count, rows, 1)
            np.subtract.at(weight, rows, block.weight)
            blocks.append(block._replace(blanked=places))
        pieces = self.pieces.with_columns(count=count, weight=weight)
        return TokenisedCorpus(self.scratch, blocks, pieces)


def tokenise(
    texts: Iterable[tuple[pl.Series, float]],
    tokeniser: Tokeniser,
    workspace: Workspace,
    scratch: Scratch,
) -> TokenisedCorpus:
    """`texts` are blocks of lines, each with its weight. Every line ends with a START token."""
    known = pl.Categorical(pl.Categories.random())
    # Polars forgets a set of categories once no column uses it, so one column stays alive.
    empty = pl.Series(dtype=known)
    blocks, tables = [], [pl.DataFrame(schema=_SCHEMA)]
    counts = [np.zeros(0) for _ in range(3)]
    seen = line = 0
    cut = partial(_cut, tokeniser, scratch)
    for stream, line_starts, pieces, uses, weight in workspace.map(cut, texts):
        rows = pieces.cast(empty.dtype).to_physical().to_numpy()
        new = np.flatnonzero(rows >= seen)
        new = new[np.argsort(rows[new])]
        for at in range(0, len(new), _PIECES_AT_A_TIME):
            batch = pieces.gather(new[at : at + _PIECES_AT_A_TIME]).to_list()
            tokens = zip(*map(tokeniser.token, batch), strict=True)
            tables.append(pl.DataFrame(list(tokens), schema=_SCHEMA, orient="col"))
        seen += len(new)
        total = uses.sum(axis=1)
        for row, added in zip(counts, (total, total * weight, uses[:, 1] * weight), strict=True):
            row.resize(seen, refcheck=False)  # In place, so that there are never two copies.
            row[rows] += added
        blocks.append(Block(stream, scratch.put(rows), weight, line, line_starts, _NO_PLACES))
        line += len(line_starts) - 1
    count, weighted, inside = counts
    token = pl.col("token")
    may_be_term = (token == NUMBER) & pl.col("spelling").str.contains(r"\p{L}")
    table = pl.concat(tables).with_columns(
        # Plain numbers and addresses are dropped here, and so can reach no model.
        spelling=pl.when(~token.str.starts_with("<") | may_be_term).then("spelling").fill_null(""),
        count=count,
        weight=weighted,
        inside=inside,
    )
    return TokenisedCorpus(scratch, blocks, table)


_SCHEMA = {"token": pl.String, "spelling": pl.String}
_PIECES_AT_A_TIME = 20_000  # As Python objects, they take ten times the memory.
_NO_PLACES = np.zeros(0, np.int64)


def _cut(
    tokeniser: Tokeniser, scratch: Scratch, text: tuple[pl.Series, float]
) -> tuple[Stored, Ints, pl.Series, Ints, float]:
    """A block's stream and lines, its distinct pieces, and their uses outside and in a sentence."""
    lines, weight = text
    chunk_stream, chunks = _numbered((lines + " \n").str.split(" ").explode(empty_as_null=False))
    if (overlong := chunks.str.len_bytes() > LONGEST_RUN).any():
        places = overlong.arg_true()
        chunks.scatter(places, chunks.gather(places).str.replace_all(OVERLONG, STAND_IN))
    found = (chunks + " ").str.extract_all(_narrowed(tokeniser.pattern, chunks))
    chunk_pieces, pieces = _numbered(found.explode(empty_as_null=False))
    stream = _expanded(chunk_stream, chunk_pieces, found.list.len().to_numpy())

    leads_on = pieces.str.contains(r"^(?:\p{L}[\p{L}\p{M}'’]*|, ?|[0-9].*)$").to_numpy()
    placed = stream * 2
    placed[1:] += leads_on.take(stream[:-1])
    uses = np.bincount(placed, minlength=2 * len(pieces)).reshape(-1, 2)
    line_starts = np.append(0, np.flatnonzero(stream == stream[-1]) + 1).astype(np.int32)
    return scratch.put(stream), line_starts, pieces, uses, weight


def _narrowed(pattern: str, chunks: pl.Series) -> str:
    """The pattern, less the characters that no chunk has.

    Whole Unicode classes overflow the regex engine's automaton, which is then eight times slower.
    """
    beyond_ascii = chunks.filter(chunks.str.len_bytes() > chunks.str.len_chars()).str.join().item()
    alphabet = "".join(f"\\x{{{ord(letter):x}}}" for letter in set(beyond_ascii))
    return re.sub(r"\\[pP]\{\w+\}", lambda kind: rf"[{kind[0]}&&[\x00-\x7f{alphabet}]]", pattern)


def _expanded(chunks: Ints, pieces: Ints, lengths: Ints) -> Ints:
    """The chunks' pieces, end to end. It goes by place in the chunk, since most have only one."""
    firsts = starts_of(lengths).astype(np.int32).take(chunks)
    counts = lengths.astype(np.int32).take(chunks)
    places = starts_of(counts)
    stream = np.empty(places[-1] + 1, np.int32)
    # A chunk with no pieces writes to the next one's place, and is then overwritten.
    stream[places[:-1]] = pieces.take(firsts, mode="clip")
    longer = np.flatnonzero(counts > 1)
    rest = counts.take(longer) - 1
    stream[ranges(places.take(longer) + 1, rest)] = pieces.take(
        ranges(firsts.take(longer) + 1, rest)
    )
    return stream[:-1]


def _numbered(strings: pl.Series) -> tuple[Ints, pl.Series]:
    """A number for each string, and the string for each number.

    Each string's hash claims a slot in a small table, and those that lose theirs go round again.
    That is three times faster than a cast to Categorical. Two of a block's strings have the same
    64 bits in about one block in a billion.
    """
    hashes = strings.hash().to_numpy()
    bits = min(len(hashes).bit_length(), 20)
    numbers = np.empty(0, np.int32)
    waiting = np.arange(len(hashes), dtype=np.int32)
    examples: list[Ints] = []
    taken = 0
    while len(waiting):
        slots = (hashes >> 64 - bits).view(np.int64)
        owner = np.full(1 << bits, -1, np.int32)
        owner[slots] = np.arange(len(slots), dtype=np.int32)
        used = np.flatnonzero(owner >= 0)
        winners = owner.take(used)
        owner[used] = np.arange(len(used))
        found = owner.take(slots)
        lost = np.flatnonzero(hashes.take(winners).take(found) != hashes)
        if taken:
            numbers[waiting] = found + taken
        else:
            numbers = found
        examples.append(waiting.take(winners))
        taken += len(used)
        waiting, hashes = waiting.take(lost), hashes.take(lost) * np.uint64(0x9E3779B97F4A7C15)
    return numbers, strings.gather(np.concatenate(examples))
