"""Real processes for tests: Redis, a Redis Cluster and `foreword serve`, on loopback.

The fixtures stop what they start. `RedisServer` and `Server` are context managers too, for fixtures
of wider scope and for benchmarks.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
import redis
from prometheus_client.parser import text_string_to_metric_families
from redis.backoff import NoBackoff
from redis.retry import Retry

FOREWORD = [sys.executable, "-m", "foreword_cli"]


def environment(**variables):
    """Ours, without the developer's own Foreword settings."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("FOREWORD_")}
    return inherited | variables


def run_foreword(*arguments, check=True, env=None):
    done = subprocess.run(
        [*FOREWORD, *map(str, arguments)],
        capture_output=True,
        text=True,
        env=environment(**(env or {})),
        timeout=120,
    )
    assert done.returncode == 0 or not check, done.stderr
    return done


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition, seconds=30):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.02)
    return value


class Process:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="foreword-"))
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)

    @property
    def output(self):
        return (self.folder / "output").read_text()

    def kill(self):
        """Its children too."""
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    @contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def _launch(self, command, is_ready, **options):
        with (self.folder / "output").open("a") as output:
            self.process = subprocess.Popen(
                [*map(str, command)],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **options,
            )
        try:
            eventually(lambda: self.process.poll() is not None or is_ready(), 120)
            assert self.process.poll() is None, self.output
        except BaseException:
            self.kill()
            raise


class RedisServer(Process):
    """`arguments` are redis-server's. `client` comes by a Unix socket, so needs no TLS."""

    def __init__(self, *arguments, program=None, port=None, password=None):
        super().__init__()
        program = shutil.which(program or "redis-server") or shutil.which(
            program or "valkey-server"
        )
        assert program, "The tests need redis-server on PATH, and the full ones valkey-server too."
        self.program, self.port = program, port or free_port()
        self.socket = self.folder / "socket"
        self.url = f"redis://{f':{password}@' if password else ''}127.0.0.1:{self.port}"
        self.client = redis.Redis(
            unix_socket_path=str(self.socket), password=password, retry=Retry(NoBackoff(), 1)
        )
        self._command = [
            *(program, "--bind", "127.0.0.1", "--port", self.port, "--unixsocket", self.socket),
            *("--save", "", "--dir", self.folder, "--requirepass", password or "", *arguments),
        ]
        self.start()

    def start(self):
        """Again, after `kill`."""
        self._launch(self._command, self._answers)

    def load(self, model, name="default"):
        """Publishes a model file as `foreword load` does, and returns its version."""
        return load(self.url, model, name)

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()


class Sentinel(Process):
    """It knows `primary` as "main", and needs no other Sentinel to replace it."""

    def __init__(self, primary):
        super().__init__()
        self.port, settings = free_port(), self.folder / "sentinel.conf"
        settings.write_text(
            f"bind 127.0.0.1\nport {self.port}\nsentinel monitor main 127.0.0.1 {primary.port} 1\n"
            "sentinel down-after-milliseconds main 1000\nsentinel failover-timeout main 3000\n"
        )
        self.client = redis.Redis("127.0.0.1", self.port)
        self._launch([primary.program, settings, "--sentinel"], lambda: "+monitor" in self.output)


class RedisCluster(ExitStack):
    """`nodes` are its three primaries."""

    def __init__(self):
        super().__init__()
        self.nodes = [self._node() for _ in range(3)]
        self.url = self.nodes[0].url
        for at, node in enumerate(self.nodes):
            slots = range(16384 * at // 3, 16384 * (at + 1) // 3)
            node.client.execute_command("CLUSTER SET-CONFIG-EPOCH", at + 1)
            node.client.execute_command("CLUSTER ADDSLOTS", *slots)
        for node in self.nodes:
            self._introduce(node)
        for node in self.nodes:
            eventually(lambda node=node: "cluster_state:ok" in self.ask(node, "INFO"))

    def add_replica(self, primary):
        replica = self._node()
        self._introduce(replica)
        name = self.ask(primary, "MYID")
        eventually(lambda: name in self.ask(replica, "NODES"))
        self.ask(replica, "REPLICATE", name)
        eventually(lambda: replica.client.info().get("master_link_status") == "up")
        for node in self.nodes:
            eventually(lambda node=node: f"slave {name}" in self.ask(node, "NODES"))
        return replica

    def load(self, model, name="default"):
        return load(self.url, model, name)

    @staticmethod
    def ask(node, *words):
        """A CLUSTER subcommand's reply, unparsed."""
        reply = node.client.execute_command("CLUSTER", *words)
        return reply.decode() if isinstance(reply, bytes) else reply

    def _node(self):
        bus = free_port()
        node = RedisServer(
            *("--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-node-timeout", 3000),
            *("--repl-diskless-sync-delay", 0),
        )
        node.bus = bus
        return self.enter_context(node)

    def _introduce(self, node):
        for other in self.nodes:
            if other is not node:
                self.ask(node, "MEET", "127.0.0.1", other.port, other.bus)


def load(url, model, name="default"):
    from foreword.model.file import ModelFile
    from foreword.redis.address import Address
    from foreword.redis.connection import connect
    from foreword_loader.publishing import publish

    with connect(Address.parse(url)) as client:
        return publish(client, ModelFile(model), name).edition.version


class Server(Process):
    """`foreword serve ARGUMENTS`, once it is ready.

    `target` is its gRPC address. Pass `--web` or `--metrics` with 127.0.0.1:0, and `web` and
    `monitor` are their URLs. A busy machine must not pass for a slow Redis, so it waits 5 s for one
    unless given `--redis-timeout-ms`.
    """

    def __init__(self, *arguments, env=None, command=FOREWORD):
        super().__init__()
        defaults = {"FOREWORD_LISTEN": "127.0.0.1:0", "FOREWORD_REDIS_TIMEOUT_MS": "5000"}
        self._launch(
            [*command, "serve", *arguments],
            lambda: self.events("serving"),
            env=environment(**defaults | (env or {})),
        )
        serving = self.events("serving")[0]
        self.target = serving["grpc"]
        self.web, self.monitor = serving.get("web"), serving.get("metrics")

    def events(self, name):
        lines = self.output.split("\n")[:-1]
        events = (json.loads(line) for line in lines if line.startswith("{"))
        return [event for event in events if event["event"] == name]

    def metric(self, name, /, **labels):
        """The sum of the samples that have these labels."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"{self.monitor}/metrics", timeout=30) as reply:
            families = text_string_to_metric_families(reply.read().decode())
        return sum(
            sample.value
            for family in families
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )

    def stop(self):
        """Sends SIGTERM, and returns the exit code."""
        self.process.terminate()
        return self.process.wait(30)


@pytest.fixture
def start_redis():
    """`start_redis(*arguments)` gives a `RedisServer`."""
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(RedisServer(*arguments, **options))


@pytest.fixture
def redis_server(start_redis):
    return start_redis()


@pytest.fixture
def redis_cluster():
    with RedisCluster() as cluster:
        yield cluster


@pytest.fixture
def start_server():
    """`start_server("--model-file", path, ...)` gives a `Server`."""
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(Server(*arguments, **options))
