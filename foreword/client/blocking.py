"""The blocking client."""

import threading
import time
from concurrent.futures import Future
from queue import SimpleQueue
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


class Client(BaseClient):
    """One connection to a service. Threads may share it."""

    def _connect(
        self, credentials: grpc.ChannelCredentials | None, options: list[tuple[str, int | str]]
    ) -> None:
        self.channel = (
            grpc.secure_channel(self.target, credentials, options)
            if credentials
            else grpc.insecure_channel(self.target, options)
        )
        self.stub = PredictorServiceStub(self.channel)
        self._streams: WeakSet[Stream] = WeakSet()

    def suggest(self, text: str, **options: Unpack[Options]) -> pb.PredictResponse:
        """One prediction for the text before the cursor."""
        request = predict_request(text, self._with_model(options))
        return self._call(self.stub.Suggest, request, request.deadline_ms)

    def stream(self, **options: Unpack[Options]) -> Stream:
        """A stream for one typist, whose requests all have these options."""
        self._require_open()
        stream = Stream(self, self._with_model(options))
        self._streams.add(stream)
        return stream

    def list_models(self) -> list[pb.ModelInfo]:
        return list(self._call(self.stub.ListModels, pb.ListModelsRequest()).models)

    def learn(self, profile_key: str, text: str) -> None:
        """Adds a finished message to a profile."""
        with translated(self.target):
            request = pb.LearnRequest(
                profile_key=profile_key, text=text, model=self.model, request_id=uuid4().hex
            )
        self._call(self.stub.Learn, request)
        self.profile_changes += 1

    def forget(self, profile_key: str, word: str = "") -> None:
        """Removes one word from a profile or, given none, the whole profile."""
        with translated(self.target):
            request = pb.ForgetRequest(profile_key=profile_key, word=word)
        self._call(self.stub.Forget, request)
        self.profile_changes += 1

    def export_profile(self, profile_key: str) -> list[pb.Phrase]:
        with translated(self.target):
            request = pb.ExportProfileRequest(profile_key=profile_key)
        phrases: list[pb.Phrase] = []
        while True:
            page = self._call(self.stub.ExportProfile, request)
            phrases += page.phrases
            if not page.next_page_token:
                return phrases
            request.page_token = page.next_page_token

    def close(self) -> None:
        self._closed = True
        for stream in list(self._streams):
            stream.close()
        self.channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call[Request, Response](
        self,
        method: grpc.UnaryUnaryMultiCallable[Request, Response],
        request: Request,
        deadline_ms: int = 0,
    ) -> Response:
        self._require_open()
        with translated(self.target):
            return method(request, timeout=self.patience(deadline_ms), metadata=self.metadata)


class Stream:
    """A typist's stream. If its replica goes away, it reconnects and resends."""

    def __init__(self, client: Client, options: Options) -> None:
        self.client = client
        self._conversation = Conversation(client, options)
        self._lock = threading.Lock()
        self._call: grpc.RpcContext | None = None
        self._listening = False

    def suggest(self, text: str, **options: Unpack[Options]) -> pb.PredictResponse:
        """The bar for the text before the cursor: at once, if look-ahead foresaw it."""
        return self._ask(text, options, accepts_foreseen=True)

    def round_trip(self, text: str, **options: Unpack[Options]) -> pb.PredictResponse:
        """As `suggest`, but always the service's own reply."""
        return self._ask(text, options, accepts_foreseen=False)

    def close(self) -> None:
        with self._lock:
            self._conversation.close()
            self._hang_up()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, text: str, options: Options, accepts_foreseen: bool) -> pb.PredictResponse:
        answer: Future[pb.PredictResponse] = Future()
        with self._lock:
            self._conversation.ask(text, options, answer, accepts_foreseen)
            seconds = self._conversation.seconds_left()
            if not self._listening:
                self._listening = True
                threading.Thread(target=self._listen, name="foreword-stream", daemon=True).start()
        try:
            return answer.result(seconds)
        except TimeoutError:
            with self._lock:
                self._conversation.time_out()
                self._hang_up()
        return answer.result()

    def _hang_up(self) -> None:
        if self._call:
            self._call.cancel()

    def _listen(self) -> None:
        """Holds one call after another, until one ends with nothing unanswered."""
        while True:
            outbox: SimpleQueue[pb.PredictRequest | None] = SimpleQueue()
            with self._lock:
                self._listening = self._conversation.resume(outbox)
                if not self._listening:
                    return
                self._call = call = self.client.stub.Predict(
                    iter(outbox.get, None), metadata=self.client.metadata
                )
            error = None
            try:
                for reply in call:
                    with self._lock:
                        self._conversation.receive(reply)
            except grpc.RpcError as ending:
                error = ending
            with self._lock:
                pause = self._conversation.interrupt(error)
            time.sleep(pause)
