"""From a request to its reply. gRPC and HTTP both come through here."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from foreword.errors import InvalidRequestError, UnavailableError
from foreword.learning.keys import ProfileKey
from foreword.learning.profile import Profile
from foreword.model.distribution import Distribution
from foreword.ranking.context import TEXT_WINDOW, Context, Cursor
from foreword.ranking.types import Bar, Options
from foreword.v1 import predictor_pb2 as pb
from foreword_service.access.tokens import Grant
from foreword_service.answering import look_ahead
from foreword_service.answering.replies import fill
from foreword_service.background import in_background
from foreword_service.models.catalog import Catalog, Served
from foreword_service.profiles import Profiles

if TYPE_CHECKING:
    from foreword_service.answering.neural import Neural

DEFAULT_DEADLINE_MS = 100
MAX_DEADLINE_MS = 10_000
_REPLY_SECONDS = 0.005  # Of a deadline, this is kept for ranking and sending.


class Answerer:
    def __init__(
        self, catalog: Catalog, profiles: Profiles | None = None, neural: Neural | None = None
    ) -> None:
        self.catalog = catalog
        self._profiles = profiles
        self._neural = neural

    async def answer(self, request: pb.PredictRequest, grant: Grant) -> pb.PredictResponse:
        """Raises a `ForewordError` for a request that it refuses."""
        options = _options(request)
        served = await self.catalog.get(request.model, grant)
        reply = pb.PredictResponse(sequence=request.sequence, model_version=served.store.version)
        cursor = served.ranker.read(request.text)
        await self._answer_in_full(request, options, served, cursor, reply)
        return reply

    async def _answer_in_full(
        self,
        request: pb.PredictRequest,
        options: Options,
        served: Served,
        cursor: Cursor,
        reply: pb.PredictResponse,
    ) -> None:
        """With any of a profile, the neural model and look-ahead."""
        started = asyncio.get_running_loop().time()
        text = request.text[-TEXT_WINDOW:]
        profile, distribution = await self._read(request.profile_key, served, cursor, reply)
        neural = self._neural if self._neural and self._neural.applies_to(served) else None
        if neural and cursor.typed is not None and (whole := cursor.context.distribution):
            prompt = neural.prompt(request.replying_to, text, cursor)
            mixed = neural.held(served, prompt, cursor)
            if not mixed:
                seconds = (request.deadline_ms or DEFAULT_DEADLINE_MS) / 1000 - _REPLY_SECONDS
                ready = await neural.request(served, prompt, cursor, whole, started + seconds)
                mixed = ready.distribution if ready else None
            reply.neural = mixed is not None
            reply.degraded |= mixed is None
            distribution = mixed or distribution
        elif neural and cursor.typed is None:
            reply.neural = True  # No model has words to offer here, so this is the full answer.

        bar = _rank(served, cursor, distribution, options, profile)
        fill(reply, bar)
        if reply.degraded:
            return
        if request.look_ahead:
            keys = look_ahead.likely_keys(served.ranker, cursor, distribution, bar, text)
            await self._look_ahead(request, options, served, profile, neural, bar, keys, reply)
        if neural and neural.idle and (guess := _likely_end(text, bar)):
            in_background(self._prepare(neural, served, request.replying_to, guess))

    async def _read(
        self, key: str, served: Served, cursor: Cursor, reply: pb.PredictResponse
    ) -> tuple[Profile | None, Distribution]:
        """A profile and the rows of a context, which share a round trip if both need one."""
        profile, distribution = None, cursor.context.distribution
        secret = ProfileKey(key) if key else None
        if secret and self._profiles and not (profile := self._profiles.fresh(secret)):
            profile, distribution = await asyncio.gather(
                self._profiles.get(secret), _ngrams(served, cursor.context, reply)
            )
            reply.degraded |= profile is None
        return profile, distribution or await _ngrams(served, cursor.context, reply)

    async def _look_ahead(
        self,
        request: pb.PredictRequest,
        options: Options,
        served: Served,
        profile: Profile | None,
        neural: Neural | None,
        bar: Bar,
        keys: list[str],
        reply: pb.PredictResponse,
    ) -> None:
        text = request.text[-TEXT_WINDOW:]
        steps = [
            (pb.Bar(tap=at), f"{text.removesuffix(bar.replaces)}{word} ")
            for at, (word, _, _, _) in enumerate(bar.words)
        ]
        steps += [(pb.Bar(key=key), text + key) for key in keys]
        cursors = [served.ranker.read(after) for _, after in steps]
        if not (neural or await _fetch(served, [cursor.context for cursor in cursors])):
            reply.degraded = True
            return
        room = look_ahead.BYTES_PER_SUGGESTION * options.max_suggestions - reply.ByteSize()
        for (foreseen, after), cursor in zip(steps, cursors, strict=True):
            distribution = cursor.context.distribution
            if neural:
                prompt = neural.prompt(request.replying_to, after, cursor)
                distribution = neural.held(served, prompt, cursor)
            if distribution:  # One that is not ready is left out.
                fill(foreseen, _rank(served, cursor, distribution, options, profile))
                room -= foreseen.ByteSize() + 2
                if room < 0 and foreseen.key > " ":
                    break
                reply.look_ahead.append(foreseen)

    @staticmethod
    async def _prepare(neural: Neural, served: Served, replying_to: str, text: str) -> None:
        """Starts the pass for a text that is likely to be sent next, and does not wait for it."""
        cursor = served.ranker.read(text)
        await _fetch(served, [cursor.context])
        if ngrams := cursor.context.distribution:
            neural.request(served, neural.prompt(replying_to, text, cursor), cursor, ngrams, 0)


def _likely_end(text: str, bar: Bar) -> str:
    """The text after a space, if what is typed is a word on the bar, or else after a tap."""
    if not (bar.words and bar.replaces):
        return ""
    if any(word.lower() == bar.replaces.lower() for word, _, _, _ in bar.words):
        return text + " "
    return f"{text.removesuffix(bar.replaces)}{bar.words[0][0]} "


def _rank(
    served: Served, cursor: Cursor, words: Distribution, options: Options, profile: Profile | None
) -> Bar:
    ranker = served.ranker
    source = profile.after(cursor.context, ranker.suggests) if profile and profile.tokens else None
    return ranker.rank(cursor, words, options, source)


async def _ngrams(served: Served, context: Context, reply: pb.PredictResponse) -> Distribution:
    """A context's distribution, or else the best that the rows in the process can give."""
    await _fetch(served, [context])
    if context.distribution:
        return context.distribution
    reply.degraded = True
    model = served.ranker.model
    return model.distribution(model.look_up(context.history))


async def _fetch(served: Served, contexts: Sequence[Context]) -> bool:
    """Gives contexts their distributions in one round trip. False if the store does not answer."""
    model, lookups, keys = served.ranker.model, [], []
    for context in contexts:
        if not context.distribution:
            lookups.append((context, lookup := model.look_up(context.history)))
            keys += lookup.missing
    try:
        pages = iter(await served.store.fetch(keys) if keys else ())
    except UnavailableError:
        return False
    for context, lookup in lookups:
        context.distribution = model.distribution(lookup, pages)
    return True


def _options(request: pb.PredictRequest) -> Options:
    if request.deadline_ms > MAX_DEADLINE_MS:
        raise InvalidRequestError(f"deadline_ms is at most {MAX_DEADLINE_MS:,}.")
    if request.look_ahead and request.max_suggestions > look_ahead.MAX_SUGGESTIONS:
        raise InvalidRequestError(
            f"With look_ahead, max_suggestions is at most {look_ahead.MAX_SUGGESTIONS}."
        )
    return Options(
        request.max_suggestions or 3,
        request.text_after,
        request.exclude,
        request.extra_words,
        request.no_sentence_capitals,
    )
