"""From a request to its reply. gRPC and HTTP both come through here."""

from typing import Protocol

from foreword.errors import UnavailableError
from foreword.model.store import Store
from foreword.ranking.ranker import DEFAULTS, Ranker
from foreword.ranking.types import Options
from foreword.v1.predictor_pb2 import ModelInfo, PredictRequest, PredictResponse
from foreword_service.replies import fill

DEFAULT_MODEL = "default"


class Served(Protocol):
    """One version of a model, ready to answer."""

    @property
    def ranker(self) -> Ranker: ...

    @property
    def store(self) -> Store: ...


class Catalog(Protocol):
    async def get(self, name: str) -> Served:
        """The live version. Raises `UnknownModelError` or `UnavailableError`."""
        ...

    async def describe(self) -> list[ModelInfo]: ...


class Answerer:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog

    async def answer(self, request: PredictRequest) -> PredictResponse:
        """Raises a `ForewordError` for a request that it refuses."""
        options = _options(request)
        served = await self.catalog.get(request.model or DEFAULT_MODEL)
        ranker = served.ranker
        reply = PredictResponse(sequence=request.sequence, model_version=served.store.version)
        cursor = ranker.read(request.text)
        context = cursor.context
        distribution = context.distribution
        if distribution is None:
            lookup = ranker.model.look_up(context.history)
            try:
                pages = await served.store.fetch(lookup.missing) if lookup.missing else ()
            except UnavailableError:
                distribution = ranker.model.distribution(lookup)
                reply.degraded = True
            else:
                distribution = context.distribution = ranker.model.distribution(lookup, pages)
        fill(reply, ranker.rank(cursor, distribution, options))
        return reply


def _options(request: PredictRequest) -> Options:
    if not (
        request.max_suggestions not in (0, 3)
        or request.text_after
        or request.exclude
        or request.extra_words
        or request.no_sentence_capitals
    ):
        return DEFAULTS
    return Options(
        request.max_suggestions or 3,
        request.text_after,
        request.exclude,
        request.extra_words,
        request.no_sentence_capitals,
    )
