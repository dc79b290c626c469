"""The asyncio client."""

import asyncio
from contextlib import suppress
from typing import Self, Unpack
from uuid import uuid4
from weakref import WeakSet

import grpc

from foreword.client.base import BaseClient
from foreword.client.conversation import Conversation
from foreword.client.errors import translated
from foreword.client.requests import Options, predict_request
from foreword.v1 import predictor_pb2 as pb
from foreword.v1.predictor_pb2_grpc import PredictorServiceStub

type PredictCall = "grpc.aio.StreamStreamCall[pb.PredictRequest, pb.PredictResponse]"


class AsyncClient(BaseClient):
    """One connection to a service. Make it inside the event loop that will use it."""

    def _connect(
        self, credentials: grpc.ChannelCredentials | None, options: list[tuple[str, int | str]]
    ) -> None:
        self.channel = (
            grpc.aio.secure_channel(self.target, credentials, options)
            if credentials
            else grpc.aio.insecure_channel(self.target, options)
        )
        self.stub = PredictorServiceStub(self.channel)
        self._streams: WeakSet[AsyncStream] = WeakSet()

    async def suggest(self, text: str, **options: Unpack[Options]) -> pb.PredictResponse:
        """One prediction for the text before the cursor."""
        request = predict_request(text, self._with_model(options))
        return await self._call(self.stub.Suggest, request, request.deadline_ms)

    def stream(self, **options: Unpack[Options]) -> AsyncStream:
        """A stream for one typist, whose requests all have these options."""
        self._require_open()
        stream = AsyncStream(self, self._with_model(options))
        self._streams.add(stream)
        return stream

    async def list_models(self) -> list[pb.ModelInfo]:
        return list((await self._call(self.stub.ListModels, pb.ListModelsRequest())).models)

    async def learn(self, profile_key: str, text: str) -> None:
        """Adds a finished message to a profile."""
        with translated(self.target):
            request = pb.LearnRequest(
                profile_key=profile_key, text=text, model=self.model, request_id=uuid4().hex
            )
        await self._call(self.stub.Learn, request)
        self.profile_changes += 1

    async def forget(self, profile_key: str, word: str = "") -> None:
        """Removes one word from a profile or, given none, the whole profile."""
        with translated(self.target):
            request = pb.ForgetRequest(profile_key=profile_key, word=word)
        await self._call(self.stub.Forget, request)
        self.profile_changes += 1

    async def export_profile(self, profile_key: str) -> list[pb.Phrase]:
        with translated(self.target):
            request = pb.ExportProfileRequest(profile_key=profile_key)
        phrases: list[pb.Phrase] = []
        while True:
            page = await self._call(self.stub.ExportProfile, request)
            phrases += page.phrases
            if not page.next_page_token:
                return phrases
            request.page_token = page.next_page_token

    async def close(self) -> None:
        self._closed = True
        for stream in list(self._streams):
            await stream.close()
        await self.channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _call[Request, Response](
        self,
        method: grpc.aio.UnaryUnaryMultiCallable[Request, Response],
        request: Request,
        deadline_ms: int = 0,
    ) -> Response:
        self._require_open()
        with translated(self.target):
            return await method(request, timeout=self.patience(deadline_ms), metadata=self.metadata)


class AsyncStream:
    """A typist's stream. If its replica goes away, it reconnects and resends.

    A call need not wait for the one before it: requests go out in the order of the calls.
    """

    def __init__(self, client: AsyncClient, options: Options) -> None:
        self.client = client
        self._conversation = Conversation(client, options)
        self._loop = asyncio.get_running_loop()
        self._listener: asyncio.Task[None] | None = None
        self._alarm: asyncio.TimerHandle | None = None

    async def suggest(self, text: str, **options: Unpack[Options]) -> pb.PredictResponse:
        """The bar for the text before the cursor: at once, if look-ahead foresaw it."""
        return await self._ask(text, options, accepts_foreseen=True)

    def round_trip(
        self, text: str, **options: Unpack[Options]
    ) -> asyncio.Future[pb.PredictResponse]:
        """As `suggest`, but always the service's own reply. It is sent before it is awaited."""
        return self._ask(text, options, accepts_foreseen=False)

    async def close(self) -> None:
        self._conversation.close()
        if self._alarm:
            self._alarm.cancel()
        if listener := self._hang_up():
            await asyncio.wait([listener])

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _ask(
        self, text: str, options: Options, accepts_foreseen: bool
    ) -> asyncio.Future[pb.PredictResponse]:
        answer: asyncio.Future[pb.PredictResponse] = self._loop.create_future()
        self._conversation.ask(text, options, answer, accepts_foreseen)
        if self._listener is None or self._listener.done():
            self._listener = self._loop.create_task(self._listen())
        if self._alarm is None:
            self._watch()
        return answer

    def _watch(self) -> None:
        """Keeps one timer on the oldest question, which costs less than a timer for each."""
        self._alarm = None
        if (seconds := self._conversation.seconds_left()) is None:
            return
        if seconds > 0:
            self._alarm = self._loop.call_later(seconds, self._watch)
        else:
            self._conversation.time_out()
            self._hang_up()

    def _hang_up(self) -> asyncio.Task[None] | None:
        listener, self._listener = self._listener, None
        if listener:
            listener.cancel()
        return listener

    async def _listen(self) -> None:
        """Holds one call after another, until one ends with nothing unanswered."""
        while True:
            outbox: asyncio.Queue[pb.PredictRequest | None] = asyncio.Queue()
            if not self._conversation.resume(outbox):
                return
            call = self.client.stub.Predict(metadata=self.client.metadata)
            writer = asyncio.create_task(_write(call, outbox))
            error = None
            try:
                async for reply in call:
                    self._conversation.receive(reply)
            except grpc.RpcError as ending:
                error = ending
            finally:
                call.cancel()
                writer.cancel()
            await asyncio.sleep(self._conversation.interrupt(error))


async def _write(call: PredictCall, outbox: asyncio.Queue[pb.PredictRequest | None]) -> None:
    # Writing to a call that has ended raises either of these. The reader learns why it ended.
    with suppress(grpc.RpcError, asyncio.InvalidStateError):
        while (request := await outbox.get()) is not None:
            await call.write(request)
