"""Where the words and the count are in a table with no header, as known sources lay them out.

Each layout is a pair of expressions over a row's `cells`: its words, and its count as text.
"""

import polars as pl

from foreword.errors import ForewordError

NUMBER = r"^\s*[-+]?\.?\d(?:[\d.,eE+-]|[\s'’]\d{3})*\s*$"

_CELLS = pl.col("cells")
_FEWEST_ROWS = 3  # In fewer, a column may hold only numbers by chance.
_YEAR = r"(?:1[4-9]|20)\d\d"
_PART_OF_SPEECH = r"_(?:NOUN|VERB|ADJ|ADV|PRON|DET|ADP|NUM|CONJ|PRT|X|ROOT|\.)_?(?: |$)"

type Layout = tuple[pl.Expr, pl.Expr]


def cell(at: int) -> pl.Expr:
    return _CELLS.list.get(at, null_on_oob=True)


def numeric_share(sample: pl.DataFrame, at: int) -> float:
    return float(sample.select(_is_number(at).mean()).item() or 0)


def known_layout(sample: pl.DataFrame, separator: str) -> Layout | None:
    return _google_books(sample) or _leipzig(sample) or _keyman(sample, separator)


def plain_layout(sample: pl.DataFrame, name: str) -> Layout:
    """The count is the last cell or the first, and the others are words."""
    last = -2 if _in_every_row(sample, cell(-1) == "") else -1  # Lines may end in a separator.
    if numeric_share(sample, 0) > numeric_share(sample, last):
        words, count = _CELLS.list.slice(1), cell(0)
    else:
        words, count = _all_but_last(-last), cell(last)
    # A column of years or row numbers must not pass for words.
    others = sample.select(cells=words)
    if len(sample) >= _FEWEST_ROWS and any(numeric_share(others, at) == 1 for at in (0, -1)):
        raise ForewordError(
            f"{name} has several columns of numbers: add a header that names `ngram` and `count`"
        )
    return words, count


def _google_books(sample: pl.DataFrame) -> Layout | None:
    """N-gram, year, count and volumes. From 2020, a row has such a cell for each of its years."""
    if _in_every_row(sample, cell(1).str.contains(rf"^{_YEAR},\d+,\d+$")):
        counts = pl.element().str.extract(r",(\d+),").cast(pl.Float64)
        count = _CELLS.list.slice(1).list.eval(counts).list.sum().cast(pl.String)
    elif _in_every_row(sample, cell(1).str.contains(f"^{_YEAR}$") & _is_number(2) & _is_number(3)):
        count = cell(2)
    else:
        return None
    # A row with parts of speech counts again what a plain row has counted.
    count = pl.when(cell(0).str.contains(_PART_OF_SPEECH)).then(pl.lit("0")).otherwise(count)
    return pl.concat_list(cell(0).str.replace_many({"_START_": "<s>", "_END_": "</s>"})), count


def _leipzig(sample: pl.DataFrame) -> Layout | None:
    """Rank, word and count. Some editions have the word twice."""
    rises = cell(0).str.strip_chars().cast(pl.Int64, strict=False).diff().fill_null(1) > 0
    is_ranked = _is_number(0) & rises & _is_number(-1) & (_CELLS.list.len() > 2)
    if len(sample) < 2 or not _in_every_row(sample, is_ranked):
        return None
    is_doubled = _in_every_row(sample, cell(1).str.to_lowercase() == cell(2).str.to_lowercase())
    return _all_but_last(2 if is_doubled else 1).list.slice(1), cell(-1)


def _keyman(sample: pl.DataFrame, separator: str) -> Layout | None:
    """A word, perhaps a count, and perhaps a comment. A word with no count counts once."""
    count = cell(1).fill_null("").str.strip_chars()
    is_entry = ((count == "") | _is_number(1)) & ~_is_number(2) & (_CELLS.list.len() <= 3)
    is_prose = (count == "") & cell(0).str.contains(r"\S[ ,;]+\S")
    if separator != "\t" or not _in_every_row(sample, is_entry & (is_prose.mean() < 0.5)):
        return None
    grouped = count.str.contains(r"^\d{1,3}(,\d{2,3})*,\d{3}$")
    count = pl.when(grouped).then(count.str.replace_all(",", "")).otherwise(count.replace("", "1"))
    # Below a long run of unigrams, other tools' tables go on with a cell for each word.
    return (
        pl.when(is_entry).then(_CELLS.list.head(1)).otherwise(_all_but_last(1)),
        pl.when(is_entry).then(count).otherwise(cell(-1)),
    )


def _all_but_last(count: int) -> pl.Expr:
    return _CELLS.list.head((_CELLS.list.len().cast(pl.Int64) - count).clip(0))


def _is_number(at: int) -> pl.Expr:
    return cell(at).str.contains(NUMBER).fill_null(False)


def _in_every_row(sample: pl.DataFrame, holds: pl.Expr) -> bool:
    return bool(sample.select(holds.fill_null(False).all()).item())
