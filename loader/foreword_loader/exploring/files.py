"""The figures of each file. Lines are measured as they are read, and words from the tokens."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from foreword_loader.arrays import Ints, run_starts
from foreword_loader.corpus import Source
from foreword_loader.counting.tokens import Block, TokenisedCorpus
from foreword_loader.exploring.lexicon import Lexicon
from foreword_loader.workshop import Workshop


@dataclass
class FileFigures:
    name: str
    bytes: int | None  # As stored; unknown for a pipe.
    lines: int = 0
    sentences: int = 0
    words: int = 0
    distinct_words: int = 0
    median_line: float = 0  # In characters, as is the longest.
    longest_line: int = 0


@dataclass
class _Lengths:
    """How many lines there are of each length."""

    lines: Counter[int] = field(default_factory=Counter)

    def record_in(self, figures: FileFigures) -> None:
        if self.lines:
            lengths, lines = np.array(sorted(self.lines.items())).T
            figures.lines, figures.longest_line = int(lines.sum()), int(lengths[-1])
            middle = [(figures.lines - 1) // 2, figures.lines // 2]
            figures.median_line = (
                lengths[lines.cumsum().searchsorted(middle, "right")].mean().item()
            )


class Census:
    """Follows the reading, so that it knows which lines of a shared block came from which file."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.files = [FileFigures(_printable(source.name), source.size) for source in sources]
        self._current = 0
        self._lengths, self._all_lengths = _Lengths(), _Lengths()
        self._block_lines: list[int] = []

    def watch(self, file: int, lines: pl.Series) -> None:
        if file != self._current:
            self._close_file()
            self._current = file
        lengths, counts = np.unique(lines.str.len_chars().to_numpy(), return_counts=True)
        self._lengths.lines.update(dict(zip(lengths.tolist(), counts.tolist(), strict=True)))

    def follow(self, texts: Iterable[tuple[pl.Series, float]]) -> Iterator[tuple[pl.Series, float]]:
        for lines, weight in texts:
            self._block_lines.append(len(lines))
            yield lines, weight
        self._close_file()

    def count_words(self, corpus: TokenisedCorpus, lexicon: Lexicon, workshop: Workshop) -> None:
        file_stops = np.cumsum([file.lines for file in self.files])
        block_stops = np.cumsum(self._block_lines)

        def work(number: int) -> list[tuple[int, int, int, Ints]]:
            stop = block_stops[number]
            lines = np.arange(stop - self._block_lines[number], stop)
            owners = file_stops.searchsorted(lines, "right")
            parts = _cut_by_file(corpus, corpus.blocks[number], lexicon, owners)
            return [(file, *_count(tokens, lexicon)) for file, tokens in parts]

        last_seen_in = np.full(len(lexicon.words), -1)
        for parts in workshop.step("Measuring", work, range(len(corpus.blocks))):
            for file, sentences, words, distinct in parts:
                figures = self.files[file]
                figures.sentences += sentences
                figures.words += words
                figures.distinct_words += int(np.count_nonzero(last_seen_in[distinct] != file))
                last_seen_in[distinct] = file

    def total(self, lexicon: Lexicon) -> FileFigures:
        sizes = [file.bytes for file in self.files]
        total = FileFigures(
            "All files",
            None if None in sizes else sum(filter(None, sizes)),
            sentences=sum(file.sentences for file in self.files),
            words=sum(file.words for file in self.files),
            distinct_words=len(lexicon.words),
        )
        self._all_lengths.record_in(total)
        return total

    def _close_file(self) -> None:
        self._lengths.record_in(self.files[self._current])
        self._all_lengths.lines.update(self._lengths.lines)
        self._lengths = _Lengths()


def _cut_by_file(
    corpus: TokenisedCorpus, block: Block, lexicon: Lexicon, owners: Ints
) -> Iterator[tuple[int, Ints]]:
    """Each file's tokens in a block, given the file of each of its lines."""
    tokens = corpus.stream(block, lexicon.numbers)
    firsts = run_starts(owners)[:-1]
    cuts: Ints = firsts[1:]
    if len(cuts):
        cuts = np.flatnonzero(corpus.stream(block, lexicon.ends_line.view(np.uint8)))[cuts - 1] + 1
    return zip(owners[firsts].tolist(), np.split(tokens, cuts), strict=True)


def _count(tokens: Ints, lexicon: Lexicon) -> tuple[int, int, Ints]:
    """How many sentences have a word, how many words there are, and which."""
    is_word = tokens < len(lexicon.words)
    word_or_end = is_word[is_word | (tokens == lexicon.start)]
    sentences = np.count_nonzero(word_or_end[:-1] & ~word_or_end[1:])
    words = np.sort(tokens[is_word])
    return int(sentences), len(words), words.take(run_starts(words)[:-1])


def _printable(name: str) -> str:
    """A file's name need not be valid UTF-8, but JSON must."""
    return name.encode(errors="replace").decode()
