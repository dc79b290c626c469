"""Calls to a server with no client in between to reconnect, resend or check anything."""

import queue
import threading
from contextlib import contextmanager

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from foreword.v1.predictor_pb2 import PredictRequest, PredictResponse


def channel_to(server, credentials=None):
    options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
    if credentials:
        return grpc.secure_channel(server.target, credentials, options)
    return grpc.insecure_channel(server.target, options)


def predict_method(channel):
    """Takes requests as bytes."""
    method = "/foreword.v1.PredictorService/Predict"
    return channel.stream_stream(method, response_deserializer=PredictResponse.FromString)


def is_serving(channel, service=""):
    reply = HealthStub(channel).Check(HealthCheckRequest(service=service), timeout=30)
    return reply.status == HealthCheckResponse.SERVING


class RawStream:
    """One call of Predict."""

    def __init__(self, channel, token=None):
        self._outbox = queue.Queue()
        metadata = [("authorization", f"Bearer {token}")] if token else []
        self.call = predict_method(channel)(
            iter(self._outbox.get, None), metadata=metadata, timeout=120
        )
        self.call.add_done_callback(lambda _: self._outbox.put(None))

    def ask(self, text="", **fields):
        self.send(text, **fields)
        return next(self.call)

    def send(self, text="", **fields):
        self._outbox.put(PredictRequest(text=text, **fields).SerializeToString())

    def ask_bytes(self, data):
        self._outbox.put(data)
        return next(self.call)

    def ending(self):
        """Waits for the server to end it."""
        return self.call.code(), self.call.details()


@contextmanager
def typing(ask, texts):
    """Asks in the background, round and round. Yields the growing list of (text, reply)."""
    replies, failures, stop = [], [], threading.Event()

    def keep_typing():
        try:
            while not stop.wait(0.002):
                text = texts[len(replies) % len(texts)]
                replies.append((text, ask(text)))
        except Exception as error:
            failures.append(error)

    thread = threading.Thread(target=keep_typing)
    thread.start()
    try:
        yield replies
    finally:
        stop.set()
        thread.join()
        assert not failures
