"""How each word is written in mid-sentence, by the corpus or, failing that, the dictionary."""

import polars as pl

from foreword.language import Language
from foreword.letter_case import APOSTROPHES

# The share of capitals to assume where only the dictionary speaks.
_NAME, _EITHER, _COMMON_WORD = 0.97, 0.15, 0.01
# People who write "london" more often than not still want "London".
_ENOUGH_FOR_A_NAME = 0.2

# The token is right but for Greek's final sigma, and the spelling but for Turkish's dotless i.
LOWER_CASE = (
    pl.when(pl.col("token").str.contains("σ"))
    .then(pl.col("spelling").str.to_lowercase())
    .otherwise("token")
)
NORMALISED = pl.col("spelling").str.normalize("NFC").str.replace_all(f"[{APOSTROPHES}]", "'")


def learn_cases(words: pl.DataFrame, pieces: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Adds `spelling`, `capital` (a share) and `inside` to words with the dictionary's columns."""
    token, listed, inside = pl.col("token"), pl.col("listed"), pl.col("inside")
    spelling = pl.col("spelling")
    pieces = (
        pieces.filter(spelling != "", token.is_in(words["token"].implode()))
        .with_columns(NORMALISED)
        .group_by("token", "spelling")
        .agg(pl.col("weight", "inside").sum())
        .with_columns(is_capital=spelling.str.contains(r"^[\p{Lu}\p{Lt}]"))
    )
    lower = pieces.filter(~pl.col("is_capital"))["weight"].sum() / (pieces["weight"].sum() or 1)  # type: ignore[operator]
    if not 0 < lower < 1:  # All in one case, so its case says nothing.
        pieces = pieces.with_columns(inside=0.0)
        pieces = pieces.with_columns(spelling=LOWER_CASE) if lower == 0 else pieces
    seen = (
        pieces.sort("inside", "weight", "spelling")
        .group_by("token")
        .agg(spelling.last(), inside.sum(), capitals=(inside * pl.col("is_capital")).sum())
    )
    words = words.join(seen, on="token", how="left", maintain_order="left").with_columns(
        pl.col("inside", "capitals").fill_null(0), spelling.fill_null(token)
    )

    is_name = listed.str.contains(r"\p{Lu}")
    assumed = (
        pl.when(is_name).then(_NAME)
        .when("may_be_name").then(_EITHER)
        .otherwise(_COMMON_WORD)
    )  # fmt: skip
    capital = (pl.col("capitals") + assumed / 2) / (inside + 1 / 2)
    has_dictionary = words["listed"].is_not_null().any()
    titled = token.str.head(1).str.to_uppercase() + token.str.slice(1)
    # Seen only at the start of a sentence, where every word has a capital.
    unproven = (
        pl.when(spelling.str.contains(r"^.+\p{Lu}|\d") | has_dictionary).then(spelling)
        .otherwise(LOWER_CASE)
    )  # fmt: skip
    chosen = (
        pl.when(token.is_in(language.always_capital)).then(titled)
        .when(inside == 0).then(pl.coalesce(listed, unproven))
        .when(is_name & (spelling == token) & (capital >= _ENOUGH_FOR_A_NAME)).then(listed)
        .otherwise(spelling)
    )  # fmt: skip
    return words.with_columns(spelling=chosen, capital=capital).drop("capitals")
