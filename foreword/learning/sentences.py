"""What is kept of a message: its sentences, less anything that looks like a secret.

A stored sentence is a run of items, each a space, a token, a tab and a spelling. The spelling is
empty for a mark, and `=` if it is the token. An item with no token is a gap, which no phrase spans.
"""

import regex

from foreword.language import Language
from foreword.text import DASH, ELLIPSIS, HYPHEN, MARKS, START, get_tokeniser

GAP = " \t"
_MOST_ITEMS = 40  # A longer sentence is stored as several.
_MOST_BYTES = 400
_LONGEST_WORD = 30
_AFTER_A_CUE = (
    8  # Words, or fewer if the sentence ends: "the password for the wifi is now swordfish".
)
_CUES = ("password", "passcode", "passphrase", "passwd", "pin", "pwd", "pw")  # In any language.
_SHORT_CUE = 4  # A longer one counts inside a word too.

_JOINERS = {HYPHEN, DASH, ELLIPSIS, ",", "/"}
# Symbols at the ends of a chunk, other than those of ordinary punctuation.
_has_symbol = regex.compile(r"[_^~|\\{}+=$%&@#]").search
_spelling = regex.compile(r"(?<=\t)[^ ]+")
_has_odd_case = regex.compile(r"\p{Ll}\p{Lu}.*\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}.*\p{Lu}").search


def sentences_of(message: str, language: Language) -> list[str]:
    tokeniser = get_tokeniser(language)
    sentences: list[list[str]] = [[_item(START, "")]]
    guarded = 0
    for chunk in regex.findall(r"[^\s]+|[\n\r]", message):
        tokens = tokeniser.tokens(chunk + " ")
        words = [token for token, spelling in tokens if spelling]
        secret = _looks_secret(chunk, tokens, language) or (guarded and words)
        if _has_cue(words, language) or chunk.lower() == "pass:":
            guarded = _AFTER_A_CUE
        elif words:
            guarded = 0 if tokens[-1][0] == START else max(0, guarded - 1)
        if secret:
            tokens = [("", ""), *(token for token in tokens[-1:] if token[0] == START)]
        for token, spelling in tokens:
            items = sentences[-1]
            if token == START:
                sentences.append([_item(START, "")])
                continue
            if len(items) == _MOST_ITEMS or len("".join(items).encode()) > _MOST_BYTES:
                sentences.append(items := [GAP])
            items.append(_item(token, spelling))
    stored = (_without_shouting("".join(items)) for items in sentences)
    return [sentence for sentence in stored if _spelling.search(sentence)]


def _has_cue(words: list[str], language: Language) -> bool:
    cues = (*_CUES, *language.secret_cues)
    return any(
        cue in word if len(cue) > _SHORT_CUE else cue == word for word in words for cue in cues
    )


def _without_shouting(sentence: str) -> str:
    """A sentence in capitals says nothing of how its words are spelled."""
    spellings = _spelling.findall(sentence)
    return (
        _spelling.sub("=", sentence)
        if spellings[1:] and all(map(str.isupper, spellings))
        else sentence
    )


def _item(token: str, spelling: str) -> str:
    return f" {token}\t{'=' if spelling and spelling == token else spelling}"


def _looks_secret(chunk: str, tokens: list[tuple[str, str]], language: Language) -> bool:
    """Numbers, addresses, and letters mixed with symbols or in a jumble of cases."""
    if any(token[0] == "<" and token not in MARKS and token != START for token, _ in tokens):
        return True
    places = [at for at, (_, spelling) in enumerate(tokens) if spelling]
    if not places:
        return False
    inner = tokens[places[0] : places[-1] + 1]
    return bool(_has_symbol(chunk)) or any(
        _is_jumble(spelling, language) if spelling else token not in _JOINERS
        for token, spelling in inner
    )


def _is_jumble(word: str, language: Language) -> bool:
    sounds = regex.sub("s?ch|[st]h", "x", word.lower())
    unsayable = word.isascii() and regex.search(f"[^{language.vowels}y']{{7}}", sounds)
    return len(word) > _LONGEST_WORD or bool(unsayable or _has_odd_case(word))
