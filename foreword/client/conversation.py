"""The state of a Predict stream, apart from any I/O: what to resend, and what is foreseen."""

import random
import time
from collections import deque
from dataclasses import dataclass
from typing import Protocol

import grpc

from foreword.client.base import BaseClient
from foreword.client.errors import UnreachableError, failure, refusal, silence
from foreword.client.requests import Options, foreseen_bars, is_foreseen, predict_request
from foreword.errors import ForewordError
from foreword.v1.predictor_pb2 import Bar, PredictRequest, PredictResponse

# A replica that goes away shows as any of these, depending on what was in flight.
_TRANSIENT = {grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED, grpc.StatusCode.INTERNAL}
# A target that has never answered is more likely mistyped than restarting.
_FIRST_CONTACT_SECONDS = 1.0
_FIRST_PAUSE_SECONDS = 0.01
_LONGEST_PAUSE_SECONDS = 0.25


class Promise(Protocol):
    """What asyncio's futures and those of concurrent.futures have in common."""

    def done(self) -> bool: ...
    def set_result(self, result: PredictResponse, /) -> None: ...
    def set_exception(self, exception: BaseException, /) -> None: ...


class Outbox(Protocol):
    """The queue that one call sends from. None ends it."""

    def put_nowait(self, item: PredictRequest | None, /) -> None: ...


@dataclass(slots=True)
class _Question:
    request: PredictRequest
    promise: Promise
    accepts_foreseen: bool
    profile_changes: int
    asked_at: float

    def circumstances(self) -> tuple[PredictRequest, int]:
        """All that decides the answer, other than the text and its taps."""
        rest = PredictRequest()
        rest.CopyFrom(self.request)
        rest.text, rest.sequence = "", 0
        rest.ClearField("taps")
        return rest, self.profile_changes


@dataclass(slots=True)
class _Foresight:
    request: PredictRequest
    circumstances: tuple[PredictRequest, int]
    reply: PredictResponse
    bars: dict[str, Bar]

    def answer(self, question: _Question) -> None:
        """Answers a question that is still waiting, if one of the bars is for it."""
        bar = self.bars.get(question.request.text)
        if bar is None or not question.accepts_foreseen or question.promise.done():
            return
        same_taps = is_foreseen(self.request, bar, question.request)
        if same_taps and question.circumstances() == self.circumstances:
            question.promise.set_result(
                PredictResponse(
                    sequence=question.request.sequence,
                    suggestions=bar.suggestions,
                    expects=bar.expects,
                    corrections=bar.corrections,
                    phrase=bar.phrase if bar.HasField("phrase") else None,
                    emoji=bar.emoji,
                    next_keys=bar.next_keys,
                    model_version=self.reply.model_version,
                    degraded=self.reply.degraded,
                    neural=self.reply.neural,
                )
            )


class Conversation:
    """One typist's requests, over as many calls as it takes to get them answered."""

    def __init__(self, client: BaseClient, options: Options) -> None:
        self._client = client
        self._options = options
        self._sequence = 0
        self._unanswered: deque[_Question] = deque()
        self._outbox: Outbox | None = None
        self._foresight: _Foresight | None = None
        self._pause = 0.0
        self._closed = False

    def ask(self, text: str, options: Options, promise: Promise, accepts_foreseen: bool) -> None:
        """Queues a request, even a foreseen one: its reply carries the next look-ahead."""
        if self._closed:
            raise ForewordError("The stream is closed.")
        request = predict_request(text, self._options | options)
        self._sequence = request.sequence = self._sequence + 1
        question = _Question(
            request, promise, accepts_foreseen, self._client.profile_changes, time.monotonic()
        )
        self._unanswered.append(question)
        if self._outbox is not None:
            self._outbox.put_nowait(request)
        if self._foresight:
            self._foresight.answer(question)

    def seconds_left(self) -> float | None:
        """How long the oldest unanswered request is still worth waiting for, if there is one."""
        if not self._unanswered:
            return None
        oldest = self._unanswered[0]
        waited = time.monotonic() - oldest.asked_at
        return self._client.patience(oldest.request.deadline_ms) - waited

    def resume(self, outbox: Outbox) -> bool:
        """Moves what is unanswered to a new call's outbox. False if no call is needed now."""
        if not self._unanswered:
            return False
        self._outbox = outbox
        for question in self._unanswered:
            outbox.put_nowait(question.request)
        return True

    def receive(self, reply: PredictResponse) -> None:
        if self._outbox is None or not self._unanswered:
            return  # Its question was abandoned.
        question = self._unanswered.popleft()
        self._client.has_streamed = True
        self._pause = 0.0
        if not question.promise.done():
            if reply.HasField("error"):
                question.promise.set_exception(refusal(reply.error))
            else:
                question.promise.set_result(reply)
        self._foresight = None
        if reply.look_ahead:
            bars = foreseen_bars(question.request.text, reply)
            self._foresight = _Foresight(question.request, question.circumstances(), reply, bars)
            for waiting in self._unanswered:
                self._foresight.answer(waiting)

    def interrupt(self, error: grpc.RpcError | None) -> float:
        """Notes that the call has ended, and returns how many seconds to leave before the next."""
        hung_up = self._outbox is None
        self._end_call()
        if hung_up or not self._unanswered:
            return 0.0
        target = self._client.target
        limit = self._client.timeout
        if not self._client.has_streamed:
            limit = min(limit, _FIRST_CONTACT_SECONDS)
        # Giving up a pause early lets the caller hear the cause, and not just that time ran out.
        waited = time.monotonic() - self._unanswered[0].asked_at
        if waited + self._pause >= limit or (error and error.code() not in _TRANSIENT):
            ended = UnreachableError(f"The service at {target} ends streams without an answer.")
            self._abandon(failure(error, target) if error else ended)
            return 0.0
        pause = self._pause * random.uniform(0.5, 1)  # A replica's typists all lose it at once.
        self._pause = min(2 * self._pause or _FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS)
        return pause

    def time_out(self) -> None:
        self._abandon(silence(self._client.target))

    def close(self) -> None:
        self._closed = True
        self._abandon(ForewordError("The stream is closed."))

    def _abandon(self, error: ForewordError) -> None:
        """Fails all that is unanswered. The next request starts afresh."""
        self._end_call()
        self._pause = 0.0
        while self._unanswered:
            promise = self._unanswered.popleft().promise
            if not promise.done():
                promise.set_exception(error)

    def _end_call(self) -> None:
        if self._outbox is not None:
            self._outbox.put_nowait(None)
            self._outbox = None
