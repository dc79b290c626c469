"""The ARPA text format of back-off language models.

Only spaces and tabs separate fields, so a word may hold any other white space.
"""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from foreword.corpus.blocks import numbered_blocks, refuse_any
from foreword.errors import ForewordError
from foreword.reading import name_of, open_bytes
from foreword_loader.formats.ngrams import MAX_ORDER, Ngrams, NgramTables, word_columns

LOG_ZERO = -99.0
"""What the format writes for the logarithm of zero."""


_ROUNDING = 1e-3  # IRSTLM writes log probabilities a little above zero.
_ROWS_PER_WRITE = 500_000
_COUNT = re.compile(r"ngram *(\d{1,9}) *= *(\d{1,18})", re.IGNORECASE)


def read_arpa(path: str | Path) -> NgramTables:
    """Reads log10 probabilities and back-off weights, from a compressed file too."""
    with open_bytes(path) as stream:
        return parse_arpa(stream, name_of(path))


def parse_arpa(stream: io.BufferedReader, name: str) -> NgramTables:
    parser = _Parser(name)
    for block in numbered_blocks(stream, name):
        for heading, lines in _sections(_single_spaced(block)):
            if heading:
                parser.start_section(*heading)
            parser.add(lines)
    return parser.finish()


def write_arpa(tables: NgramTables, file: BinaryIO) -> None:
    """Writes tables that have `<s>`, `</s>`, `<unk>`, and every n-gram's prefix and suffix."""
    words = pl.Series(tables.words, dtype=pl.String)
    if len(unfit := words.filter(words.str.contains(r"^$|[ \t\r\n\x00]"))):
        raise ForewordError(f"the ARPA format cannot hold the word {unfit[0]!r}")
    orders = list(tables.orders)
    if len(orders) == 1:  # KenLM refuses a model with no section of bigrams.
        orders = [Ngrams(orders[0].ids, orders[0].value), _no_ngrams(2)]
    counts = "".join(f"ngram {n}={len(ngrams.ids)}\n" for n, ngrams in enumerate(orders, 1))
    file.write(f"\\data\\\n{counts}".encode())
    for n, ngrams in enumerate(orders, 1):
        file.write(f"\n\\{n}-grams:\n".encode())
        for start in range(0, len(ngrams.ids), _ROWS_PER_WRITE):
            rows = slice(start, start + _ROWS_PER_WRITE)
            ngram = pl.concat_str([words.gather(ids) for ids in ngrams.ids[rows].T], separator=" ")
            fields = pl.select(
                value=pl.Series(ngrams.value[rows], dtype=pl.Float32).clip(LOG_ZERO, 0), ngram=ngram
            )
            if ngrams.backoff is not None and n < len(orders):
                fields = fields.with_columns(backoff=pl.Series(ngrams.backoff[rows]).clip(LOG_ZERO))
            text = fields.write_csv(include_header=False, separator="\t", quote_style="never")
            file.write(text.encode())
    file.write(b"\n\\end\\\n")


def _no_ngrams(n: int) -> Ngrams:
    return Ngrams(np.empty((0, n), np.int32), np.empty(0, np.float32))


def _single_spaced(block: pl.DataFrame) -> pl.DataFrame:
    lines = block["line"].str.replace_all("\t", " ", literal=True).str.strip_chars(" ")
    if lines.str.contains("  ", literal=True).any():
        lines = lines.str.replace_all("  +", " ")
    return block.with_columns(lines)


def _sections(block: pl.DataFrame) -> Iterator[tuple[tuple[int, str] | None, pl.DataFrame]]:
    """Runs of lines, each with the number and text of its heading. The first run has none."""
    heading, start = None, 0
    for at in block["line"].str.starts_with("\\").arg_true():
        yield heading, block[start:at]
        heading, start = block.row(at), at + 1
    yield heading, block[start:]


class _Parser:
    def __init__(self, name: str):
        self._name = name
        self._order: int | None = None  # None before `\data\`, and 0 among the counts.
        self._ended = False
        self._counts: dict[int, tuple[int, int]] = {}  # For each order: its line, its count.
        self._entries: list[pl.DataFrame] = []  # Of the current order.
        self._words = pl.Enum([])
        self._orders: list[Ngrams] = []

    def start_section(self, number: int, heading: str) -> None:
        heading = heading.lower().replace(" ", "")
        if self._order is None:
            self._order = 0 if heading == "\\data\\" else None
            return
        if self._ended:
            if heading == "\\data\\":
                raise self._fault(number, "a second model starts here: give it a file of its own")
            return
        if not self._counts:
            raise self._fault(number, "counts such as `ngram 1=42` must follow \\data\\")
        self._ended = heading == "\\end\\"
        headings = {f"\\{n}-grams:": n for n in self._counts if n > self._order}
        if not self._ended and heading not in headings:
            expected = next(iter(headings), "\\end\\")
            raise self._fault(
                number, f"expected {expected} by the header's counts, but found {heading[:40]}"
            )
        self._order = headings.get(heading, len(self._counts) + 1)
        while len(self._orders) < self._order - 1:  # An empty order may have no section.
            self._close_order()

    def add(self, lines: pl.DataFrame) -> None:
        if self._order is None or self._ended or lines.is_empty():
            return
        if self._order:
            self._entries.append(self._parse_entries(lines, self._order))
            return
        for number, line in lines.iter_rows():
            n, match = len(self._counts) + 1, _COUNT.fullmatch(line)
            if not match or int(match[1]) != n:
                raise self._fault(number, f"expected `ngram {n}=COUNT` or \\1-grams:")
            if n > MAX_ORDER:
                raise self._fault(number, f"orders above {MAX_ORDER} cannot be read")
            self._counts[n] = number, int(match[2])

    def finish(self) -> NgramTables:
        if self._order is None:
            raise ForewordError(f"{self._name} is not an ARPA model: it has no \\data\\ line")
        if not self._ended:
            raise ForewordError(f"{self._name} is cut short, with no \\end\\ line: copy it again")
        if not len(self._orders[0].ids):
            raise ForewordError(f"{self._name} holds no words")
        return NgramTables(self._words.categories.to_list(), self._orders)

    def _parse_entries(self, lines: pl.DataFrame, n: int) -> pl.DataFrame:
        words = word_columns(n)
        names = ["value_text", *words, "backoff_text", "surplus"]
        fields = pl.col("line").str.splitn(" ", len(names)).struct.rename_fields(names)
        rows = lines.with_columns(fields.struct.unnest()).with_columns(
            value=pl.col("value_text").cast(pl.Float32, strict=False),
            backoff=pl.col("backoff_text").fill_null("0").cast(pl.Float32, strict=False),
        )
        value, backoff = pl.col("value"), pl.col("backoff")
        self._refuse(
            rows,
            pl.col(words[-1]).is_null() | pl.col("surplus").is_not_null(),
            f"expected a log probability, a {n}-gram and perhaps a back-off, but found {{line!r}}:"
            " mend the line or, if the file is cut short, copy it again",
        )
        self._refuse(
            rows,
            (value > _ROUNDING).fill_null(True),
            "{value_text!r} is not a log10 probability: write a number such as -1.5, at most 0",
        )
        self._refuse(
            rows,
            (backoff >= float("inf")).fill_null(True),
            f"{{backoff_text!r}} is not a back-off weight: write a number after the {n}-gram",
        )
        if n > 1:
            ids = rows.select(pl.col(words).cast(self._words, strict=False))
            for word in words:
                self._refuse(
                    rows,
                    pl.lit(ids[word].is_null()),
                    f"{{{word}!r}} is not among the 1-grams: add it there, or remove this line",
                )
            rows = rows.with_columns(ids)
        return rows.select("number", *words, value.clip(LOG_ZERO, 0), backoff.clip(LOG_ZERO))

    def _close_order(self) -> None:
        n = len(self._orders) + 1
        number, declared = self._counts[n]
        if (found := sum(map(len, self._entries))) != declared:
            raise self._fault(
                number,
                f"the header counts {declared} {n}-grams but the file has {found}:"
                f" if none are lost, write `ngram {n}={found}`",
            )
        if not found:
            self._orders.append(_no_ngrams(n))
            return
        entries, self._entries = pl.concat(self._entries), []
        words = word_columns(n)
        # Hashes are far quicker to compare than rows, and seldom repeat.
        if entries.select(words).hash_rows().n_unique() < found:
            repeated = ~pl.struct(words).is_first_distinct()
            self._refuse(
                entries.with_columns(line=None), repeated, f"this {n}-gram is a repeat: remove it"
            )
        if n == 1:
            self._words = pl.Enum(entries[words[0]])
        ids = entries.select(pl.col(words).cast(self._words).to_physical().cast(pl.Int32))
        backoff = entries["backoff"].to_numpy(writable=True) if n < len(self._counts) else None
        value = entries["value"].to_numpy(writable=True)
        self._orders.append(Ngrams(ids.to_numpy(order="c", writable=True), value, backoff))

    def _refuse(self, rows: pl.DataFrame, faulty: pl.Expr, fault: str) -> None:
        refuse_any(rows, faulty, self._name, fault)

    def _fault(self, number: int, fault: str) -> ForewordError:
        return ForewordError(f"{self._name}, line {number}: {fault}")
