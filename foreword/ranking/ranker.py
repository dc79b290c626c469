"""Joins the model's words with those from other sources, and fills the bar."""

from collections.abc import Sequence
from functools import lru_cache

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
from foreword.ranking.slips import LEFT_OFF, Slips
from foreword.ranking.types import Bar, Expectation, Hint, Kind, Options, Policy, Source, Suggestion
from foreword.ranking.weights import Weights
from foreword.text import MAX_WORD_LENGTH

DEFAULTS = Options()

_USED_BEFORE = 0.001  # Added to a rare word's probability for each use in the message.
_OWN_WORD = 0.005  # Added for a request's extra word.

_rest_of_word = regex.compile(rf"(?:[{APOSTROPHES}]?[\p{{L}}\p{{M}}])*").match

# Score, token, spelling, number in the vocabulary or -1, order, whether it is a correction.
_Candidate = tuple[float, str, str, int, int, bool]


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
        shorthand = {
            language.fold(k): v for k, v in (language.shorthand | policy.shorthand).items()
        }
        self._shorthand = {short: full for short, full in shorthand.items() if short and full}
        self._reader = Reader(model, language, self._shorthand)
        self.read = self._reader.read
        hidden = block_list.blocked_among(vocabulary.tokens)
        if not model.description.closed_vocabulary:
            hidden.update(self._shorthand)
        self._weights = Weights(vocabulary, language, hidden)
        self._expecter = Expecter(vocabulary, language)
        self._corrector = None
        if policy.correct_typos:
            frequency = model.codec.decode(vocabulary.unigrams)[1] * np.array(
                self._weights.any_case
            )
            self._corrector = Corrector(vocabulary, Slips(vocabulary.tokens, frequency, language))
        self._starting = lru_cache(32_768)(vocabulary.starting)
        self._find = lru_cache(32_768)(vocabulary.find)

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
        fold = self.language.fold
        prefix = fold(typed)
        case = choose_case(typed, context, self._vocabulary, not options.no_sentence_capitals)
        weights = self._weights.any_case
        if typed and not context.starts_sentence and case is not Case.CAPITALS:
            weights = self._weights.capital if case is Case.SHIFT else self._weights.lower
        excluded = {fold(word) for word in options.exclude} if options.exclude else ()
        count = options.max_suggestions + len(excluded)

        low, high = self._starting(prefix)
        completions = distribution.top(low, high, count, weights)
        candidates = self._from_model(completions, False)
        hints = self._hints(prefix, context, options, source, count)
        if hints:
            candidates += self._from_hints(hints, distribution, weights)
            candidates = _best(candidates)

        finished: list[Scored] = []
        corrector = self._corrector
        if corrector and prefix and prefix[-1] != "'" and self._may_be_slip(prefix, candidates):
            scores = [candidate[0] for candidate in candidates]
            finished, unfinished = corrector.correct(prefix, distribution, weights, scores, count)
            if finished or unfinished:
                corrections = self._from_model(finished + unfinished, True)
                candidates = _best(candidates + [c for c in corrections if not low <= c[3] < high])
        if excluded:
            candidates = [candidate for candidate in candidates if candidate[1] not in excluded]
        del candidates[options.max_suggestions :]
        if prefix in self._shorthand:
            candidates = self._with_full_form(prefix, candidates, distribution, options)

        sure = False
        if candidates and candidates[0][1] == prefix:
            sure = prefix in self.language.always_capital and typed[0].islower()
        elif candidates and corrector and (finished or len(candidates[0][1]) == len(prefix) + 1):
            name_like = case is Case.CAPITALS or (
                case is Case.SHIFT and not context.starts_sentence
            )
            sure = (
                len(prefix) > 1
                and prefix[-1] != "'"
                and corrector.is_sure(
                    prefix, candidates[0][3], finished, completions, distribution, name_like
                )
                and not self._is_meant(prefix, options, source)
            )
        scale = 1 / (1 + source.mass) if source else 1.0
        suggestions = self._write(candidates, cursor, case, options.text_after, sure, scale)
        return Bar(suggestions, Expectation.WORD if typed else self._expecter.expects(distribution))

    def _from_model(self, scored: list[Scored], correction: bool) -> list[_Candidate]:
        tokens, spellings = self._vocabulary.tokens, self._vocabulary.spellings
        return [
            (score, tokens[word], spellings[word], word, order, correction)
            for score, word, order in scored
        ]

    def _hints(
        self, prefix: str, context: Context, options: Options, source: Source | None, count: int
    ) -> list[Hint]:
        hints = list(source.hints(prefix, count)) if source else []
        if not prefix:
            return hints
        for token in self._reader.recent(context).get(prefix[0], ()):
            if not token.text.startswith(prefix):
                continue
            if self._vocabulary.tokens[token.number] == token.text:
                if self._weights.any_case[token.number]:
                    hints.append(Hint(token.text, "", _USED_BEFORE))
            # An unknown word is as likely a typo as not, unless it is written as a name.
            elif token.spelling.istitle() and not self.model.description.closed_vocabulary:
                hints.append(Hint(token.text, token.spelling, _USED_BEFORE))
        for word in options.extra_words:
            if (folded := self.language.fold(word)).startswith(prefix):
                hints.append(Hint(folded, word, _OWN_WORD))
        return hints

    def _from_hints(
        self, hints: list[Hint], distribution: Distribution, weights: Sequence[float]
    ) -> list[_Candidate]:
        found: dict[str, _Candidate] = {}
        for token, spelling, added in hints:
            if token in found:
                score, _, known, word, order, _ = found[token]
            elif self._is_blocked(token):
                continue
            elif (word := self._find(token)) >= 0:
                score, _, order = distribution.score(word)
                score *= weights[word]
                known = self._vocabulary.spellings[word]
            else:
                score, known, order = 0.0, "", 0
            found[token] = (score + added, token, spelling or known, word, order, False)
        return list(found.values())

    def _is_blocked(self, phrase: str) -> bool:
        if phrase.isalpha():
            return self._blocks(phrase)
        return any(map(self._blocks, regex.split(r"[^\p{L}\p{M}']+", phrase)))

    def _may_be_slip(self, prefix: str, candidates: list[_Candidate]) -> bool:
        """A swear word is left alone, and no slip can rival a word that is likely enough."""
        if candidates and candidates[0][0] > 5 * LEFT_OFF:
            return False
        return not (len(prefix) > 1 and prefix in self._shorthand) and not self._blocks(prefix)

    def _is_meant(self, prefix: str, options: Options, source: Source | None) -> bool:
        return (
            prefix in self._shorthand
            or self._blocks(prefix)
            or (source is not None and source.knows(prefix))
            or prefix in map(self.language.fold, options.extra_words)
        )

    def _with_full_form(
        self, short: str, bar: list[_Candidate], distribution: Distribution, options: Options
    ) -> list[_Candidate]:
        """Shorthand always gets a slot for what it stands for."""
        full = self._shorthand[short]
        token = self.language.fold(full)
        if self._is_blocked(token) or token in map(self.language.fold, options.exclude):
            return bar
        word = self._find(token)
        score, _, order = distribution.score(word) if word >= 0 else (_OWN_WORD, word, 0)
        # One letter is more often the start of a word; more than one is surely the shorthand.
        score = score * LEFT_OFF if len(short) == 1 else max(score, *(c[0] for c in bar), 0)
        others = [candidate for candidate in bar if candidate[1] != token]
        offered = [(score, token, full, word, order, True), *others[: options.max_suggestions - 1]]
        return sorted(offered, key=lambda candidate: -candidate[0])

    def _write(
        self,
        bar: list[_Candidate],
        cursor: Cursor,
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
        suggestions: list[Suggestion] = []
        for score, token, spelling, _, order, correction in bar:
            text = spelling or token
            if case:
                text = write(text, case, typed, self.language)
                # "Maße" and "Masse" are one word in capitals.
                if case is Case.CAPITALS and any(text == other.text for other in suggestions):
                    continue
            if "'" in text:
                text = text.replace("'", apostrophe_style(typed, cursor.context))
            kind = Kind.CORRECTION if correction else plain
            probability = min(1.0, score * scale)
            suggestions.append(
                Suggestion(text, probability, typed, sure, kind, order, replaces_after)
            )
            sure = False
        return suggestions


def _best(candidates: list[_Candidate]) -> list[_Candidate]:
    """Each token once, with its highest score, best first."""
    candidates.sort()
    return sorted({candidate[1]: candidate for candidate in candidates}.values(), reverse=True)
