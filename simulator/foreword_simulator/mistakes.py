"""The mistakes of a sloppy typist, a word at a time."""

import random
from collections.abc import Collection, Iterator
from enum import StrEnum
from functools import partial
from itertools import combinations, pairwise, product
from statistics import fmean

import regex

from foreword.keyboard import DIGITS
from foreword.language import Language
from foreword_simulator.words import WORD, fold


class Mistake(StrEnum):
    NEIGHBOUR = "neighbour"
    SWAP = "swap"
    DROPPED_LETTER = "dropped-letter"
    EXTRA_LETTER = "extra-letter"
    DROPPED_SPACE = "dropped-space"
    DROPPED_APOSTROPHE = "dropped-apostrophe"
    DROPPED_CAPITAL = "dropped-capital"
    LETTER_FOR_SPACE = "letter-for-space"
    STRAY_SPACE = "stray-space"
    TWO_SLIPS = "two-slips"
    DIGIT = "digit"


USUAL_MISTAKES = tuple(Mistake)[:7]
_JOINING = (Mistake.DROPPED_SPACE, Mistake.LETTER_FOR_SPACE)
_FEWEST_FOR_TWO_SLIPS = 4
_LONGEST_MISTYPED = 48  # The ways to mistype a longer run of letters are too many to list.
_KEYS_BESIDE_THE_SPACE_BAR = 2  # At the left of the bottom row.
# A phone gives a sentence its first capital, so only the others can be left off.
_inside_a_sentence = regex.compile(r"(?r)[\p{L}\p{M}\p{N},;] ").match


def mistype(
    message: str, rate: float, kinds: Collection[Mistake], language: Language, chance: random.Random
) -> tuple[str, dict[int, Mistake]]:
    """The text that is typed, and the mistake in each wrong word, by the word's number.

    Of the kinds that a word allows, each is as likely as any other.
    """
    words = list(WORD.finditer(message))
    pieces: list[str] = []
    made: dict[int, Mistake] = {}
    done = 0
    for number, word in enumerate(words):
        if number in made or len(word[0]) > _LONGEST_MISTYPED:
            continue
        after = words[number + 1] if number + 1 < len(words) else None
        joinable = after is not None and message[word.end() : after.start()] == " "
        allowed = [
            kind
            for kind in Mistake
            if kind in kinds
            and (joinable or kind not in _JOINING)
            and (kind != Mistake.DROPPED_CAPITAL or _inside_a_sentence(message, 0, word.start()))
        ]
        possible = [kind for kind in allowed if any(_typos(kind, word[0], language))]
        if not possible:
            continue
        # A joining mistake spoils two words, so fewer mistakes make the same share of them wrong.
        spoilt = fmean(1 + (kind in _JOINING) for kind in possible)
        if chance.random() >= rate / (spoilt - rate * (spoilt - 1)):
            continue
        made[number] = kind = chance.choice(possible)
        typos = list(_typos(kind, word[0], language))
        pieces += message[done : word.start()], chance.choice(typos)
        done = word.end()
        if kind in _JOINING:
            made[number + 1] = kind
            done += 1
    return "".join(pieces) + message[done:], made


def _typos(kind: Mistake, word: str, language: Language) -> Iterator[str]:
    """The ways to make a mistake in a word. A joining one takes the place of the space after it."""
    match kind:
        case Mistake.DROPPED_SPACE:
            yield word
        case Mistake.LETTER_FOR_SPACE:
            yield from (word + key for key in language.layout[-1][_KEYS_BESIDE_THE_SPACE_BAR:])
        case Mistake.DROPPED_CAPITAL:
            if word[0].isupper() and not word[1:2].isupper():
                yield language.case.fold(word[0]) + word[1:]
        case Mistake.DROPPED_APOSTROPHE:
            if (bare := regex.sub("['’]", "", word)) != word:
                yield bare
        case _:
            edit = _two_slips if kind == Mistake.TWO_SLIPS else partial(_single_edits, kind)
            for typo in edit(word, language):
                if fold(typo) != fold(word):
                    yield _shifted_as(word, typo, language)


def _two_slips(word: str, language: Language) -> Iterator[str]:
    if len(word) >= _FEWEST_FOR_TWO_SLIPS:
        for first, second in combinations(range(len(word)), 2):
            for a, b in product(_beside(word[first], language), _beside(word[second], language)):
                yield word[:first] + a + word[first + 1 : second] + b + word[second + 1 :]


def _single_edits(kind: Mistake, word: str, language: Language) -> Iterator[str]:
    letters = [at for at, letter in enumerate(word) if letter.isalpha()]
    pairs = [at for at, following in pairwise(letters) if following == at + 1]
    for at in letters:
        before, letter, after = word[:at], word[at], word[at + 1 :]
        match kind:
            case Mistake.NEIGHBOUR:
                yield from (before + key + after for key in _beside(letter, language))
            case Mistake.SWAP if at in pairs:
                yield before + after[0] + letter + after[1:]
            case Mistake.DROPPED_LETTER if len(letters) > 1:
                yield before + after
            case Mistake.EXTRA_LETTER:
                for key in letter + _beside(letter, language):
                    yield from (before + key + letter + after, before + letter + key + after)
            case Mistake.STRAY_SPACE if at in pairs:
                yield f"{before}{letter} {after}"
            case Mistake.DIGIT:
                above = dict(zip(language.layout[0], DIGITS, strict=False))
                if digit := above.get(language.case.fold(letter)):
                    yield before + digit + after


def _beside(letter: str, language: Language) -> str:
    return language.neighbours.get(language.case.fold(letter), "")


def _shifted_as(word: str, typo: str, language: Language) -> str:
    """Shift is down for the same keystrokes, whichever keys they hit."""
    if len(word) > 1 and word.isupper():
        return language.case.upper(typo)
    if word[0].isupper() and word[1:] == word[1:].lower():
        return language.case.capitalise(typo[0] + typo[1:].lower())
    return typo
