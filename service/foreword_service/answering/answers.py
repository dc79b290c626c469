"""From a request to its reply: it runs the engine, and fetches what that needs."""

import asyncio
from typing import TYPE_CHECKING

from foreword.engine.keystroke import Keystroke
from foreword.engine.model import Model
from foreword.engine.needs import Fetch, NeuralPass
from foreword.engine.request import MAX_MODELS, Options
from foreword.errors import InvalidRequestError, UnavailableError
from foreword.learning.keys import ProfileKey
from foreword.model.store import Store
from foreword.v1 import predictor_pb2 as pb
from foreword_service.access.tokens import Grant
from foreword_service.answering.replies import fill_response
from foreword_service.background import in_background
from foreword_service.models.catalog import DEFAULT_MODEL, Catalog
from foreword_service.profiles import Profiles

if TYPE_CHECKING:
    from foreword_service.answering.neural import Neural

DEFAULT_DEADLINE_MS = 100
MAX_DEADLINE_MS = 10_000
_REPLY_SECONDS = 0.005  # Of a deadline, this is kept for ranking and sending.

type _Stores = dict[Model, tuple[str, Store]]  # With the name that the request used.


class Answerer:
    """gRPC and HTTP both come through here."""

    def __init__(
        self, catalog: Catalog, profiles: Profiles | None = None, neural: Neural | None = None
    ) -> None:
        self.catalog = catalog
        self._profiles = profiles
        self._neural = neural

    async def answer(self, request: pb.PredictRequest, grant: Grant) -> pb.PredictResponse:
        """Raises a `ForewordError` for a request that it refuses."""
        options = _options(request)
        model, store = await self.catalog.get(request.model, grant)
        stores = {model: (request.model, store)}
        for name in request.also_models:
            other = await self.catalog.get(name, grant)
            stores.setdefault(other.model, (name, other.store))
        neural, deadline = [], 0.0
        if self._neural:
            neural = list(filter(self._neural.applies_to, stores))
            seconds = (request.deadline_ms or DEFAULT_DEADLINE_MS) / 1000 - _REPLY_SECONDS
            deadline = asyncio.get_running_loop().time() + seconds

        key = ProfileKey(request.profile_key) if request.profile_key else None
        profile, lacks_profile = None, False
        if key and self._profiles:
            profile = self._profiles.fresh(key) or await self._profiles.get(key)
            lacks_profile = profile is None
        keystroke = Keystroke(list(stores), request.text, options, profile, neural)
        keystroke.is_whole = not lacks_profile
        await self._run(keystroke, stores, request, deadline)

        if (guess := keystroke.likely_end) and self._neural and self._neural.has_room:
            # This starts the next word's pass, and with its deadline gone by, waits for nothing.
            in_background(
                self._run(Keystroke(neural, guess, Options(), None, neural), stores, request, 0)
            )
        response = pb.PredictResponse()
        response.sequence, response.model_version = request.sequence, store.version
        fill_response(response, keystroke.reply, options.max_suggestions)
        return response

    async def _run(
        self, keystroke: Keystroke, stores: _Stores, request: pb.PredictRequest, deadline: float
    ) -> None:
        for need in keystroke.answer():
            if not isinstance(need, NeuralPass):
                await _fetch(need, stores)
            elif self._neural:
                name, store = stores[need.cursor.model]
                until = deadline if need.urgent else None
                need.mixed = await self._neural.mixed(
                    name or DEFAULT_MODEL, store.version, need.cursor, request.replying_to, until
                )


async def _fetch(need: Fetch, stores: _Stores) -> None:
    """One round trip for each model. The pages of a store that does not answer stay empty."""
    for model, (_, store) in stores.items():
        wanted = [pages for owner, pages in need if owner is model]
        try:
            found = iter(await store.fetch([key for pages in wanted for key in pages.keys]))
        except UnavailableError:
            continue
        for pages in wanted:
            pages.pages = [next(found) for _ in pages.keys]


def _options(request: pb.PredictRequest) -> Options:
    if request.deadline_ms > MAX_DEADLINE_MS:
        raise InvalidRequestError(f"deadline_ms is at most {MAX_DEADLINE_MS:,}.")
    if len(request.also_models) >= MAX_MODELS:
        raise InvalidRequestError(f"also_models takes at most {MAX_MODELS - 1} names.")
    return Options(
        request.max_suggestions or 3,
        request.text_after,
        request.exclude,
        request.extra_words,
        request.no_sentence_capitals,
        request.taps,  # type: ignore[arg-type]
        request.phrase,
        request.max_emoji,
        request.next_keys,
        request.look_ahead,
    )
