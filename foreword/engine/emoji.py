"""Emoji for the word being typed or just finished."""

from functools import cache

from foreword.emoji import emoji_index, everyday_emoji
from foreword.engine.mixture import Mixture
from foreword.engine.personal import Personal
from foreword.engine.reply import Kind, Suggestion
from foreword.learning.favourites import plain


def emoji(mixture: Mixture, count: int, personal: Personal | None) -> list[Suggestion]:
    """A profile's favourites come first, and then those of the likeliest language."""
    found: list[str] = []
    for source in sorted(mixture.models, key=lambda source: source.weight_cost):
        cursor, model = source.owner, source.owner.model
        words = [token for token, _ in cursor.context.tokens] + [cursor.token] * bool(cursor.token)
        if words and not model.blocks(words[-1], model.trie.find(words[-1])):
            found += emoji_index(model.language).find(words, bool(cursor.token))
    cursor, model = mixture.cursor, mixture.cursor.model
    if personal:
        word = cursor.token or "".join(model.reader.as_typed(cursor.context)[-1:])
        if not model.blocks(word, model.trie.find(word)):
            found = personal.favourites.first(word, found)
    unwanted = {*_never(), *map(plain, mixture.unwanted)}
    wanted = [each for each in dict.fromkeys(found) if plain(each) not in unwanted]
    kind = Kind.COMPLETION if cursor.typed else Kind.PREDICTION
    return [Suggestion(each, 0.0, cursor.typed, False, kind, 0, "") for each in wanted[:count]]


@cache
def _never() -> list[str]:
    return plain(everyday_emoji()["never"]).split()
