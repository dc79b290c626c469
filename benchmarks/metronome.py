"""Typists at a steady pace, for a small share of a core.

The simulator's generator is a gRPC client, and needs as much CPU for a key as an echo server does.
On a small machine it crowds out the server that it measures. This one makes every HTTP/2 frame
beforehand, so that while the clock runs it only writes bytes and finds where replies end.
"""

import gc
import itertools
import select
import socket
import struct
import time
from collections import defaultdict, deque
from contextlib import ExitStack

from foreword.v1.predictor_pb2 import PredictRequest, PredictResponse
from foreword_simulator.load import keystrokes, schedule
from foreword_simulator.streams import Tally, connections_for

DATA, HEADERS, RST_STREAM, SETTINGS, PING, GOAWAY, WINDOW_UPDATE = 0, 1, 3, 4, 6, 7, 8
END_STREAM = ACK = 1
END_HEADERS = 4
INITIAL_WINDOW_SIZE, WIDE_OPEN = 4, 2**30
PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
FRAME, MESSAGE = struct.Struct(">IBI"), struct.Struct(">BI")
CALL = {
    ":method": "POST",
    ":scheme": "http",
    ":path": "/foreword.v1.PredictorService/Predict",
    ":authority": "localhost",
    "content-type": "application/grpc",
    "te": "trailers",
}
PATIENCE_SECONDS = 60


def frame(kind, flags, stream, payload=b""):
    return FRAME.pack(len(payload) << 8 | kind, flags, stream) + payload


def request(stream, text):
    message = PredictRequest(text=text, sequence=len(text)).SerializeToString()
    return frame(DATA, 0, stream, MESSAGE.pack(0, len(message)) + message)


class Connection:
    """It heeds no flow control: a server whose window it overran would end the run."""

    def __init__(self, target, replies):
        host, port = target.rsplit(":", 1)
        self.socket = socket.create_connection((host, int(port)))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.sendall(
            PREFACE
            + frame(SETTINGS, 0, 0, struct.pack(">HI", INITIAL_WINDOW_SIZE, WIDE_OPEN))
            + frame(WINDOW_UPDATE, 0, 0, WIDE_OPEN.to_bytes(4))
        )
        self.due = defaultdict(deque)
        self._replies = replies
        self._streams = itertools.count(1, 2)
        self._unread = b""

    def call(self):
        stream = next(self._streams)
        literals = (f"\0{len(name):c}{name}{len(value):c}{value}" for name, value in CALL.items())
        self.socket.sendall(frame(HEADERS, END_HEADERS, stream, "".join(literals).encode()))
        return stream

    def receive(self):
        if not (received := self.socket.recv(65_536)):
            raise ConnectionError("The server has hung up.")
        now, data, at = time.perf_counter(), self._unread + received, 0
        while at + FRAME.size <= len(data):
            head, flags, stream = FRAME.unpack_from(data, at)
            kind, end = head & 255, at + FRAME.size + (head >> 8)
            if end > len(data):
                break
            payload, at = data[at + FRAME.size : end], end
            if kind == DATA:  # A server that writes one small reply at a time gives each a frame.
                self._replies.append((payload, now - self.due[stream].popleft()))
            elif kind in (SETTINGS, PING) and not flags & ACK:
                self.socket.sendall(frame(kind, ACK, 0, payload if kind == PING else b""))
            elif kind in (RST_STREAM, GOAWAY) or (kind == HEADERS and flags & END_STREAM):
                raise ConnectionError("The server has ended a stream.")
        self._unread = data[at:]


def play(target, messages, load):
    """Sends what the simulator's `drive` would. Returns a tally, and the cores that it used."""
    replies = []
    with ExitStack() as stack:
        count = min(load.typists, load.connections or connections_for(load.typists))
        connections = [Connection(target, replies) for _ in range(count)]
        by_socket = {stack.enter_context(each.socket): each for each in connections}
        sockets = list(by_socket)

        def listen(seconds):
            # Of Python's ways to wait, only this one has finer steps than milliseconds.
            for ready in select.select(sockets, (), (), seconds)[0]:
                by_socket[ready].receive()

        def send(keys):
            replies.clear()
            started = time.perf_counter()
            for offset, connection, stream, packed in keys:
                while (early := started + offset - time.perf_counter()) > 0:
                    listen(early)
                connection.due[stream].append(started + offset)
                connection.socket.sendall(packed)
                if early < -0.001:
                    listen(0)
            while len(replies) < len(keys):
                if time.perf_counter() > started + load.seconds + PATIENCE_SECONDS:
                    raise TimeoutError("Some keys have had no reply.")
                listen(1)

        typists = [
            (each, each.call(), keystrokes(messages, at * len(messages) // load.typists))
            for at, each in zip(range(load.typists), itertools.cycle(connections))
        ]
        times = itertools.takewhile(lambda offset: offset < load.seconds, schedule(load))
        keys = [
            (offset, each, stream, request(stream, next(texts)))
            for offset, (each, stream, texts) in zip(times, itertools.cycle(typists))
        ]
        send([(0, each, stream, request(stream, "")) for each, stream, _ in typists])
        gc.disable()
        stack.callback(gc.enable)
        cpu = time.process_time()
        send(keys)
        cpu = time.process_time() - cpu

    tally = Tally()
    for payload, seconds in replies:
        reply = PredictResponse.FromString(payload[MESSAGE.size :])
        if reply.HasField("error"):
            tally.add_error(RuntimeError(reply.error.message))
        else:
            tally.add(reply, 1000 * seconds)
    return tally, cpu / load.seconds
