"""A locust load test: each user holds a stream, and types sentences at a human pace.

    locust -f locustfile.py --headless --host 127.0.0.1:50051 --users 100 --run-time 20s

See docs/simulator.md. Importing locust patches the whole process, so nothing imports this file.
"""

import itertools
import random
import time
from functools import cache
from pathlib import Path
from typing import Any

import gevent
import grpc.experimental.gevent
from locust import User, events, task
from locust.argument_parser import LocustArgumentParser
from locust.env import Environment
from locust.runners import LocalRunner

from foreword.client import DEFAULT_TARGET, Client
from foreword.errors import ForewordError
from foreword_simulator.capacity import Search
from foreword_simulator.load import LAG_PROBE_SECONDS, LoadResult, Meter, keystrokes
from foreword_simulator.messages import read_messages
from foreword_simulator.network import HUMAN_PACE
from foreword_simulator.tables import as_text, load_table

grpc.experimental.gevent.init_gevent()

_RHYTHM = 4  # The shape of the gamma distribution of gaps: their deviation is half their mean.
_SETTLE_SECONDS = 1.0
# Each connection ties up one of the ten threads in gevent's pool. With more, replies would wait
# hundreds of milliseconds for a thread.
_CONNECTIONS = 8


@cache
def _client(number: int, target: str, environment: Environment) -> Client:
    options: Any = environment.parsed_options
    return Client(
        target, token=options.token, tls=options.tls, tls_ca=options.tls_ca, model=options.model
    )


class Typist(User):
    host = DEFAULT_TARGET
    messages: list[str]
    meter = Meter()
    _arrivals = itertools.count()

    @task
    def type_on(self) -> None:
        options = self.environment.parsed_options
        connection = next(self._arrivals) % _CONNECTIONS
        with _client(connection, self.host, self.environment).stream() as stream:
            due = time.perf_counter()
            for text in keystrokes(self.messages, random.randrange(len(self.messages))):
                # Locust never makes up a missed send. Timing from when a key was due does.
                due += random.gammavariate(_RHYTHM, 1 / (_RHYTHM * options.pace))
                gevent.sleep(max(0, due - time.perf_counter()))
                try:
                    reply = stream.round_trip(text)
                except ForewordError as error:
                    self.meter.tally.add_error(error)
                    self._report(due, 0, error)
                else:
                    self.meter.answered(reply, due)
                    self._report(due, reply.ByteSize(), None)

    def _report(self, due: float, size: int, error: ForewordError | None) -> None:
        self.environment.events.request.fire(
            request_type="gRPC",
            name="keystroke",
            response_time=1000 * (time.perf_counter() - due),
            response_length=size,
            exception=error,
        )


def add_options(parser: LocustArgumentParser) -> None:
    add = parser.add_argument
    add("--messages", default="", help="A file with a message a line")
    add("--pace", type=float, default=HUMAN_PACE, help="Keys a second for each user")
    add("--hold-p99", type=float, default=0, help="Find the most users at this p99, in ms")
    add("--step-seconds", type=float, default=10, help="How long --hold-p99 tries each load")
    add("--model", env_var="FOREWORD_MODEL", default="", help="A published model")
    add("--token", env_var="FOREWORD_TOKEN", default="", is_secret=True, help="A bearer token")
    add("--tls", env_var="FOREWORD_TLS", action="store_true", help="Connect with TLS")
    add("--tls-ca", env_var="FOREWORD_TLS_CA", default="", help="The authorities to trust, as PEM")


def load_messages(environment: Environment, **_: object) -> None:
    options: Any = environment.parsed_options
    try:
        Typist.messages = read_messages([Path(options.messages)] if options.messages else [])
    except (ForewordError, OSError) as error:
        raise SystemExit(f"Error: {error}") from None


def supervise(environment: Environment, **_: object) -> None:
    options: Any = environment.parsed_options
    if min(options.pace, options.step_seconds) <= 0:
        raise SystemExit("Error: --pace and --step-seconds must be above 0.")
    load_messages(environment)
    if isinstance(environment.runner, LocalRunner):
        Supervisor(environment.runner, options)
    elif options.hold_p99:
        raise SystemExit("Error: --hold-p99 needs locust to run as one process.")


class Supervisor:
    """Adds what locust lacks: the offered rate, its own strain, and the search for a load."""

    def __init__(self, runner: LocalRunner, options: Any) -> None:
        self._runner = runner
        self._options = options
        self._users = 0
        self._steps: list[LoadResult] = []
        self._search = Search(options.hold_p99, options.num_users or 1, self._steps)
        hooks: Any = runner.environment.events
        hooks.spawning_complete.add_listener(self._measure_from_now)
        hooks.quitting.add_listener(self._summarise)
        gevent.spawn(self._probe_lag)
        if options.hold_p99:
            gevent.spawn_later(_SETTLE_SECONDS, self._find_capacity)
        else:
            hooks.test_stopping.add_listener(self._end_step)

    def _measure_from_now(self, user_count: int) -> None:
        self._users = user_count
        Typist.meter = Meter()

    def _end_step(self, **_: object) -> None:
        users = self._users or self._runner.user_count
        self._steps.append(Typist.meter.result(users, self._options.pace))

    def _find_capacity(self) -> None:
        while typists := self._search.next_typists():
            # Fresh users each time, as those of an overloaded step are behind their schedule.
            self._runner.stop()
            self._runner.start(typists, spawn_rate=typists)
            gevent.sleep(_SETTLE_SECONDS)
            self._measure_from_now(typists)
            gevent.sleep(self._options.step_seconds)
            self._end_step()
        self._runner.quit()

    def _summarise(self, environment: Environment, **_: object) -> None:
        print(as_text(load_table(self._steps)))
        if self._options.hold_p99:
            print(self._search.verdict())
            environment.process_exit_code = 0 if self._search.best else 1
        elif not any(step.answers for step in self._steps):
            environment.process_exit_code = 1  # Locust passes a run that ends before any failure.

    def _probe_lag(self) -> None:
        while True:
            slept_at = time.perf_counter()
            gevent.sleep(LAG_PROBE_SECONDS)
            Typist.meter.woke(slept_at)


_hooks: Any = events  # Locust's hooks have no annotations.
_hooks.init_command_line_parser.add_listener(add_options)
_hooks.init.add_listener(supervise)
_hooks.test_start.add_listener(load_messages)  # A worker learns its master's options only then.
