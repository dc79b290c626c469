"""Fills the bar: completions, then other sources' words, then corrections, then their spelling."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache

import numpy as np

from foreword.block_list import ANY_WORD, BlockList
from foreword.language import get_language
from foreword.model.distribution import Distribution, Scored
from foreword.model.ngrams import NgramModel
from foreword.ranking.casing import Case, choose_case
from foreword.ranking.completer import Completer
from foreword.ranking.context import Cursor, Reader
from foreword.ranking.corrections import Corrector
from foreword.ranking.expectation import Expecter
from foreword.ranking.hints import OWN_WORD, Hints
from foreword.ranking.prefixes import Prefix, Prefixes
from foreword.ranking.slips import LEFT_OFF, Slips
from foreword.ranking.types import Bar, Expectation, Hint, Options, Policy, Source, Word
from foreword.ranking.weakly import weakly
from foreword.ranking.weights import Weights
from foreword.ranking.writing import Writer, rest_of_word
from foreword.text import MAX_WORD_LENGTH

DEFAULTS = Options()

_WORD, _SHIFT = Expectation.WORD, Case.SHIFT
_make = tuple.__new__  # Three times as fast as calling a named tuple's class.


class Ranker:
    """One model under one policy. The same request always gets the same bar."""

    def __init__(self, model: NgramModel, policy: Policy | None = None) -> None:
        policy = policy or Policy()
        self.model = model
        self.language = language = get_language(model.description.language)
        self._vocabulary = vocabulary = model.vocabulary
        block_list = BlockList(
            language, allow_swearing=policy.allow_swearing, block=policy.block, allow=policy.allow
        )
        self._blocks = lru_cache(8192)(block_list.blocks)
        shorthand = {**language.shorthand, **policy.shorthand}
        self._shorthand = {language.fold(k): full for k, full in shorthand.items() if k and full}
        self.read = Reader(model, language, self._shorthand, block_list).read
        hidden = block_list.blocked_among(vocabulary.tokens)
        if not model.description.closed_vocabulary:
            hidden.update(self._shorthand)
        self._weights = Weights(vocabulary, language, hidden)
        self._hints = Hints(model, language, self._weights.any_case, self._blocks)
        self._expecter = Expecter(vocabulary, language, model.codec.cost_mask)
        self._corrector = slips = None
        if policy.correct_typos:
            frequency = model.codec.decode(vocabulary.unigrams)[1]
            frequency *= np.frombuffer(self._weights.any_case, np.float32)
            slips = Slips(vocabulary.tokens, frequency, language)
            self._corrector = Corrector(vocabulary, slips)
        self._prefixes = Prefixes(vocabulary, slips, weakly(self._full_form), block_list.blocks)
        self._complete = Completer(
            model, self._prefixes, self._weights.any_case, self._corrector
        ).bar
        self._write = Writer(vocabulary, language).write
        self.suggests = lru_cache(8192)(weakly(self._suggests))

    def rank(
        self,
        cursor: Cursor,
        distribution: Distribution,
        options: Options = DEFAULTS,
        source: Source | None = None,
    ) -> Bar:
        context, typed = cursor
        if typed is None or ANY_WORD in context.barred or not (prefix := self._prefix(typed)):
            return Bar([])
        folded, slots = prefix.text, options.max_suggestions
        case = choose_case(typed, context, self._vocabulary, not options.no_sentence_capitals)
        weights = self._weights.by_case[case if typed and not context.starts_sentence else -1]
        unwanted: Collection[str] = context.barred
        if options.exclude:
            unwanted = {*unwanted, *map(self.language.fold, options.exclude)}
        excluded = set(map(self._vocabulary.find, unwanted)) if unwanted else ()
        bar, finished, _, _ = self._complete(prefix, slots, distribution, weights, excluded)

        spellings: dict[int, str] = {}
        rare = context.rare.get(folded[:1])
        hints = self._hints.from_message(folded, rare) if rare else []
        if source:
            hints += source.hints(folded, slots + len(unwanted))
        if folded and options.extra_words:
            hints += self._hints.from_list(folded, options.extra_words)
        if hints:
            hints = [hint for hint in hints if hint.token not in unwanted]
            bar = self._hints.add_to(bar, hints, distribution, weights, spellings)[:slots]
        if prefix.full_form and not (source and source.knows(folded)):
            bar = self._with_full_form(bar, slots, prefix, distribution, unwanted, spellings)
        sure = (
            prefix.may_be_slip
            and self._is_sure(bar, finished, cursor, prefix, case, distribution)
            and (folded in self.language.always_capital or not _is_own(folded, hints, source))
        )

        if source or spellings or hints:
            total = 1 + source.mass if source else 1.0
            bar = [(min(1.0, score / total), word, order) for score, word, order in bar]
        if distribution.ngrams:
            bar = [(s, w, distribution.ngrams.score(w)[2] if order else 0) for s, w, order in bar]
        words = self._write(bar, spellings, cursor, prefix, case)
        rest = rest_of_word(options.text_after) if typed and options.text_after else ""
        expects = _WORD if typed else self._expecter.expects(distribution)
        return _make(Bar, (words, typed, sure and not rest, rest, expects))

    @cached_property
    def letters(self) -> list[str]:
        """The letters of the commonest words, commonest first."""
        top = self.model.distribution(self.model.look_up(())).top(
            0, len(self._weights.any_case), 200, self._weights.any_case
        )
        counts = Counter("".join(self._vocabulary.tokens[word] for _, word, _ in top))
        return [letter for letter, _ in counts.most_common()]

    def likely_words(self, cursor: Cursor, distribution: Distribution, count: int) -> list[Word]:
        """Many completions and nothing else, for guessing the next key."""
        context, typed = cursor
        if typed is None or not (prefix := self._prefix(typed)):
            return []
        case = choose_case(typed, context, self._vocabulary, True)
        words = distribution.top(prefix.low, prefix.high, count, self._weights.any_case)
        return self._write(words, {}, cursor, prefix, case)

    def _prefix(self, typed: str) -> Prefix | None:
        """None if it is too long for a word. Folding can lengthen it, so that comes first."""
        folded = self.language.fold(typed)
        return self._prefixes.get(folded) if len(folded) <= MAX_WORD_LENGTH else None

    def _suggests(self, token: str) -> bool:
        """Whether the model would suggest this word by itself."""
        word = self._vocabulary.find(token)
        return word >= 0 and self._weights.any_case[word] > 0

    def _full_form(self, prefix: str) -> str:
        """What shorthand stands for, or an elision that lacks its apostrophe, as "cest" does."""
        if prefix in self._shorthand:
            return self._shorthand[prefix]
        for elided in self.language.elisions:
            word = prefix.removeprefix(elided)
            elides = word != prefix and word[1:] and word[0] in self.language.vowels + "h"
            if elides and self.suggests(word) and not self.suggests(prefix):
                return f"{elided}'{word}"
        return ""

    def _is_sure(
        self,
        bar: list[Scored],
        finished: Sequence[Scored],
        cursor: Cursor,
        prefix: Prefix,
        case: Case,
        distribution: Distribution,
    ) -> bool:
        """Whether the bar's first word should be applied on space."""
        tokens, typed, context = self._vocabulary.tokens, prefix.text, cursor.context
        if not bar or bar[0][1] >= len(tokens) or not self._corrector:
            return False
        if bar[0][1] == prefix.word:
            return typed in self.language.always_capital and case < Case.SHIFT
        # Two letters more may be the rest of a word, and two fewer a word that was run together.
        if len(typed) < 2 or abs(len(leader := tokens[bar[0][1]]) - len(typed)) > 1:
            return False
        name_like = case > _SHIFT or (case == _SHIFT and not context.starts_sentence)
        if not self._corrector.is_sure(bar, finished, prefix, distribution, name_like):
            return False
        if context.before.endswith(("#", "_", "/", "\\")):
            return False  # A tag, a name in code, or a path.
        variants = self.language.variants.items() if len(typed) > 4 else ()
        return not any(leader == ours.join(typed.rsplit(theirs, 1)) for theirs, ours in variants)

    def _with_full_form(
        self,
        bar: list[Scored],
        slots: int,
        prefix: Prefix,
        distribution: Distribution,
        unwanted: Collection[str],
        spellings: dict[int, str],
    ) -> list[Scored]:
        """Shorthand always gets a slot for what it stands for."""
        short, full = prefix.text, prefix.full_form
        token = self.language.fold(full)
        word = self._vocabulary.find(token)
        closed = word < 0 and self.model.description.closed_vocabulary
        if closed or token in unwanted or self._blocks(token):
            return bar
        score, _, order = distribution.score(word) if word >= 0 else (OWN_WORD, word, 0)
        if word < 0:
            word = len(self._vocabulary.tokens) + len(spellings)
        if full != token or not order:
            spellings[word] = full
        # One letter is more often the start of a word; more than one is surely the shorthand.
        score = score * LEFT_OFF if len(short) == 1 else max([score, *(s for s, _, _ in bar)])
        others = [scored for scored in bar if scored[1] != word][: slots - 1]
        return sorted([(score, word, order), *others], key=lambda scored: -scored[0])


def _is_own(prefix: str, hints: list[Hint], source: Source | None) -> bool:
    return any(hint.token == prefix for hint in hints) or bool(source and source.knows(prefix))
