# cython: annotation_typing=True
"""What may have been meant if the word ends here: another word, two words, or the end of one."""

from collections.abc import Iterator
from operator import attrgetter

from cython.cimports.libc.math import exp, log

from foreword.engine.cursor import Cursor
from foreword.engine.fitted import FITTED
from foreword.engine.mixture import Mixture
from foreword.engine.needs import Need, distribution
from foreword.engine.present import present, written
from foreword.engine.reply import Kind, Suggestion
from foreword.engine.search import Split
from foreword.engine.source import Source
from foreword.engine.sureness import Reading, frequency, is_sure, needs_capital
from foreword.letter_case import APOSTROPHES
from foreword.text import LEADING_MARKS, START

MOST = 3
_LETTER_AS_WORD = 6.5  # Dictionaries list every letter, but only ones as cheap as "a" are words.
_STRONG = 0.02
_SAME_WORD_LEAD = 10  # Over all the other corrections, for it to be sure.
_probability = attrgetter("probability")


class Corrections:
    """`find` fills `suggestions`, and clears `is_whole` if the store was away."""

    def __init__(self, mixture: Mixture, after: str) -> None:
        self._mixture = mixture
        self._after = after
        self._readings: list[Reading] = []
        self.suggestions: list[Suggestion] = []
        self.is_whole = True

    def find(
        self, completion: float, may_slip: bool, may_apply: bool, force_capitals: bool
    ) -> Iterator[Need]:
        mixture, readings = self._mixture, self._readings
        cursor = mixture.cursor
        edits = 0 if not may_slip else 1 if cursor.has_digit or len(cursor.token) < 2 else 2
        as_typed = 0.0
        source: Source
        for source in mixture.models:
            if (word := source.word[len(source.typed)]) >= 0:
                cost = source.distribution.cost(word) + source.weight_cost + source.typed_cost()
                as_typed += exp(-cost)
        # A name in the typist's own lists is no reason to change a right word.
        is_listed = cursor.model.lists(cursor.token, cursor.word)
        sources = mixture.models if is_listed else mixture.models + mixture.personal
        candidates, splits, blocked = cursor.model.search.corrections(
            sources, mixture.unwanted, as_typed, completion, edits
        )
        found = present(candidates, mixture.scale, self._after, Kind.CORRECTION)
        if found and may_slip:
            _, source, word, _ = candidates[0]
            owner = source.owner if source.ngrams else cursor
            cost = source.distribution.cost(word) + source.weight_cost
            readings.append(Reading(found.pop(0), owner, "word", source.trie.tokens[word], cost))
        for split in splits:
            yield from self._split(split)
        if edits and cursor.context.before.endswith(" ") and len(cursor.context.tokens) > 1:
            for situation, word in _with_word_before(cursor):
                yield from self._revise(situation, word)
        if readings:
            found += [reading.suggestion for reading in readings]
            found.sort(key=_probability, reverse=True)
            del found[MOST:]

        may_apply = may_apply and self.is_whole and not (mixture.known or self._after)
        if may_apply and readings:
            total = sum(map(_probability, found)) + blocked * mixture.scale
            for leader in readings:
                if leader.suggestion is found[0] and is_sure(leader, total, mixture):
                    self.suggestions = [found[0]._replace(apply_on_space=True), *found[1:]]
                    return
        if cursor.has_digit:
            found = []  # "5th" and "mp3" are no slips, and are near many words.
        if text := self._same_word(force_capitals):
            ngrams = cursor.context.ngrams
            order = ngrams.order(cursor.word) if ngrams and cursor.word >= 0 else 0
            # "tue" may be "Tue", but is more likely a slip for "the".
            others = [each for each in found if each.text != text]
            probability = as_typed * mixture.scale if may_slip else 1.0
            is_clear = probability >= _SAME_WORD_LEAD * sum(map(_probability, others))
            same = Suggestion(
                text,
                probability,
                cursor.typed,
                may_apply and is_clear,
                Kind.CORRECTION,
                order,
                self._after,
            )
            found = sorted([same, *others], key=_probability, reverse=True)[:MOST]
        self.suggestions = found

    def _same_word(self, force_capitals: bool) -> str:
        """The typed letters with a capital, a space or an apostrophe that they always have."""
        mixture, cursor = self._mixture, self._mixture.cursor
        if cursor.token in mixture.unwanted or mixture.known:
            return ""
        if mixture.full_form and mixture.sources[-1].pinned:
            bare = mixture.full_form.replace(" ", "").replace("'", "")
            return written(mixture.full_form, cursor) if bare.lower() == cursor.token else ""
        if force_capitals and needs_capital(mixture):
            spelling = cursor.spelling(cursor.word) if cursor.word >= 0 else cursor.token
            return written(spelling, cursor) if not spelling.islower() else ""
        return ""

    def _split(self, split: Split) -> Iterator[Need]:
        source: Source
        score, source, first, second = split
        cursor: Cursor = source.owner
        tokens = source.trie.tokens
        model, unwanted = cursor.model, self._mixture.unwanted
        if tokens[first] in unwanted or tokens[second] in unwanted:
            return
        for word in first, second:
            if len(tokens[word]) == 1 and model.ngrams.unigrams.cost(word) > _LETTER_AS_WORD:
                return
        # The bigram's row is nearly always held. Only a strong reading is worth a longer one.
        length = model.ngrams.description.order - 1
        for history in (first,), (*cursor.context.history, first):
            words, is_whole = yield from distribution(
                model, history[max(0, len(history) - length) :]
            )
            self.is_whole &= is_whole
            if not self._is_worth(score * words.probability(second), _STRONG):
                break
        score *= words.probability(second)
        if not self._is_worth(score, FITTED["search"]["correction_noise"]):
            return
        before = [token for token, _ in cursor.context.tokens]
        if model.bars(tokens[second], [*before, tokens[first]]):
            return
        spelling = model.spellings.after((*cursor.context.history, first), second)
        text = written(f"{cursor.spelling(first)} {spelling}", cursor)
        cost = source.distribution.cost(first) + words.cost(second) + source.weight_cost
        suggestion = self._suggestion(text, score, cursor.typed, words.order(second))
        self._readings.append(
            Reading(suggestion, cursor, "split", f"{tokens[first]} {tokens[second]}", cost)
        )

    def _revise(self, situation: str, word: int) -> Iterator[Need]:
        """Scores `word` in place of the word before, over the chance of that one as it stands."""
        cursor = self._mixture.cursor
        model, context = cursor.model, cursor.context
        (*older, (previous, spelling)), token = context.tokens, model.trie.tokens[word]
        words, is_whole = yield from distribution(model, context.history[:-1])
        self.is_whole &= is_whole
        number = model.trie.find(previous)
        cost = words.cost(word) + log(frequency(model, previous, number, words))
        if situation == "joined":
            typing = FITTED["edits"]["space extra"]
        else:
            typing = model.errors.apostrophe
            after, is_whole = yield from distribution(model, (*context.history[:-1], word))
            self.is_whole &= is_whole
            cost += after.cost(cursor.word)
        score = exp(-cost - typing) * cursor.weight
        if (
            not self._is_worth(score, FITTED["search"]["correction_noise"])
            or token in self._mixture.unwanted
        ):
            return
        if model.bars(token, [each for each, _ in older]):
            return
        replaces = f"{spelling} {cursor.typed}"
        opens = older[0][0] == START and all(each in LEADING_MARKS for each, _ in older[1:])
        text = model.spellings.after(context.history[:-1], word)
        if len(spelling) > 1 and spelling.isupper():
            text = model.case.upper(text)
        elif text.islower() and (spelling[0].isupper() and (opens or len(spelling) > 1)):
            text = model.case.capitalise(text)
        text = text.replace("'", next((m for m in APOSTROPHES[:2] if m in context.before), "'"))
        if situation == "earlier":
            text = f"{text} {cursor.typed}"
        suggestion = self._suggestion(text, score, replaces, words.order(word))
        self._readings.append(Reading(suggestion, cursor, situation, token, cost))

    def _is_worth(self, score: float, share: float) -> bool:
        """Whether a score is at least this share of the best reading's, and of the word's own."""
        cursor = self._mixture.cursor
        best = 0.0
        for reading in self._readings:
            best = max(best, reading.suggestion.probability)
        if cursor.word >= 0 and cursor.context.distribution:
            best = max(best, cursor.context.distribution.probability(cursor.word) * cursor.weight)
        least: float = max(best * share, FITTED["search"]["least_score"])
        return score >= least

    def _suggestion(self, text: str, score: float, replaces: str, order: int) -> Suggestion:
        probability = min(1.0, score * self._mixture.scale)
        return Suggestion(text, probability, replaces, False, Kind.CORRECTION, order, self._after)


def _with_word_before(cursor: Cursor) -> list[tuple[str, int]]:
    """The words that the one before may have been: the start of this one, or with an apostrophe."""
    model, context = cursor.model, cursor.context
    previous, spelling = context.tokens[-1]
    found = []
    if model.offers(joined := previous + cursor.token):
        found.append(("joined", model.trie.find(joined)))
    if cursor.word >= 0 and previous in model.with_apostrophe:
        found.append(("earlier", model.with_apostrophe[previous]))
    stands_alone = spelling and context.before.endswith(spelling + " ")
    return found if found and stands_alone and context.history else []
