"""The figures of each file. Lines are measured as they are read, and words from the tokens."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from foreword.corpus import CorpusFile
from foreword_loader.arrays import Ints, run_starts
from foreword_loader.counting.tokens import TokenisedCorpus
from foreword_loader.exploring.lexicon import Lexicon
from foreword_loader.workspace import Workspace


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


class Census:
    """Follows the reading, so that it knows which lines of a shared block came from which file."""

    def __init__(self, sources: Sequence[CorpusFile]) -> None:
        self.files = [FileFigures(_printable(source.name), source.size) for source in sources]
        self._blocks: list[Counter[int]] = [Counter()]  # How many lines each has of each file.
        self._lengths: Counter[int] = Counter()  # How many lines there are of each length.

    def watch(self, file: int, lines: pl.DataFrame) -> None:
        self._blocks[-1][file] += len(lines)

    def follow(self, texts: Iterable[tuple[pl.Series, float]]) -> Iterator[tuple[pl.Series, float]]:
        """Passes on the blocks that were watched, and measures their lines."""
        current = 0
        of_file: Counter[int] = Counter()
        for lines, weight in texts:
            block = self._blocks[-1]
            parts = np.split(lines.str.len_chars().to_numpy(), _line_cuts(block))
            for file, part in zip(block, parts, strict=True):
                if file != current:
                    _record_lines(self.files[current], of_file)
                    current, of_file = file, Counter()
                lengths, counts = np.unique(part, return_counts=True)
                for tally in of_file, self._lengths:
                    tally.update(dict(zip(lengths.tolist(), counts.tolist(), strict=True)))
            self._blocks.append(Counter())
            yield lines, weight
        _record_lines(self.files[current], of_file)

    def count_words(self, corpus: TokenisedCorpus, lexicon: Lexicon, workspace: Workspace) -> None:
        def work(number: int) -> list[tuple[int, int, int, Ints]]:
            block, files = corpus.blocks[number], self._blocks[number]
            cuts = _line_cuts(files)
            if len(cuts):
                cuts = np.flatnonzero(corpus.stream(block, lexicon.ends_line))[cuts - 1] + 1
            parts = np.split(corpus.stream(block, lexicon.numbers), cuts)
            return [(file, *_count(part, lexicon)) for file, part in zip(files, parts, strict=True)]

        last_seen_in = np.full(len(lexicon.words), -1)
        for parts in workspace.step("Measuring", work, range(len(corpus.blocks))):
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
        _record_lines(total, self._lengths)
        return total


def _line_cuts(block: Counter[int]) -> Ints:
    """The line of a block at which each file after its first begins."""
    return np.cumsum(list(block.values()))[:-1]


def _record_lines(figures: FileFigures, by_length: Counter[int]) -> None:
    if by_length:
        lengths, lines = np.array(sorted(by_length.items())).T
        figures.lines, figures.longest_line = int(lines.sum()), int(lengths[-1])
        middle = [(figures.lines - 1) // 2, figures.lines // 2]
        figures.median_line = lengths[lines.cumsum().searchsorted(middle, "right")].mean().item()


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
