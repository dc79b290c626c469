"""What the engine is asked. The proto describes the fields of the same names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from foreword.errors import InvalidRequestError, require_list
from foreword.keyboard import MAX_KEYS, MAX_TAPS, Tap
from foreword.text import MAX_WORD_LENGTH

MAX_SUGGESTIONS = 50
MAX_SUGGESTIONS_AHEAD = 10  # With look-ahead, since each gets a bar of as many again.
MAX_LISTED_WORDS = 1000
MAX_EMOJI = 10
MAX_MODELS = 4
_LONGEST_KEY = 8


@dataclass(slots=True)
class Options:
    """What one request asks for beside its text."""

    max_suggestions: int = 3
    text_after: str = ""
    exclude: Sequence[str] = ()
    extra_words: Sequence[str] = ()
    no_sentence_capitals: bool = False
    taps: Sequence[Tap] = ()
    phrase: bool = False
    max_emoji: int = 0
    next_keys: bool = False
    look_ahead: bool = False
    # If false, they are left out unless the first suggestion may be the sure one.
    corrections: bool = True

    def __post_init__(self) -> None:
        if not 1 <= self.max_suggestions <= MAX_SUGGESTIONS:
            raise InvalidRequestError(f"max_suggestions must be from 1 to {MAX_SUGGESTIONS}.")
        if self.look_ahead and self.max_suggestions > MAX_SUGGESTIONS_AHEAD:
            raise InvalidRequestError(
                f"With look_ahead, max_suggestions is at most {MAX_SUGGESTIONS_AHEAD}."
            )
        if not 0 <= self.max_emoji <= MAX_EMOJI:
            raise InvalidRequestError(f"max_emoji must be from 0 to {MAX_EMOJI}.")
        if self.exclude:
            _check_words("exclude", self.exclude)
        if self.extra_words:
            _check_words("extra_words", self.extra_words)
        if self.taps:
            _check_taps(self.taps)


def _check_words(name: str, words: Sequence[str]) -> None:
    require_list(name, words)
    if len(words) > MAX_LISTED_WORDS:
        raise InvalidRequestError(f"{name} takes at most {MAX_LISTED_WORDS:,} words.")
    if max(map(len, words)) > MAX_WORD_LENGTH:
        raise InvalidRequestError(f"A word in {name} has at most {MAX_WORD_LENGTH} code points.")


def _check_taps(taps: Sequence[Tap]) -> None:
    if len(taps) > MAX_TAPS:
        raise InvalidRequestError(f"taps takes at most {MAX_TAPS}; send those of the last word.")
    for tap in taps:
        if len(tap.keys) > MAX_KEYS:
            raise InvalidRequestError(f"A tap has at most {MAX_KEYS} keys.")
        for key in tap.keys:
            if len(key.text) > _LONGEST_KEY or not 0 <= key.probability <= 1:
                raise InvalidRequestError(
                    f"A key has at most {_LONGEST_KEY} code points, and a probability from 0 to 1."
                )


@dataclass(frozen=True)
class Policy:
    """What an operator decides for every request."""

    allow_swearing: bool = False
    block: Sequence[str] = ()
    allow: Sequence[str] = ()
    shorthand: Mapping[str, str] = field(default_factory=dict)
    correct_typos: bool = True
    allow_body_words: bool = False
