"""The unary calls, which gRPC and HTTP both offer."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from google.protobuf.message import Message

from foreword.errors import UnsupportedError
from foreword.v1 import predictor_pb2 as pb
from foreword_service.access.tokens import Grant
from foreword_service.answering.answers import Answerer
from foreword_service.models.catalog import Catalog
from foreword_service.profiles import Profiles


class Call(NamedTuple):
    method: str
    route: str  # Over HTTP.
    request_type: type[Message]
    handle: Callable[[Any, Grant], Awaitable[Message]]  # It refuses with a `ForewordError`.


def unary_calls(answerer: Answerer, catalog: Catalog, profiles: Profiles | None) -> list[Call]:
    def need_profiles() -> Profiles:
        if not profiles:
            raise UnsupportedError("Profiles are kept in Redis; start the service with --redis.")
        return profiles

    async def list_models(_: pb.ListModelsRequest, grant: Grant) -> Message:
        return pb.ListModelsResponse(models=catalog.describe(grant))

    async def learn(request: pb.LearnRequest, grant: Grant) -> Message:
        learner, served = need_profiles(), await catalog.get(request.model, grant)
        return await learner.learn(request, served.model.language, grant.subject)

    async def forget(request: pb.ForgetRequest, _: Grant) -> Message:
        return await need_profiles().forget(request)

    async def export(request: pb.ExportProfileRequest, _: Grant) -> Message:
        return await need_profiles().export(request)

    return [
        Call("Suggest", "POST /v1/suggest", pb.PredictRequest, answerer.answer),
        Call("ListModels", "GET /v1/models", pb.ListModelsRequest, list_models),
        Call("Learn", "POST /v1/learn", pb.LearnRequest, learn),
        Call("Forget", "POST /v1/forget", pb.ForgetRequest, forget),
        Call("ExportProfile", "POST /v1/export-profile", pb.ExportProfileRequest, export),
    ]
