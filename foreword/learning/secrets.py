"""Which parts of a message may be a secret, and so are never learned.

A *chunk* is a run of text with no space in it. A *cue* is a word such as "password".
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import regex

from foreword.language import Language
from foreword.text import DASH, ELLIPSIS, EMOJI, HYPHEN, MARKS, START

type Tokens = list[tuple[str, str]]

_LONGEST_WORD = 30
# Or fewer, if the sentence ends: "the password for the wifi is now swordfish".
_WORDS_AFTER_A_CUE = 8
_WORDS_BEFORE_A_CUE = 5  # "swordfish is the new wifi password"
# In any language.
_CUES = ("password", "passcode", "passphrase", "passkey", "passwd", "pword", "psswrd")
_SHORT_CUES = ("pin", "pw", "pws", "pwd", "pwds", "psw", "pswd", "pwrd", "otp")
# These are ordinary words too, and are cues only before a colon or the like, or a copula.
_WEAK_CUES = ("pass", "code", "key", "secret", "login", "token", "combination")
_COPULAS = ("is", "was", "as", "ist", "est", "es", "é", "è", "är")
_SHORT = 4  # A longer cue counts inside a word too.
_LOOKALIKES = str.maketrans("@4$503", "aassoe")

_JOINERS = {HYPHEN, DASH, ELLIPSIS, ",", "/"}
# Symbols at the ends of a chunk, other than those of ordinary punctuation.
_has_symbol = regex.compile(r"[_^~|\\{}+=$%&@#]").search
_has_odd_case = regex.compile(r"\p{Ll}\p{Lu}.*\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}.*\p{Lu}").search
_letter_runs = regex.compile(r"[\p{L}\p{M}]+").findall


def secret_chunks(chunks: Sequence[str], tokens: Sequence[Tokens], language: Language) -> set[int]:
    """The places of those that look like a secret, or stand where a cue says that one does."""
    secret = {at for at, chunk in enumerate(chunks) if _looks_secret(chunk, tokens[at], language)}
    cues = (*_CUES, *_SHORT_CUES, *language.secret_cues)
    for at in range(len(chunks)):
        if not _is_cue(chunks, at, cues):
            continue
        letters = "".join(_letter_runs(chunks[at].lower()))
        if letters.removesuffix("s") not in (*cues, *_WEAK_CUES):
            secret.add(at)  # It may hold the secret too: "password-swordfish".
        secret.update(_after_cue(at, tokens))
        for earlier in range(max(1, at - _WORDS_BEFORE_A_CUE), at):
            if chunks[earlier].lower() in _COPULAS:
                secret.add(earlier - 1)
    return secret


def _after_cue(cue: int, tokens: Sequence[Tokens]) -> Iterator[int]:
    """The places of the next few words of its sentence, and of any emoji among them."""
    words = 0
    for at in range(cue + 1, len(tokens)):
        has_word = any(spelling for _, spelling in tokens[at])
        if has_word or (EMOJI, "") in tokens[at]:
            yield at
        words += has_word
        if has_word and (words == _WORDS_AFTER_A_CUE or tokens[at][-1][0] == START):
            return


def _is_cue(chunks: Sequence[str], at: int, cues: Sequence[str]) -> bool:
    """However it is cut up or disguised: "p/w", "pass word", "p@ssw0rd"."""
    chunk, previous = chunks[at].lower(), chunks[at - 1].lower() if at else ""
    following = chunks[at + 1].lower() if at + 1 < len(chunks) else ""
    parts = _letter_runs(chunk[:100])
    joined = {"".join(parts[a:b]) for a, b in combinations(range(len(parts) + 1), 2) if b - a < 4}
    joined.add(previous + "".join(parts[:1]))
    letters = "".join(_letter_runs(chunk))
    if any(cue in joined or (len(cue) > _SHORT and cue in letters) for cue in cues):
        return True
    joined.update(_letter_runs(chunk.translate(_LOOKALIKES)))
    introduces = regex.search(r"\p{L}(?:[:=]|-$)", chunk) or following in (*_COPULAS, ":", "=", "-")
    return bool(introduces and joined.intersection((*cues, *_WEAK_CUES)))


def _looks_secret(chunk: str, tokens: Tokens, language: Language) -> bool:
    """Numbers, addresses, and letters mixed with symbols or in a jumble of cases."""
    if any(map(str.isdigit, chunk)):
        return True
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
