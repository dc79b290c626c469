"""From a model file back to n-grams, as ARPA wants them."""

from collections import defaultdict

import numpy as np
import polars as pl

from foreword.model.codec import Codec
from foreword.model.file import ModelFile
from foreword.model.header import decode_vocabulary
from foreword.text import START
from foreword_loader.formats import Ngrams, NgramTables
from foreword_loader.formats.ngrams import word_columns
from foreword_loader.modelling.given import suffixes
from foreword_loader.modelling.paging import unpack


def to_tables(file: ModelFile) -> NgramTables:
    vocabulary = decode_vocabulary(file.header)
    codec = Codec(len(vocabulary.tokens))
    words, probabilities = codec.decode(vocabulary.unigrams)
    logs = np.log10(probabilities)
    logs[vocabulary.find(START)] = -99
    ngrams = [pl.DataFrame({"word1": words.astype(np.int32), "value": logs})]
    contexts = []
    pages: dict[int, list[bytes]] = defaultdict(list)
    for page in file.pages(0, file.page_count):
        pages[page[0]].append(page)
    for length in range(1, file.description.order):
        with_backoff, longer = _unpack(pages.pop(length, []), length, codec)
        contexts.append(with_backoff)
        ngrams.append(longer)

    # ARPA keeps a context's weight on the n-gram of the same words, which pruning may have dropped.
    for n in range(len(ngrams) - 1, 1, -1):
        columns = word_columns(n)
        needed = pl.concat([ngrams[n].select(columns), suffixes(ngrams[n], n)]).unique()
        missing = needed.join(ngrams[n - 1], on=columns, how="anti")
        ngrams[n - 1] = pl.concat([ngrams[n - 1], missing], how="diagonal")
    for n in range(1, len(ngrams)):
        ngrams[n] = _backed_off(ngrams[n], ngrams[n - 1], contexts[n - 1], n)

    orders = []
    for n, frame in enumerate(ngrams, 1):
        columns, backoff = word_columns(n), None
        if n < len(ngrams):
            frame = frame.join(contexts[n - 1], on=columns, how="left", maintain_order="left")
            backoff = frame["backoff"].fill_null(0).cast(pl.Float32).to_numpy()
        value = frame["value"].cast(pl.Float32).to_numpy()
        orders.append(Ngrams(frame.select(columns).to_numpy(), value, backoff))
    return NgramTables(vocabulary.tokens, orders)


def _backed_off(
    ngrams: pl.DataFrame, below: pl.DataFrame, contexts: pl.DataFrame, n: int
) -> pl.DataFrame:
    """Gives added n-grams the probability that backing off does, so that no score changes."""
    columns = word_columns(n + 1)
    added = (
        ngrams.filter(pl.col("value").is_null())
        .join(contexts, on=columns[:-1], how="left")
        .join(below, left_on=columns[1:], right_on=columns[:-1], how="left")
        .select(
            *columns, value=(pl.col("backoff").fill_null(0) + pl.col("value_right")).clip(None, 0)
        )
    )
    return pl.concat([ngrams.drop_nulls("value"), added.sort(columns)])


def _unpack(pages: list[bytes], length: int, codec: Codec) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The contexts of one length with their back-offs, and their n-grams, in log10."""
    rows = unpack(pages, length, codec)
    contexts = pl.DataFrame(rows.contexts, word_columns(length), orient="row")
    ngrams = contexts[np.repeat(np.arange(len(contexts)), rows.lengths)].with_columns(
        pl.Series(f"word{length + 1}", rows.words), value=np.log10(rows.probability)
    )
    return contexts.with_columns(backoff=np.log10(rows.backoff)), ngrams
