"""One n-gram model, made ready to answer under one policy."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from foreword.block_list import ANY_WORD, BlockList
from foreword.engine.confidence import Confidence
from foreword.engine.context import Reader
from foreword.engine.error_model import ErrorModel
from foreword.engine.expectation import Expectations
from foreword.engine.fitted import FITTED
from foreword.engine.request import Policy
from foreword.engine.search import Search
from foreword.engine.trie import Mask, Trie
from foreword.engine.usage import Spelling, get_frequencies
from foreword.language import get_language
from foreword.model.header import Trait
from foreword.model.ngrams import NgramModel
from foreword.model.spellings import Spellings

_COMMON_WORDS = 40_000  # Those that show how the language is spelt.
_MOST_LETTERS = 48
_USUALLY, _NEARLY_ALWAYS = 0.7 * 255, 0.9 * 255  # Shares of a word's uses with a capital.
_ANY_CASE = int(Mask.ANY_CASE)
_OFFERED, _BLOCKED, _LISTED = int(Mask.OFFERED), int(Mask.BLOCKED), int(Trait.IN_DICTIONARY)


class Model:
    """The same request always gets the same answer from it. A thread needs its own."""

    def __init__(self, ngrams: NgramModel, policy: Policy | None = None) -> None:
        self.policy = policy = policy or Policy()
        self.corrects = policy.correct_typos
        self.ngrams = ngrams
        self.vocabulary = vocabulary = ngrams.vocabulary
        self.is_closed = ngrams.description.closed_vocabulary
        self.language = language = get_language(ngrams.description.language)
        self.case = language.case
        self.spellings = Spellings(vocabulary)
        self.block_list = BlockList(
            language,
            allow_swearing=policy.allow_swearing,
            allow_body_words=policy.allow_body_words,
            block=policy.block,
            allow=policy.allow,
        )
        shorthand = {**language.shorthand, **policy.shorthand}
        self.shorthand = {
            language.case.fold(k): full for k, full in shorthand.items() if k and full
        }

        self.traits = vocabulary.traits
        traits = np.frombuffer(vocabulary.traits, np.uint8)
        self.has_dictionary = bool(vocabulary.other_words) or bool((traits & _LISTED).any())
        self._other_words = frozenset(vocabulary.other_words.split("\n"))
        mask = self._mask(traits)
        self.trie = Trie(vocabulary.tokens, ngrams.unigrams, mask.tobytes(), vocabulary.capitals)
        self.reader = Reader(
            language, self.trie, ngrams.description.order, self.shorthand, self.block_list
        )
        self.search = Search(FITTED["search"])
        self.confidence = Confidence(FITTED["confidence"])
        self.expectations = Expectations(self.trie, language)

        likeliest = np.argsort(-ngrams.unigrams.dense(0, len(mask)), kind="stable")
        words = likeliest[mask[likeliest] & _OFFERED > 0][:_COMMON_WORDS]
        common = [vocabulary.tokens[word] for word in words.tolist()]
        letters = Counter("".join(common)).most_common(_MOST_LETTERS)
        self.letters = "".join(letter for letter, _ in letters)  # Commonest first.
        everyday = words[len(words) // 400 : len(words) // 4].tolist()  # Past "the" and its like.
        initials = Counter([vocabulary.spelling(word)[0] for word in everyday])
        self.initials = {k: n / len(everyday) for k, n in initials.most_common(_MOST_LETTERS)}
        self.errors = ErrorModel(language, self.letters, FITTED["edits"])
        self.spelling = Spelling(common)
        self.frequencies = get_frequencies(language.code)
        # Such as "lets": words that are another word with its apostrophe left off.
        self.with_apostrophe = {
            token.replace("'", ""): self.trie.find(token) for token in common[::-1] if "'" in token
        }

    def offers(self, token: str) -> bool:
        """Whether the model would suggest this word by itself."""
        word = self.trie.find(token)
        return word >= 0 and bool(self.trie.flags[word] & _OFFERED)

    def wants_capital(self, word: int) -> bool:
        """Whether it gets its capital even from a typist who has left that off."""
        return (
            self.trie.capitals[word] >= _USUALLY
            or self.is_capitalised(word)
            or self.language.nouns_have_capitals
        )

    def is_capitalised(self, word: int) -> bool:
        """Whether a word nearly always has a capital."""
        return self.trie.capitals[word] >= _NEARLY_ALWAYS or bool(self.trie.flags[word] & _ANY_CASE)

    def blocks(self, token: str, word: int) -> bool:
        """Whether a token, whose number is `word` or -1, is blocked."""
        return (
            bool(self.trie.flags[word] & _BLOCKED) if word >= 0 else self.block_list.blocks(token)
        )

    def bars(self, token: str, before: list[str]) -> bool:
        """Whether a token would end an offensive phrase."""
        barred = self.block_list.barred_after(before)
        return token in barred or ANY_WORD in barred

    def lists(self, token: str, word: int) -> bool:
        """Whether its dictionary has a token, whose number is `word` or -1."""
        return bool(self.traits[word] & _LISTED) if word >= 0 else token in self._other_words

    def _mask(self, traits: NDArray[np.uint8]) -> NDArray[np.uint8]:
        def numbers(tokens: Iterable[str]) -> list[int]:
            return [word for word in map(self.vocabulary.find, tokens) if word >= 0]

        mask = (traits & (Trait.WORD | Trait.MISSPELT) == Trait.WORD).astype(np.uint8) * _OFFERED
        if not self.is_closed:
            mask[numbers(self.shorthand)] = 0
            if self.has_dictionary:
                mask[traits & _LISTED == 0] |= int(Mask.UNLISTED)
        mask[numbers(self.language.always_capital)] |= int(Mask.ANY_CASE)
        mask[numbers(self.block_list.blocked_among(self.vocabulary.tokens))] = Mask.BLOCKED
        return mask
