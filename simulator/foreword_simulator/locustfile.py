"""A locust load test: each user holds a stream, and types sentences at a human pace.

    locust -f locustfile.py --headless --host 127.0.0.1:50051 --users 100 --run-time 20s

See docs/simulator.md. Importing locust patches the whole process, so nothing imports this file.
"""

import itertools
import logging
import random
import time
from collections.abc import Callable
from typing import Any

import flask
import gevent
import gevent.pool
import grpc.experimental.gevent
from locust import User, events, task
from locust.argument_parser import LocustArgumentParser
from locust.exception import StopUser
from locust.runners import LocalRunner, MasterRunner, WorkerRunner

from foreword.client import DEFAULT_TARGET, Client, Stream
from foreword.errors import ForewordError
from foreword_simulator.capacity import Search
from foreword_simulator.load import LAG_PROBE_SECONDS, LoadResult, Meter, keystrokes
from foreword_simulator.locust_settings import RunSettings
from foreword_simulator.network import HUMAN_PACE
from foreword_simulator.tables import as_text, load_table

grpc.experimental.gevent.init_gevent()
log = logging.getLogger("foreword")

_GAP_SHAPE = 4  # Of the gamma distribution of gaps between keys: the deviation is half the mean.
_SETTLE_SECONDS = 1.0
_LAST_REPLY_SECONDS = 0.5  # Even a healthy service has keys in flight when a run ends.
_WORKER_STOP_SECONDS = 30
# Each connection ties up one of the ten threads in gevent's pool. With more, replies would wait
# hundreds of milliseconds for a thread.
_CONNECTIONS = 8


class Run:
    """What the users of one process share, from a start to a stop."""

    def __init__(self, settings: RunSettings, report: Callable[..., None]) -> None:
        self.settings = settings
        self.messages = settings.read_messages()
        settings.check_service()
        self.meter = Meter()
        self.schedule_from = 0.0
        self.ended = False
        self._report = report
        self._in_flight = 0
        self._clients = [Client(**settings.connection) for _ in range(_CONNECTIONS)]
        self._next_client = itertools.cycle(self._clients)

    def type_until_ended(self) -> None:
        with next(self._next_client).stream() as stream:
            due = time.perf_counter()
            for text in keystrokes(self.messages, random.randrange(len(self.messages))):
                # Locust never makes up a missed send. Timing from when a key was due does.
                gap = random.gammavariate(_GAP_SHAPE, 1 / (_GAP_SHAPE * self.settings.pace))
                due = max(due, self.schedule_from) + gap
                gevent.sleep(max(0, due - time.perf_counter()))
                if self.ended:
                    return
                self._press(stream, text, due)

    def end(self) -> None:
        """Sends no more keys, and gives those in flight a moment."""
        self.ended = True
        with gevent.Timeout(_LAST_REPLY_SECONDS, False):
            while self._in_flight:
                gevent.sleep(LAG_PROBE_SECONDS)

    def close(self) -> None:
        for client in self._clients:
            client.close()

    def _press(self, stream: Stream, text: str, due: float) -> None:
        late = ForewordError(f"No reply within {self.settings.reply_seconds:g} s.")
        if (seconds_left := due + self.settings.reply_seconds - time.perf_counter()) <= 0:
            self._fail(due, late)
            return
        self._in_flight += 1
        try:
            with gevent.Timeout(seconds_left, late):
                reply = stream.round_trip(text)
        except ForewordError as error:
            self._fail(due, error)
        except gevent.GreenletExit:
            if self.ended:  # Otherwise locust is only lowering the number of users.
                self._fail(due, ForewordError("Still no reply when the run ended."))
            raise
        else:
            self.meter.answered(reply, due)
            self._record(due, "degraded" if reply.degraded else "keystroke", reply.ByteSize())
        finally:
            self._in_flight -= 1

    def _fail(self, due: float, error: ForewordError) -> None:
        self.meter.tally.add_error(error)
        self._record(due, "keystroke", 0, str(error))

    def _record(self, due: float, name: str, size: int, error: str | None = None) -> None:
        self._report(
            request_type="gRPC",
            name=name,
            response_time=1000 * (time.perf_counter() - due),
            response_length=size,
            exception=error,
        )


class Typist(User):
    host = DEFAULT_TARGET
    current_run: Run | None = None

    @task
    def type_on(self) -> None:
        if self.current_run:
            self.current_run.type_until_ended()
        raise StopUser


class Node:
    """One locust process. It reads the settings afresh for each run."""

    def __init__(self, environment: Any) -> None:
        self._environment = environment
        self._runner = environment.runner
        environment.events.test_start.add_listener(self._start)
        environment.events.test_stopping.add_listener(self._stopping)
        environment.events.test_stop.add_listener(self._stopped)
        if environment.web_ui:
            check = environment.web_ui.auth_required_if_enabled(self._check_form)
            environment.web_ui.app.before_request(
                lambda: check() if flask.request.path.endswith("/swarm") else None
            )

    def _start(self, **_: object) -> None:
        self._environment.process_exit_code = None
        try:
            self._begin(self._settings())
        except ForewordError as error:
            self._refuse(str(error))

    def _settings(self, **changed: str) -> RunSettings:
        options = vars(self._environment.parsed_options) | {"host": self._environment.host}
        return RunSettings.of(options | changed)

    def _begin(self, settings: RunSettings) -> None:
        Typist.current_run = Run(settings, self._environment.events.request.fire)

    def _check(self, settings: RunSettings) -> None:
        settings.read_messages()
        settings.check_service()

    def _check_form(self) -> flask.Response | None:
        """The page shows this message above its form, and starts nothing."""
        try:
            self._check(self._settings(**flask.request.form.to_dict()))
        except ForewordError as error:
            return flask.jsonify(success=False, message=str(error), host=self._environment.host)
        return None

    def _refuse(self, reason: str) -> None:
        log.error(reason)
        self._environment.process_exit_code = 1
        gevent.spawn(self._halt)

    def _halt(self) -> None:
        if self._environment.parsed_options.headless:
            self._runner.quit()
        else:
            self._runner.stop()

    def _stopping(self, **_: object) -> None:
        if Typist.current_run:
            Typist.current_run.end()

    def _stopped(self, **_: object) -> None:
        run, Typist.current_run = Typist.current_run, None
        if run:
            run.close()


class Standalone(Node):
    """Adds what locust lacks: the offered rate, its own strain, and the search for a load."""

    def __init__(self, environment: Any) -> None:
        super().__init__(environment)
        self._helpers = gevent.pool.Group()
        self._users = 0
        self._steps: list[LoadResult] = []
        self._search: Search | None = None
        environment.events.spawning_complete.add_listener(self._measure_from_now)

    def _begin(self, settings: RunSettings) -> None:
        super()._begin(settings)
        self._users, self._steps, self._search = 0, [], None
        self._helpers.spawn(self._probe_lag, Typist.current_run)
        if settings.hold_p99:
            first = self._runner.target_user_count or 1
            self._search = Search(settings.hold_p99, first, self._steps)
            self._helpers.spawn(self._find_capacity, Typist.current_run, self._search)

    def _measure_from_now(self, user_count: int) -> None:
        if run := Typist.current_run:
            self._users, run.meter = user_count, Meter()

    def _probe_lag(self, run: Run) -> None:
        while True:
            slept_at = time.perf_counter()
            gevent.sleep(LAG_PROBE_SECONDS)
            run.meter.woke(slept_at)

    def _find_capacity(self, run: Run, search: Search) -> None:
        while typists := search.next_typists():
            self._runner.start(typists, spawn_rate=max(typists, self._runner.user_count))
            run.schedule_from = time.perf_counter()  # An overloaded step leaves users behind.
            gevent.sleep(_SETTLE_SECONDS)
            self._measure_from_now(typists)
            gevent.sleep(run.settings.step_seconds)
            search.steps.append(run.meter.result(typists, run.settings.pace))
        gevent.spawn(self._halt)

    def _stopping(self, **_: object) -> None:
        self._helpers.kill()
        self._users = self._users or self._runner.user_count
        super()._stopping()

    def _stopped(self, **_: object) -> None:
        if run := Typist.current_run:
            self._summarise(run)
        super()._stopped()

    def _summarise(self, run: Run) -> None:
        if not self._search:
            self._steps.append(run.meter.result(self._users, run.settings.pace))
        lines = [as_text(load_table(self._steps))] if self._steps else []
        if self._search:
            lines.append(self._search.verdict())
            # The steps past the limit are meant to fail.
            self._environment.process_exit_code = 0 if self._search.best else 1
        if self._environment.web_ui:
            log.info("\n".join(["The run is over.", *lines]))  # The page shows the log.
        else:
            print(*lines, sep="\n", flush=True)


class Master(Node):
    """Has no users. The messages and the service need only be in its workers' reach."""

    def __init__(self, environment: Any) -> None:
        super().__init__(environment)
        self._refused = False
        self._running: set[str] = set()
        self._runner.register_message("refused", self._worker_refused)
        self._runner.register_message("ended", lambda msg, **_: self._running.discard(msg.node_id))

    def _begin(self, settings: RunSettings) -> None:
        self._refused = False
        self._check(settings)

    def _check(self, settings: RunSettings) -> None:
        if settings.hold_p99:
            raise ForewordError("--hold-p99 needs locust to run as one process.")

    def _worker_refused(self, msg: Any, **_: object) -> None:
        if not self._refused:
            self._refuse(msg.data)

    def _refuse(self, reason: str) -> None:
        self._refused = True
        super()._refuse(reason)

    def _stopped(self, **_: object) -> None:
        """Waits for the workers: on quitting, locust gives their last figures only 0.5 s."""
        clients = self._runner.clients
        self._running = {client.id for client in clients.running + clients.spawning}
        self._runner.send_message("end")
        with gevent.Timeout(_WORKER_STOP_SECONDS, False):
            while self._running & clients.keys():
                gevent.sleep(LAG_PROBE_SECONDS)


class Worker(Node):
    def __init__(self, environment: Any) -> None:
        super().__init__(environment)
        self._runner.register_message("end", self._end)

    def _refuse(self, reason: str) -> None:
        self._runner.send_message("refused", reason)

    def _end(self, **_: object) -> None:
        self._runner.stop()
        self._runner.send_message("ended")


def add_options(parser: LocustArgumentParser) -> None:
    add = parser.add_argument
    add("--messages", default="", help="A file with a message a line")
    add("--column", default="", help="Its text column, if it is a table")
    add("--pace", type=float, default=HUMAN_PACE, help="Keys a second for each user")
    add("--reply-seconds", type=float, default=2.0, help="A key with no reply by then has failed")
    add("--hold-p99", type=float, default=0.0, help="Find the most users at this p99, in ms")
    add("--step-seconds", type=float, default=10.0, help="How long --hold-p99 tries each load")
    add("--model", env_var="FOREWORD_MODEL", default="", help="A published model")
    add("--token", env_var="FOREWORD_TOKEN", default="", is_secret=True, help="A bearer token")
    add("--tls", env_var="FOREWORD_TLS", action="store_true", help="Connect with TLS")
    add("--tls-ca", env_var="FOREWORD_TLS_CA", default="", help="The authorities to trust, as PEM")


def set_up(environment: Any, **_: object) -> None:
    nodes = {LocalRunner: Standalone, MasterRunner: Master, WorkerRunner: Worker}
    nodes[type(environment.runner)](environment)


def require_a_key(environment: Any, **_: object) -> None:
    """Locust would pass a run that ended before its first key."""
    unattended = environment.parsed_options.headless and not environment.parsed_options.worker
    if unattended and not environment.stats.total.num_requests:
        environment.process_exit_code = 1


_hooks: Any = events  # Locust's hooks have no annotations.
_hooks.init_command_line_parser.add_listener(add_options)
_hooks.init.add_listener(set_up)
_hooks.quitting.add_listener(require_a_key)
