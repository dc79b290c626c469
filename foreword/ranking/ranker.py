"""Fills the bar: completions, then other sources' words, then corrections, then their spelling."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache

import numpy as np
import regex

from foreword.decency import BlockList
from foreword.language import APOSTROPHES, get_language
from foreword.model.distribution import Distribution, Scored
from foreword.model.ngrams import NgramModel
from foreword.ranking.casing import Case, apostrophe_style, choose_case, write
from foreword.ranking.context import Context, Cursor, Reader
from foreword.ranking.corrections import Corrector
from foreword.ranking.expectation import Expecter
from foreword.ranking.hints import OWN_WORD, Hints
from foreword.ranking.slips import LEFT_OFF, Slips
from foreword.ranking.types import Bar, Expectation, Hint, Kind, Options, Policy, Source, Suggestion
from foreword.ranking.weights import Weights
from foreword.text import MAX_WORD_LENGTH

DEFAULTS = Options()

# The bar; the whole-word corrections that were weighed, unless what was typed cannot be a slip;
# and the words that it and the bars before it have offered.
_ModelBar = tuple[list[Scored], list[Scored] | None, list[int]]
_NOTES_HELD = 64

_rest_of_word = regex.compile(rf"(?:[{APOSTROPHES}]?[\p{{L}}\p{{M}}])*").match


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
        self._blocks = lru_cache(16_384)(block_list.blocks)
        shorthand = {**language.shorthand, **policy.shorthand}
        self._shorthand = {language.fold(k): full for k, full in shorthand.items() if k and full}
        self._reader = Reader(model, language, self._shorthand)
        self.read = self._reader.read
        hidden = block_list.blocked_among(vocabulary.tokens)
        if not model.description.closed_vocabulary:
            hidden.update(self._shorthand)
        self._weights = Weights(vocabulary, language, hidden)
        self._hints = Hints(model, language, self._weights.any_case, self._blocks)
        self._expecter = Expecter(vocabulary, language)
        self._corrector = None
        if policy.correct_typos:
            frequency = model.codec.decode(vocabulary.unigrams)[1]
            frequency *= np.array(self._weights.any_case)
            self._corrector = Corrector(vocabulary, Slips(vocabulary.tokens, frequency, language))
        self._starting = lru_cache(32_768)(vocabulary.starting)
        self.suggests = lru_cache(16_384)(self._suggests)

    def rank(
        self,
        cursor: Cursor,
        distribution: Distribution,
        options: Options = DEFAULTS,
        source: Source | None = None,
    ) -> Bar:
        context, typed = cursor
        if typed is None or len(typed) > MAX_WORD_LENGTH:
            return Bar([], Expectation.WORD)
        prefix = self.language.fold(typed)
        slots = options.max_suggestions
        case = choose_case(typed, context, self._vocabulary, not options.no_sentence_capitals)
        weights = self._weights.any_case
        if typed and not context.starts_sentence and case is not Case.CAPITALS:
            weights = self._weights.capital if case is Case.SHIFT else self._weights.lower
        unwanted = set(map(self.language.fold, options.exclude)) if options.exclude else ()
        excluded = set(map(self._vocabulary.find, unwanted)) if unwanted else ()

        bar, finished, _ = self._model_bar(prefix, slots, distribution, weights, excluded)
        spellings: dict[int, str] = {}
        if hints := self._hints_for(prefix, context, options, source):
            hints = [hint for hint in hints if hint.token not in unwanted]
            bar = self._hints.add_to(bar, hints, distribution, weights, spellings)[:slots]

        sure = False
        tokens = self._vocabulary.tokens
        if prefix in self._shorthand:
            bar = self._with_full_form(bar, slots, prefix, distribution, unwanted, spellings)
        elif self._corrector and finished is not None and bar and bar[0][1] < len(tokens):
            leader = tokens[bar[0][1]]
            if leader == prefix:
                sure = prefix in self.language.always_capital and typed[0].islower()
            elif len(prefix) > 1 and (leader[:-1] == prefix or not leader.startswith(prefix)):
                shifted = case is Case.SHIFT and not context.starts_sentence
                name_like = shifted or case is Case.CAPITALS
                sure = (
                    self._corrector.is_sure(bar, finished, prefix, distribution, name_like)
                    and all(hint.token != prefix for hint in hints)
                    and not (source and source.knows(prefix))
                )

        if distribution.ngrams:
            bar = [(s, w, distribution.ngrams.score(w)[2] if order else 0) for s, w, order in bar]
        scale = 1 / (1 + source.mass) if source else 1.0
        written = self._write(bar, spellings, cursor, prefix, case, options.text_after, sure, scale)
        return Bar(written, Expectation.WORD if typed else self._expecter.expects(distribution))

    @cached_property
    def letters(self) -> list[str]:
        """The letters of the commonest words, commonest first."""
        top = self.model.distribution(self.model.look_up(())).top(
            0, len(self._weights.any_case), 200, self._weights.any_case
        )
        counts = Counter("".join(self._vocabulary.tokens[word] for _, word, _ in top))
        return [letter for letter, _ in counts.most_common()]

    def likely_words(
        self, cursor: Cursor, distribution: Distribution, count: int
    ) -> list[Suggestion]:
        """Many completions and nothing else, for guessing the next key."""
        context, typed = cursor
        prefix = self.language.fold(typed or "")
        case = choose_case(typed or "", context, self._vocabulary, True)
        words = distribution.top(*self._starting(prefix), count, self._weights.any_case)
        return self._write(words, {}, cursor, prefix, case, "", False, 1.0)

    def _suggests(self, token: str) -> bool:
        """Whether the model would suggest this word by itself."""
        word = self._vocabulary.find(token)
        return word >= 0 and self._weights.any_case[word] > 0

    def _model_bar(
        self,
        prefix: str,
        slots: int,
        distribution: Distribution,
        weights: Sequence[float],
        excluded: Collection[int] = (),
    ) -> _ModelBar:
        """It depends on the bars at earlier letters, which typing has usually left in `notes`."""
        key = (prefix, slots, id(weights) if prefix else 0)
        notes = distribution.notes
        if not excluded and key in notes:
            noted: _ModelBar = notes[key]
            return noted
        low, high = self._starting(prefix)
        bar = distribution.top(low, high, slots, weights, 0.0, excluded)
        finished, offered = None, []
        if self._corrector and prefix:
            earlier_weights = weights if len(prefix) > 1 else self._weights.any_case
            offered = self._model_bar(prefix[:-1], slots, distribution, earlier_weights)[2]
            # A swear word is not a slip, nor is shorthand or a closing quote.
            if prefix[-1] != "'" and prefix not in self._shorthand and not self._blocks(prefix):
                in_full = low < high and len(self._vocabulary.tokens[low]) == len(prefix)
                spent = [*offered, low] if in_full else offered
                bar, finished = self._corrector.add_to(
                    bar, slots, prefix, distribution, weights, spent, excluded
                )
        found = (bar, finished, offered + [word for _, word, _ in bar])
        if not excluded:
            if len(notes) >= _NOTES_HELD:
                notes.clear()
            notes[key] = found
        return found

    def _hints_for(
        self, prefix: str, context: Context, options: Options, source: Source | None
    ) -> list[Hint]:
        hints = []
        if prefix and (recent := self._reader.recent(context).get(prefix[0])):
            hints += self._hints.from_message(prefix, recent)
        if source:
            hints += source.hints(prefix, options.max_suggestions + len(options.exclude))
        if prefix and options.extra_words:
            hints += self._hints.from_list(prefix, options.extra_words)
        return hints

    def _with_full_form(
        self,
        bar: list[Scored],
        slots: int,
        short: str,
        distribution: Distribution,
        unwanted: Collection[str],
        spellings: dict[int, str],
    ) -> list[Scored]:
        """Shorthand always gets a slot for what it stands for."""
        full = self._shorthand[short]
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

    def _write(
        self,
        bar: list[Scored],
        spellings: dict[int, str],
        cursor: Cursor,
        prefix: str,
        case: Case,
        after: str,
        sure: bool,
        scale: float,
    ) -> list[Suggestion]:
        typed = cursor.typed or ""
        rest = _rest_of_word(after[:MAX_WORD_LENGTH]) if after and typed else None
        replaces_after = rest[0] if rest else ""
        sure = sure and not replaces_after
        plain = Kind.COMPLETION if typed else Kind.PREDICTION
        tokens, own_spellings = self._vocabulary.tokens, self._vocabulary.spellings
        suggestions: list[Suggestion] = []
        for score, word, order in bar:
            if word in spellings:
                text = spellings[word]
                token = self.language.fold(text)
            else:
                token = tokens[word]
                text = own_spellings[word] or token
            if case:
                text = write(text, case, typed, self.language)
            if "'" in text:
                text = text.replace("'", apostrophe_style(typed, cursor.context))
            # "Maße" and "Masse" are one word in capitals.
            if (case or spellings) and text in [other.text for other in suggestions]:
                continue
            kind = plain if token.startswith(prefix) else Kind.CORRECTION
            probability = score * scale if score < 1 else scale
            suggestions.append(
                Suggestion(text, probability, typed, sure, kind, order, replaces_after)
            )
            sure = False
        return suggestions
