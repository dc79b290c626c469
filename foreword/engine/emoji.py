"""Emoji for the word being typed or just finished."""

from foreword.emoji import emoji_index
from foreword.engine.mixture import Mixture
from foreword.engine.personal import Personal
from foreword.engine.reply import Kind, Suggestion


def emoji(mixture: Mixture, count: int, personal: Personal | None) -> list[Suggestion]:
    """Those of the likeliest language come first."""
    found: list[str] = []
    for source in sorted(mixture.models, key=lambda source: source.weight_cost):
        cursor, model = source.owner, source.owner.model
        words = [token for token, _ in cursor.context.tokens] + [cursor.token] * bool(cursor.token)
        if words and not model.blocks(words[-1], model.trie.find(words[-1])):
            found += emoji_index(model.language).find(words, bool(cursor.token))
    typed = mixture.cursor.typed
    kind = Kind.COMPLETION if typed else Kind.PREDICTION
    wanted = [each for each in dict.fromkeys(found) if each not in mixture.unwanted]
    return [Suggestion(each, 0.0, typed, False, kind, 0, "") for each in wanted[:count]]
