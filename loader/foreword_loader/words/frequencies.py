"""How often people at large use a word, according to `wordfreq`."""

from functools import cache

import polars as pl

from foreword.language import Language


@cache
def general_frequencies(language: Language) -> pl.DataFrame:
    """Each `token` with its `frequency`. No rows unless the list reaches down to rare words."""
    import wordfreq

    has_list = language.code in wordfreq.available_languages("large")
    # The list is in bands, each a hundredth of a power of ten rarer than the one before.
    bands = wordfreq.get_frequency_list(language.code, "large") if has_list else []
    table = pl.DataFrame({"token": pl.Series(bands, dtype=pl.List(pl.String))})
    table = table.with_columns(frequency=10 ** (pl.int_range(pl.len()) / -100))
    return table.explode("token", empty_as_null=False).drop_nulls()
