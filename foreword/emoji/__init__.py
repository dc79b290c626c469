"""Emoji for the last words of a text.

They come from `everyday.toml`, from CLDR's keywords for the emoji listed there, and from the
`emoji` package's names for all the rest.
"""

import tomllib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import regex

from foreword.block_list import BlockList
from foreword.language import Language
from foreword.text import get_tokeniser

MOST_EMOJI = 6
LONGEST_PHRASE = 3

_SHORTEST_PREFIX, _MOST_MISSING = 4, 2  # Letters; any fewer would begin too many other words.
_SHORTEST_UNACCENTED = 5
_has_skin_tone = regex.compile(r"\p{Emoji_Modifier}").search
_is_flag = regex.compile(r"\p{Regional_Indicator}").match

type Phrase = tuple[str, ...]


class EmojiIndex:
    def __init__(self, language: Language) -> None:
        from stopwordsiso import stopwords

        tokeniser, block_list = get_tokeniser(language), BlockList(language)
        everyday, common = everyday_emoji(), stopwords(language.library_code)
        self._misleading = set(everyday["misleading"].get(language.code, "").split())
        self._has_plural_s = "s" in language.endings
        self._phrases: dict[Phrase, tuple[str, ...]] = {}
        self._unfinished: dict[Phrase, tuple[str, ...]] = {}

        def add(entries: Iterable[tuple[str, str]]) -> None:
            for text, emoji in entries:
                phrase = tuple(token for token, _ in tokeniser.tokens(text))
                if 0 < len(phrase) <= LONGEST_PHRASE and not any(map(block_list.blocks, phrase)):
                    found = dict.fromkeys((*self._phrases.get(phrase, ()), emoji))
                    self._phrases[phrase] = tuple(found)[:MOST_EMOJI]

        written = everyday["words"].get(language.code, {}).items()
        add((text, emoji) for emoji, texts in written for text in texts.split(","))
        add(_keywords(language.code))
        for (*opening, last), emoji in self._phrases.items():
            for end in range(max(_SHORTEST_PREFIX, len(last) - _MOST_MISSING), len(last)):
                if last[:end] not in common:
                    self._unfinished.setdefault((*opening, last[:end]), emoji)
        names = _names(language.code, never=everyday["never"].split())
        add((name, emoji) for name, emoji in names if language.case.fold(name) not in common)
        for phrase, emoji in list(self._phrases.items()):
            bare = tuple(map(language.unaccented, phrase))
            if len("".join(bare)) >= _SHORTEST_UNACCENTED and " ".join(bare) not in common:
                self._phrases.setdefault(bare, emoji)

    def find(self, words: Sequence[str], typing: bool = False) -> tuple[str, ...]:
        """The best first, for the longest phrase that ends these folded words.

        While the last word is being typed, it may lack a letter or two.
        """
        last = tuple(words[-LONGEST_PHRASE:])
        for start in range(len(last)):
            phrase = last[start:]
            if len(phrase) == 1 and phrase[0] in self._misleading:
                return ()
            if found := self._phrases.get(phrase) or (typing and self._unfinished.get(phrase)):
                return found
        if self._has_plural_s and last and len(last[-1]) > 3 and last[-1].endswith("s"):
            singular = last[-1][:-1]
            return () if singular in self._misleading else self._phrases.get((singular,), ())
        return ()


@cache
def emoji_index(language: Language) -> EmojiIndex:
    """It is empty for a language with neither names nor keywords."""
    return EmojiIndex(language)


def everyday_emoji() -> dict[str, Any]:
    return tomllib.loads((files(__name__) / "everyday.toml").read_text("utf-8"))


def _keywords(code: str) -> Iterator[tuple[str, str]]:
    """Each line of a file is a keyword, a tab, and its emoji with spaces between, best first."""
    file = files(__name__) / "keywords" / f"{code}.tsv"
    for line in file.read_text("utf-8").splitlines() if file.is_file() else ():
        keyword, _, emoji = line.partition("\t")
        yield from ((keyword, each) for each in emoji.split())


def _names(code: str, never: Sequence[str]) -> Iterator[tuple[str, str]]:
    from emoji import EMOJI_DATA, LANGUAGES, STATUS, config

    if code not in LANGUAGES:
        return
    config.load_language(code)
    for emoji, about in EMOJI_DATA.items():
        is_plain = about["status"] == STATUS["fully_qualified"] and not _has_skin_tone(emoji)
        if is_plain and code in about and emoji not in never:
            words = about[code].strip(":").split("_")
            # Outside English, a flag's name begins with the word for a flag.
            yield " ".join(words[1:] if _is_flag(emoji) and code != "en" else words), emoji
