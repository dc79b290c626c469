"""How the words of a frequency list, which is all in lower case, are written in mid-sentence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from babel import Locale
from stopwordsiso import stopwords

from foreword.language import get_language
from foreword_loader.starter.lexicon import Lexicon
from foreword_loader.words.dictionary import read_dictionary

# How often a word is taken to have a capital.
ALWAYS, MOSTLY, UNSURE, SOMETIMES, NEVER = 0.97, 0.8, 0.4, 0.15, 0.01
SHORTEST_PART = 4  # A shorter word is like some name, or the end of some compound, by chance.

_NOUN_FORMS = 32  # A noun's other forms count for this much, since a verb has many more.
_FEW_FORMS = 0.1  # As a share of a word's own frequency.
_RARE_FORMS, _DECLINED = 0.003, 0.15  # Likewise.
# How common a word is in English, beside this language: a name is at least the first, and an
# English word more than the second.
_NAME_IN_ENGLISH, _WORD_IN_ENGLISH = 0.03, 4
_CLITICS = ("s", "d", "ll", "re", "ve")
_INFINITIVES = ("en", "eln", "ern")  # German's, since only its nouns have capitals.
_CONTINENTS = ("002", "009", "019", "142", "150")  # CLDR's other regions are common nouns.


class Written(NamedTuple):
    spelling: str
    capital: float


class Capitals:
    """Weighs the readings that the lemmatiser has for a word, and its use as a name in English."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.language = language = lexicon.language
        english = get_language("en")
        # Names are much the same in all languages, and the English dictionary has many.
        dictionary = read_dictionary(english)
        self.english: dict[str, str] = dict(dictionary.select("token", "listed").iter_rows())
        self.english |= {english.case.fold(word): word for word in english.spellings}
        self.may_be_names = frozenset(dictionary.filter("may_be_name")["token"])
        self._places = {language.case.fold(place): place for place in _places(language.code)}
        self._function_words = stopwords(language.library_code).difference(self._places)
        # For each lemma, the frequency of its inflected forms that have no other reading.
        self._support: dict[str | None, float] = defaultdict(float)
        self._declined: dict[str, float] = defaultdict(float)  # And of "İzmir'de" for "izmir".
        for token, frequency in lexicon.frequencies.items():
            common, proper = lexicon.readings(token)
            if bool(common) != bool(proper) and token != common:
                self._support[common or proper] += frequency
            stem, _, ending = token.partition("'")
            if ending and language.names_take_apostrophes:
                self._declined[stem] += frequency

    def written(self, token: str) -> Written:
        if spelling := self.lexicon.given.get(token):
            # People write brands and technical terms in lower case too, so no capital is forced.
            return Written(spelling, MOSTLY if spelling[0].isupper() else SOMETIMES)
        if token in self.language.always_capital:
            return Written(self.language.case.capitalise(token), ALWAYS)
        if token in self.lexicon.informal:
            return Written(token, NEVER)
        stem, apostrophe, ending = token.partition("'")
        has_clitic = ending in _CLITICS and self.english.get(token, token) == token
        if has_clitic or (ending and self.language.names_take_apostrophes):
            spelling, capital = self.written(stem)
            return Written(spelling + apostrophe + ending, capital)
        return self.guess(token)

    def phrases(self, tokens: Iterable[str]) -> Iterator[str]:
        """Those in which the last word is not written as it is elsewhere: "in May", "wir essen"."""
        language = self.language
        for openings, words in language.cased_phrases.items():
            places = (place.split("|") for place in openings.split())
            yield from map(" ".join, product(*places, words.split()))
        for token in filter(self._is_noun_and_verb, tokens if language.before_nouns else ()):
            if self.written(token).spelling != token:
                befores, form = language.before_verbs, token
            else:
                befores, form = language.before_nouns, language.case.capitalise(token)
                if self.lexicon.readings(token)[0] == token:
                    befores = [*befores, *language.before_verbal_nouns]
            yield from (f"{before} {form}" for before in befores)

    def _is_noun_and_verb(self, token: str) -> bool:
        common, proper = self.lexicon.readings(token)
        if not (common and proper and common.endswith(_INFINITIVES)):
            return False
        is_rare_noun = self._support[proper] < _RARE_FORMS * self.lexicon.frequencies[token]
        return not is_rare_noun or self.written(token).spelling != token

    def guess(self, token: str) -> Written:
        if token in self._function_words and not self.language.nouns_have_capitals:
            return Written(token, NEVER)
        if self._declined[token] > _DECLINED * self.lexicon.frequencies.get(token, 0):
            return self.as_name(token)
        common, proper = self.lexicon.readings(token)
        if common:
            return self._common_word(token, common, proper)
        if not proper:
            return self._unlisted_word(token)
        is_loan = len(token) < 3 or self.english.get(token) == token
        if len(token) == 1 or (is_loan and not self._is_noun_or_name(token)):
            return Written(token, UNSURE)
        if proper.isupper() and self.language.case.fold(proper) == token:
            return Written(proper, ALWAYS)
        return Written(self.as_name(token).spelling, ALWAYS)

    def is_vetted(self, token: str) -> bool:
        """Whether a word that no dictionary has is still known to be spelt right."""
        return False

    def as_name(self, token: str) -> Written:
        """With a capital first, or with those that English gives it, as in "iPhone"."""
        english = self.english.get(token, token)
        is_our_name = english.isupper() and self.lexicon.readings(token)[1]  # And not an acronym.
        if english[1:] == token[1:] or is_our_name:
            return Written(self.language.case.capitalise(token), MOSTLY)
        return Written(english, MOSTLY)

    def has_few_forms(self, token: str) -> bool:
        """Whether it is seldom inflected as the common word that it might be."""
        common, _ = self.lexicon.readings(token)
        return self._support[common] < _FEW_FORMS * self.lexicon.frequencies.get(token, 0)

    def _is_noun_or_name(self, token: str) -> bool:
        return self.language.nouns_have_capitals or token in self.may_be_names

    def _is_english_name(self, token: str) -> bool:
        """Whether English uses it, and not as a common word."""
        bare = self.language.unaccented(token)
        use = self.lexicon.use_in("en", token)
        if len(token) < SHORTEST_PART or use < _NAME_IN_ENGLISH:
            return False
        if self.english.get(bare) != bare:
            return True
        is_ours = self.lexicon.readings(token)[0] is not None
        return bare in self.may_be_names and use < _WORD_IN_ENGLISH and not is_ours

    def _common_word(self, token: str, common: str, proper: str | None) -> Written:
        """It may be more often a name or a noun, which the use of each one's other forms shows."""
        few = _FEW_FORMS * self.lexicon.frequencies.get(token, 0)
        as_common, as_proper = self._support[common], self._support[proper]
        if self.language.nouns_have_capitals:
            as_proper *= _NOUN_FORMS
        if as_proper > as_common + few:
            # "haus" is only a form of "hausen", which is seldom used.
            is_sure = common != token and as_common < _FEW_FORMS * few
            return Written(self.language.case.capitalise(token), ALWAYS if is_sure else MOSTLY)
        may_be_name = self.language.unaccented(token) in self.may_be_names
        is_name = token in self._places or (may_be_name and self._is_english_name(token))
        if is_name and self.has_few_forms(token) and token not in self.language.months:
            return self.as_name(token)
        return Written(token, SOMETIMES if proper else NEVER)

    def _unlisted_word(self, token: str) -> Written:
        language, spoken = self.language, self.lexicon.spoken
        if (
            len(token) > 2
            and token not in spoken
            and language.case.upper(token) in self.lexicon.lemmas
        ):
            return Written(language.case.upper(token), ALWAYS)
        if token in self._places or self._is_english_name(token):
            return self.as_name(token)
        if language.nouns_have_capitals and token not in self.english:
            # A compound is what its last part is, and any other long word is likely a name.
            parts = (token[start:] for start in range(3, len(token) - SHORTEST_PART + 1))
            head = next((part for part in parts if part in self.lexicon.frequencies), None)
            is_noun = self.written(head).spelling != head if head else len(token) > SHORTEST_PART
            if is_noun:
                return self.as_name(token)
        return Written(token, NEVER if token in spoken else UNSURE)


def _places(code: str) -> list[str]:
    """The countries, continents and cities that Unicode's CLDR has names for."""
    locale = Locale.parse(code)
    cities = [zone["city"] for zone in locale.time_zones.values() if "city" in zone]
    territories = locale.territories.items()
    return [*cities, *(name for key, name in territories if key.isalpha() or key in _CONTINENTS)]
