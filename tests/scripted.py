"""A real gRPC server whose answers can be worked out on paper, for testing clients."""

import re
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc

from foreword.v1 import predictor_pb2 as pb
from foreword.v1.predictor_pb2_grpc import (
    PredictorServiceServicer,
    add_PredictorServiceServicer_to_server,
)

MOST_STREAMS = 25
WORDS = ["the", "to", "you", "that", "this", "thanks", "don't", "London"]


def bar(text, words=WORDS, slots=3):
    """The first words of the list that begin with the word being typed."""
    typed = re.search(r"(?:[^\W\d]|['’])*\Z", text)[0]
    prefix = typed.lower().replace("’", "'")
    fitting = [word for word in words if word.lower().startswith(prefix)]
    return [pb.Suggestion(text=word, replaces=typed) for word in fitting[:slots]]


class Scripted(PredictorServiceServicer):
    """Answers with `bar`. The model "reversed" reads the list backwards."""

    def __init__(self):
        self.requests = []
        self.streams = 0
        self.profiles = {}
        self.forgotten = []
        self.token = None
        self.flags = {}
        self.before_reply = lambda request, context: None
        self.running = threading.Event()
        self.running.set()

    def Predict(self, requests, context):
        self.streams += 1
        for request in requests:
            yield self._answer(request, context)

    def Suggest(self, request, context):
        reply = self._answer(request, context)
        if reply.HasField("error"):
            status = next(code for code in grpc.StatusCode if code.value[0] == reply.error.code)
            context.abort(status, reply.error.message)
        return reply

    def ListModels(self, request, context):
        return pb.ListModelsResponse(models=[pb.ModelInfo(name="default", language="en")])

    def Learn(self, request, context):
        self.before_reply(request, context)
        self.profiles.setdefault(request.profile_key, []).extend(request.text.split())
        return pb.LearnResponse()

    def Forget(self, request, context):
        words = self.profiles.pop(request.profile_key, [])
        self.forgotten.append(request.profile_key)
        if request.word:
            self.profiles[request.profile_key] = [word for word in words if word != request.word]
        return pb.ForgetResponse()

    def ExportProfile(self, request, context):
        words = self.profiles.get(request.profile_key, [])
        return pb.ExportProfileResponse(phrases=[pb.Phrase(text=word) for word in words])

    def _answer(self, request, context):
        sent = dict(context.invocation_metadata()).get("authorization")
        if self.token and sent != f"Bearer {self.token}":
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "Send a token.")
        self.requests.append(request)
        self.running.wait()
        reply = pb.PredictResponse(sequence=request.sequence)
        if error := self.before_reply(request, context):
            reply.error.CopyFrom(error)
        elif request.model not in ("", "default", "reversed"):
            reply.error.CopyFrom(pb.Error(code=5, message="There is no such model."))
        else:
            reply.MergeFrom(pb.PredictResponse(model_version="v1", **self.flags))
            self._fill(reply, request)
        return reply

    def _fill(self, reply, request):
        words = self.profiles.get(request.profile_key, []) + (
            WORDS[::-1] if request.model == "reversed" else WORDS
        )
        words = [word for word in dict.fromkeys(words) if word not in request.exclude]
        slots = request.max_suggestions or 3
        reply.suggestions.extend(bar(request.text, words, slots))
        if request.look_ahead:
            for key in "th ":
                reply.look_ahead.add(key=key, suggestions=bar(request.text + key, words, slots))
            for tap in range(len(reply.suggestions)):
                reply.look_ahead.add(tap=tap, suggestions=bar("", words, slots))


@contextmanager
def serving(target="127.0.0.1:0", credentials=None):
    servicer = Scripted()
    server = grpc.server(ThreadPoolExecutor(MOST_STREAMS), maximum_concurrent_rpcs=MOST_STREAMS)
    add_PredictorServiceServicer_to_server(servicer, server)
    port = (
        server.add_secure_port(target, credentials)
        if credentials
        else server.add_insecure_port(target)
    )
    servicer.target = f"127.0.0.1:{port}"
    servicer.stop = lambda: server.stop(0).wait()
    server.start()
    try:
        yield servicer
    finally:
        servicer.running.set()
        servicer.stop()


@contextmanager
def dead_target():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)
