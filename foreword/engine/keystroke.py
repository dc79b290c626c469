# cython: annotation_typing=True
"""The one path from a request to its reply: read, fetch, mix, search, present."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from foreword.block_list import ANY_WORD
from foreword.engine.context import TEXT_WINDOW
from foreword.engine.corrections import Corrections
from foreword.engine.cursor import Cursor
from foreword.engine.emoji import emoji
from foreword.engine.fitted import FITTED
from foreword.engine.look_ahead import likely_end, likely_steps
from foreword.engine.mixture import Mixture
from foreword.engine.model import Model
from foreword.engine.needs import Need, NeuralPass, distribution, together
from foreword.engine.next_keys import masses, next_keys
from foreword.engine.personal import Personal
from foreword.engine.present import present, rest_of_word
from foreword.engine.reply import Kind, Reply, Suggestion
from foreword.engine.request import Options
from foreword.keyboard import Tap

_LONGEST_PHRASE = 12
_CLEAN_HIT = Tap(())


class Keystroke:
    """Iterate over `answer`, meeting each need as it comes. Then `reply` is complete."""

    def __init__(
        self,
        models: Sequence[Model],
        text: str,
        options: Options,
        personal: Personal | None = None,
        neural: Collection[Model] = (),
        earlier: Keystroke | None = None,
    ) -> None:
        """`neural` are the models that take a neural pass. `earlier` is looking ahead to this."""
        self._models = models
        self._text = text[-TEXT_WINDOW:]
        self._options = options
        self._personal = personal
        self._neural = neural
        self._earlier = earlier
        self.cursors: list[Cursor] = []
        for at, model in enumerate(models):
            known = earlier.cursors[at].context if earlier else None
            self.cursors.append(Cursor(model, self._text, options, known))
        self.is_whole = True  # Its caller clears this if the profile is out of reach.
        self.reply = Reply([], [])
        self.likely_end = ""  # A text whose neural pass is worth starting now.

    def answer(self) -> Iterator[Need]:
        options, reply = self._options, self.reply
        cursor: Cursor
        for cursor in self.cursors:
            if cursor.has_word and not cursor.context.distribution:
                yield from self._fetch(cursor)
        reply.degraded |= not self.is_whole
        reply.neural = bool(self._neural) and not reply.degraded

        mixture = Mixture(self.cursors, self._text, options, self._personal)
        if mixture.sources and ANY_WORD not in mixture.unwanted:
            yield from self._rank(mixture)
        if reply.neural and mixture.models and not self._earlier:
            self.likely_end = likely_end(mixture, self._text)
        if options.next_keys:
            reply.next_keys = next_keys(mixture)
        if options.max_emoji and mixture.cursor.has_word:
            reply.emoji = emoji(mixture, options.max_emoji, self._personal)
        if options.phrase and reply.suggestions and self.is_whole:
            yield from self._phrase(mixture)
        if options.look_ahead and not reply.degraded:
            yield from self._look_ahead(mixture)

    def _fetch(self, cursor: Cursor) -> Iterator[Need]:
        context = cursor.context
        context.ngrams, is_whole = yield from distribution(cursor.model, context.history)
        context.distribution = context.ngrams
        self.is_whole &= is_whole
        if is_whole and cursor.model in self._neural:
            yield (need := NeuralPass(cursor, urgent=not self._earlier))
            context.distribution = need.mixed or context.ngrams
            self.reply.degraded |= not need.mixed

    def _rank(self, mixture: Mixture) -> Iterator[Need]:
        options, reply, cursor = self._options, self.reply, mixture.cursor
        model = cursor.model
        after = rest_of_word(options.text_after) if options.text_after and cursor.typed else ""
        may_slip = mixture.may_slip()
        edits = 2 if may_slip and len(cursor.token) > 1 and not cursor.has_digit else 0
        candidates = model.search.bar(
            mixture.sources, mixture.unwanted, options.max_suggestions, edits
        )
        reply.suggestions = bar = present(candidates, mixture.scale, after)
        if not cursor.typed and cursor.context.distribution:
            reply.expects = model.expectations.after(cursor.context.distribution)
        elif model.corrects and mixture.models and cursor.has_word:
            if not (options.corrections or (bar and _may_correct(bar[0], cursor))):
                return
            is_completion = bar and bar[0].kind is Kind.COMPLETION
            completion = bar[0].probability if is_completion else 0.0
            corrections = Corrections(mixture, after)
            yield from corrections.find(
                completion, may_slip, self.is_whole, not options.no_sentence_capitals
            )
            reply.degraded |= not corrections.is_whole
            reply.corrections = found = corrections.suggestions
            if bar and found and found[0].apply_on_space and bar[0][:3:2] == found[0][:3:2]:
                bar[0] = bar[0]._replace(apply_on_space=True)

    def _then(self, text: str, options: Options, neural: Collection[Model]) -> Keystroke:
        return Keystroke(self._models, text, options, self._personal, neural, self)

    def _phrase(self, mixture: Mixture) -> Iterator[Need]:
        """Goes on from the leader, a word or a mark at a time, while the whole stays likely."""
        first, least = self.reply.suggestions[0], FITTED["phrase"]["least_probability"]
        if first.kind is Kind.CORRECTION or first.replaces_after:
            return
        chance = first.probability
        if first.replaces:
            chance /= max(chance, sum(masses(mixture).values()))
        options = replace(
            self._options,
            max_suggestions=1,
            taps=(),
            phrase=False,
            look_ahead=False,
            next_keys=False,
            max_emoji=0,
            corrections=False,
        )
        before, phrase = self._text.removesuffix(first.replaces), first.text
        for _ in range(_LONGEST_PHRASE - 1 if chance >= least else 0):
            # What follows a mark is fetched in the same round trip as what follows the word.
            ways = {
                joint: self._then(before + phrase + joint, options, ())
                for joint in (" ", ", ", "-")
            }
            yield from together(way.answer() for way in ways.values())
            if not all(way.is_whole for way in ways.values()):
                self.reply.degraded = True
                break
            cursor = ways[" "].cursors[self.cursors.index(mixture.cursor)]
            step, longer = max(
                (
                    (cursor.chance_of(joint.strip()) * word.probability, joint + word.text)
                    for joint, way in ways.items()
                    for word in way.reply.suggestions
                ),
                default=(0.0, ""),
            )
            if chance * step < least:
                break
            chance, phrase = chance * step, phrase + longer
        if phrase != first.text:
            self.reply.phrase = Suggestion(
                phrase, chance, first.replaces, False, first.kind, first.order, ""
            )

    def _look_ahead(self, mixture: Mixture) -> Iterator[Need]:
        bar, taps = self.reply.suggestions, self._options.taps
        options = replace(self._options, look_ahead=False, taps=())
        later: dict[str | int, Keystroke] = {}
        for step in likely_steps(mixture, self._text, bar):
            if isinstance(step, int):
                text = f"{self._text.removesuffix(bar[step].replaces)}{bar[step].text} "
                later[step] = self._then(text, options, self._neural)
            else:
                hit = replace(options) if taps else options
                hit.taps = [*taps, *[_CLEAN_HIT] * len(step)] if taps else ()
                later[step] = self._then(self._text + step, hit, self._neural)
        yield from together(keystroke.answer() for keystroke in later.values())
        self.reply.degraded |= not all(keystroke.is_whole for keystroke in later.values())
        # A bar whose neural pass is not ready is left out.
        ready = [(step, each.reply) for step, each in later.items() if not each.reply.degraded]
        self.reply.look_ahead = () if self.reply.degraded else ready


def _may_correct(suggestion: Suggestion, cursor: Cursor) -> bool:
    """Two edits add at most two letters."""
    added = len(suggestion.text) - suggestion.text.count("'") - len(cursor.token)
    return suggestion.text != cursor.typed and (added <= 2 or suggestion.kind is Kind.CORRECTION)
