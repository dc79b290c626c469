"""The text rules that building, serving and learning share.

Text is cut into pieces by one pattern, and each piece stands for one token. The pattern has no
look-around and no piece reaches past a space, so it finds the same pieces in Polars, which runs
it over a corpus's distinct chunks, as in `regex`, which runs it for a keystroke.
"""

from collections.abc import Iterator
from functools import cache

import regex

from foreword.language import Language
from foreword.letter_case import APOSTROPHES, INVISIBLE, without_invisible

START, END, UNKNOWN = "<s>", "</s>", "<unk>"
NUMBER, DATE, ADDRESS, EMOJI, SYMBOL = "<num>", "<date>", "<address>", "<emoji>", "<symbol>"
OPENING_QUOTE, CLOSING_QUOTE, HYPHEN, DASH, ELLIPSIS = "“", "”", "-", "–", "…"
PLACEHOLDERS = (START, END, UNKNOWN, NUMBER, DATE, ADDRESS)
MARKS = frozenset((*",;:()/&#$%.*“”-–…¿¡", EMOJI, SYMBOL))
# A sentence has not begun while it holds only these.
LEADING_MARKS = frozenset((OPENING_QUOTE, CLOSING_QUOTE, DASH, *"()*¿¡", EMOJI, SYMBOL))

MAX_WORD_LENGTH = 48

_SPACE = r"\p{Z}\p{Cc}" + "\u200b"
_ALNUM = r"\p{L}\p{M}\p{N}"
_GERESH, _GERSHAYIM = "\u05f3", "\u05f4"  # Hebrew's marks of a foreign sound or an abbreviation.
_INNER_MARKS = APOSTROPHES + "·" + _GERSHAYIM  # They join letters, as in Catalan's "col·legi".
_LETTERS = rf"\p{{L}}[\p{{L}}\p{{M}}{INVISIBLE}{_GERESH}]*"
_WORD = rf"{_LETTERS}(?:[{_INNER_MARKS}]{_LETTERS})*"
_PICTURES = r"\p{So}[\p{So}\p{Sk}\p{M}\p{Cf}]*"
_QUOTES = '"“”„«»‹›`' + APOSTROPHES
_DASHES = "-‐‑‒–—―"

# Matching takes time quadratic in a run with no space, so a long one is first swapped for a word
# that is too long to be known.
LONGEST_RUN = 100
OVERLONG, STAND_IN = rf"[^{_SPACE}]{{{LONGEST_RUN + 1},}}", "x" * (MAX_WORD_LENGTH + 1)

_WITH_DOT_OR_DIGIT = ("address", "abbreviation", "dotted", "domain", "initial", "ordinal", "number")

_overlong = regex.compile(OVERLONG)
_is_word = regex.compile(_WORD).fullmatch
_is_date = regex.compile(r"\d{1,4}([./-])\d{1,2}\1\d{1,4}").match
_is_letters_and_digits = regex.compile(r"(?=.*\p{L})(?=.*\d)[\p{L}\p{M}\d]+").fullmatch
_is_ordinal_or_time = regex.compile(r"(?i)\d+(?:st|nd|rd|th|s|[ap]m|[eºª]|h\d*)").fullmatch
_ends_quotation = regex.compile(rf"(?r)[!?][{_QUOTES})]+ +").match


def is_word(text: str) -> bool:
    return len(text) <= MAX_WORD_LENGTH and (text.isalpha() or _is_word(text) is not None)


def is_term(text: str) -> bool:
    """Whether what is read as a NUMBER may be a name, like "X200" and "2FA" but not "5th".

    It is a word only to a model whose vocabulary has it.
    """
    if len(text) > MAX_WORD_LENGTH or _is_ordinal_or_time(text):
        return False
    return _is_letters_and_digits(text) is not None


def may_go_on(text: str) -> bool:
    """Whether the sentence that `text` ends with may not be over, as in `"Why?" she asked`.

    Only the case of the next letter can tell, so its tokens end with START either way.
    """
    return _ends_quotation(text) is not None


def _kinds(language: Language) -> dict[str, str]:
    """The pattern for each kind of piece. The first that matches wins."""
    # An address runs to the next space, less the punctuation of the sentence around it.
    rest = rf"(?:[^{_SPACE}]*[{_ALNUM}/])?"
    name = rf"[{_ALNUM}][{_ALNUM}_.+%-]*"
    abbreviations = "|".join(word.replace(".", r"\.") for word in language.abbreviations)
    whole_words = "".join(word.upper() for word in language.always_capital if len(word) == 1)
    ends = ".!?।؟\u037e" + language.sentence_ends
    kinds = {
        "address": rf"(?:{name}(?:@|://)|(?:www|WWW)\.|@[{_ALNUM}_]){rest}",
        "abbreviation": abbreviations and rf"(?i:{abbreviations})\.",
        "dotted": r"\p{L}\.(?:\p{L}\.)+",
        "domain": rf"(?:[{_ALNUM}][{_ALNUM}_-]*\.)+(?:[a-z][a-z]|COM|ORG|NET){rest}",
        "initial": rf"[^\P{{Lu}}{whole_words}]\.[{_SPACE}]",
        "ordinal": rf"[0-9][0-9]?\.[{_SPACE}]" if language.ordinal_dot else "",
        "number": rf"(?:{_LETTERS})?\p{{N}}[{_ALNUM}]*(?:[.,:/-]\p{{N}}[{_ALNUM}]*|['’]s)*",
        "elision": "|".join(language.elisions)
        and rf"(?i:{'|'.join(language.elisions)})[{APOSTROPHES}]",
        "word": _WORD,
        "emoji": rf"[:;=]-?(?:[()]+|[DPpO/][{_SPACE}])|<3+|{_PICTURES}",
        "ellipsis": r"\.\.+|…+",
        "end": rf"[{ends}][^{_ALNUM}{_SPACE}]*[{_SPACE}¿¡]|[。！？\n\r]",
        "mark": rf"(?:[{_DASHES}]+|[^{_ALNUM}{_SPACE}\p{{Cf}}])[ \t]?",
    }
    return {kind: pattern for kind, pattern in kinds.items() if pattern}


class Tokeniser:
    def __init__(self, language: Language) -> None:
        self.language, self._case = language, language.case
        kinds = _kinds(language)
        self.pattern = "|".join(f"(?:{pattern})" for pattern in kinds.values())
        groups = {kind: f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items()}
        self._scanner = regex.compile("|".join(groups.values()))
        # Ruling out the other kinds is most of a scan, so it is spared where they cannot occur.
        prose = (groups[kind] for kind in kinds if kind not in _WITH_DOT_OR_DIGIT)
        self._prose_scanner = regex.compile("|".join(prose))

    def tokens(self, text: str) -> list[tuple[str, str]]:
        """Each token of a text, with its spelling there if it is a word."""
        if len(text) > LONGEST_RUN:
            text = _overlong.sub(STAND_IN, text)
        pieces = self._scan(text.replace("\n", " \n").replace("\r", " \r"))
        return [self._token(piece.lastgroup, piece[0]) for piece in pieces]

    def chunk_tokens(self, chunk: str, is_spaced: bool) -> list[tuple[str, str]]:
        """The same for a run between spaces, which is mostly one word, and may have one after."""
        if chunk.isalpha():
            return [self._word(chunk)]
        return self.tokens(chunk + " " if is_spaced else chunk) if chunk else []

    def token(self, piece: str) -> tuple[str, str]:
        """The same for one piece that `pattern` found."""
        if piece.isalpha():
            return self._word(piece)
        match = self._scanner.match(piece)
        return self._token(match.lastgroup if match else None, piece)

    def current_word(self, chunk: str) -> str | None:
        """The word or term being typed at the end of a chunk; None in a number or an address."""
        if len(chunk) > LONGEST_RUN:
            chunk = _overlong.sub(STAND_IN, chunk)
        pieces = list(self._scan(chunk))
        if not pieces or pieces[-1].end() < len(chunk) or chunk[-1].isspace():
            return ""
        last = pieces[-1]
        before = pieces[-2] if len(pieces) > 1 and pieces[-2].end() == last.start() else None
        kind_before = before.lastgroup if before else None
        if last.lastgroup == "word" or (last.lastgroup == "number" and is_term(last[0])):
            return last[0]
        if last.lastgroup in ("address", "domain", "number"):
            return None
        if kind_before in ("address", "domain") or (kind_before == "number" and last[0] in ".,:/"):
            return None  # It may well go on.
        if before and kind_before == "word" and last[0] in _INNER_MARKS:
            return before[0] + last[0]
        return ""

    def _scan(self, text: str) -> Iterator[regex.Match[str]]:
        for letter in text:
            if not letter.isalpha() and letter not in " '’,;!?\"“”()-":
                return self._scanner.finditer(text)
        return self._prose_scanner.finditer(text)

    def _token(self, kind: str | None, piece: str) -> tuple[str, str]:
        match kind:
            case "word" | "abbreviation" | "initial":
                word = piece if kind == "word" else piece[: piece.rindex(".")]
                return self._word(without_invisible(word))
            case "dotted" | "elision":
                return self._case.fold(piece[:MAX_WORD_LENGTH]), ""
            case "number":
                return (DATE if _is_date(piece) else NUMBER), piece
            case "mark":
                return _mark(piece), ""
        return _PLACEHOLDER_OF_KIND.get(kind, SYMBOL), ""

    def _word(self, word: str) -> tuple[str, str]:
        return (self._case.fold(word), word) if len(word) <= MAX_WORD_LENGTH else _RARE


_RARE = (UNKNOWN, "")
_PLACEHOLDER_OF_KIND: dict[str | None, str] = {
    "address": ADDRESS,
    "domain": ADDRESS,
    "ordinal": NUMBER,
    "emoji": EMOJI,
    "ellipsis": ELLIPSIS,
    "end": START,
}


def _mark(piece: str) -> str:
    """Quotes and dashes are told apart by the space after them: few people type the shapes."""
    spaced = piece[-1] in " \t"
    if piece[0] in _QUOTES:
        return CLOSING_QUOTE if spaced else OPENING_QUOTE
    if piece[0] in _DASHES:
        return HYPHEN if piece in "-‐‑" else DASH
    return piece[0] if piece[0] in MARKS else SYMBOL


@cache
def get_tokeniser(language: Language) -> Tokeniser:
    return Tokeniser(language)
