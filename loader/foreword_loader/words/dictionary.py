"""The words of a Hunspell dictionary, which knows right spellings and which words are names."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import polars as pl
from breame.data.spelling_constants import BRITISH_ENGLISH_SPELLINGS

from foreword.errors import ForewordError
from foreword.language import Language
from foreword.text import is_word


@cache
def read_dictionary(language: Language, path: Path | None = None) -> pl.DataFrame:
    """A row for each token: `listed` (lower case if it may be), and whether it `may_be_name`.

    With no path, the language's own dictionary, or no rows if it has none.
    """
    spellings: set[str] = set()
    if path:
        spellings.update(_spellings(path.with_suffix("")))
    elif language.dictionary:
        spellings.update(_spellings(files("spylls") / "hunspell" / "data" / language.dictionary))
    if spellings:
        spellings.update(language.informal)
    if language.code == "en":  # Its dictionary is American, and "colour" is no slip and no name.
        spellings.update(BRITISH_ENGLISH_SPELLINGS)
    words = [word for word in spellings if is_word(word)]
    table = pl.DataFrame(
        {"token": list(map(language.case.fold, words)), "listed": words},
        schema={"token": pl.String, "listed": pl.String},
    )
    # Lower case sorts after capitals, so the greatest is the plainest.
    return table.group_by("token").agg(
        pl.col("listed").max(), may_be_name=(pl.col("listed") != pl.col("token")).any()
    )


def _spellings(stem: object) -> Iterator[str]:
    """Every stem with one suffix, one prefix or both. Compounds are not formed."""
    from spylls.hunspell import readers
    from spylls.hunspell.readers.file_reader import FileReader

    try:
        affixes, context = readers.read_aff(FileReader(f"{stem}.aff"))
        reader = FileReader(f"{stem}.dic", encoding=context.encoding)
        entries = readers.read_dic(reader, aff=affixes, context=context).words
    except (ValueError, LookupError, TypeError) as error:
        raise ForewordError(f"{stem}.aff and .dic are not a Hunspell dictionary.") from error
    # Dictionaries list nouns in lower case too, as parts of compounds, by flags like these.
    no_word = {affixes.FORBIDDENWORD, affixes.ONLYINCOMPOUND}
    not_alone = {*no_word, affixes.NEEDAFFIX, affixes.CIRCUMFIX}
    for entry in entries:
        if no_word & entry.flags:
            continue
        forms = [entry.stem] + [
            entry.stem[: len(entry.stem) - len(suffix.strip)] + suffix.add
            for suffix in _fitting(affixes.SFX, entry, not_alone)
        ]
        yield from forms[affixes.NEEDAFFIX in entry.flags :]
        for prefix in _fitting(affixes.PFX, entry, not_alone):
            for form in forms if prefix.crossproduct else forms[:1]:
                yield prefix.add + form[len(prefix.strip) :]


def _fitting(affixes: Any, entry: Any, unwanted: set[str | None]) -> list[Any]:
    return [
        affix
        for flag in entry.flags
        for affix in affixes.get(flag, ())
        if not unwanted & affix.flags and affix.cond_regexp.search(entry.stem)
    ]
