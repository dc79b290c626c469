"""The stack behind `make run` and `make loadtest`: a private Redis, the starter model, a server."""

import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import click
import redis
from filelock import FileLock, Timeout
from platformdirs import user_data_path
from redis.backoff import NoBackoff
from redis.retry import Retry

FOREWORD = [sys.executable, "-m", "foreword_cli"]
HOST = "127.0.0.1"
GRPC_PORT, WEB_PORT = 50051, 8080
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Stack(ExitStack):
    """Child processes, stopped in reverse order however the script ends."""

    def __init__(self) -> None:
        super().__init__()
        self._daemons: dict[str, subprocess.Popen[bytes]] = {}
        self._owner = _owner()
        self._stopping = False
        for number in STOP_SIGNALS:
            # Only a note: an exception could strike between a child's start and its clean-up.
            signal.signal(number, lambda *_: setattr(self, "_stopping", True))

    def start(self, name: str, command: list[str], is_ready: Callable[[], bool]) -> None:
        self._daemons[name] = self._spawn(command)
        self.wait(is_ready)

    def run(self, command: list[str]) -> None:
        child = self._spawn(command)
        self.wait(lambda: child.poll() is not None)
        if child.returncode:
            sys.exit(child.returncode)

    def wait(self, is_done: Callable[[], bool]) -> None:
        while True:
            done = is_done()
            ended = [name for name, child in self._daemons.items() if child.poll() is not None]
            if self._stopping or _owner() != self._owner:
                sys.exit(0)
            if ended:
                raise click.ClickException(f"{ended[0]} has stopped.")
            if done:
                return
            time.sleep(0.1)

    def _spawn(self, command: list[str]) -> subprocess.Popen[bytes]:
        # Settings meant for a real deployment must not steer this one.
        settings = {k: v for k, v in os.environ.items() if not k.startswith("FOREWORD_")}
        child = subprocess.Popen(command, env=settings, stdin=subprocess.DEVNULL)
        self.callback(_stop, child)
        return child


def _owner() -> tuple[int, bool]:
    """This changes when make is killed or its terminal closes, and no signal need reach us then."""
    return os.getppid(), sys.stderr.isatty()


def _stop(child: subprocess.Popen[bytes]) -> None:
    child.terminate()
    try:
        child.wait(10)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()


def _free_port(usual: int) -> int:
    try:
        probe = socket.create_server((HOST, usual))
    except OSError:
        probe = socket.create_server((HOST, 0))
    with probe:
        return int(probe.getsockname()[1])


def _is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _answers(path: Path) -> bool:
    """Not while it is still reading its files."""
    client = redis.Redis(unix_socket_path=str(path), retry=Retry(NoBackoff(), 0))
    with client, suppress(redis.RedisError):
        return bool(client.ping())
    return False


def _lasting_folder(stack: Stack) -> Path | None:
    """Where profiles stay between runs, unless another run is using it."""
    folder = user_data_path("foreword") / "redis"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        stack.enter_context(FileLock(folder / "lock", blocking=False))
    except Timeout:
        click.echo(f"Another run is using {folder}, so this one will not keep its profiles.")
        return None
    click.echo(f"Profiles and Redis's log are kept in {folder}")
    return folder


def _start_redis(stack: Stack, keeps_profiles: bool) -> str | None:
    """The URL of a Redis that holds the starter model, if the machine has one to start."""
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    if not program:
        return None
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="foreword-")))
    # A socket in a private folder needs no port, and no other user can reach it.
    path = folder / "redis"
    options = ["--port", "0", "--unixsocket", str(path), "--save", "", "--logfile", "log"]
    if keeps_profiles and (lasting := _lasting_folder(stack)):
        options += ["--dir", str(lasting), "--appendonly", "yes"]
    else:
        options += ["--dir", str(folder)]
    stack.start("Redis", [program, *options], lambda: _answers(path))
    url = f"unix://{path}"
    stack.run([*FOREWORD, "load", "--redis", url, "--force", "--no-rollback"])
    return url


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--client", help="Run this command, with the target as its last word, and stop.")
@click.argument("serve_flags", nargs=-1, type=click.UNPROCESSED)
def main(client: str | None, serve_flags: tuple[str, ...]) -> None:
    with Stack() as stack:
        url = _start_redis(stack, keeps_profiles=not client)
        port = _free_port(GRPC_PORT)
        target, web = f"{HOST}:{port}", f"{HOST}:{_free_port(WEB_PORT)}"
        serve = [*FOREWORD, "serve", "--listen", target, "--web", web, "--log-level", "warning"]
        source = ["--redis", url] if url else []
        stack.start("The server", [*serve, *source, *serve_flags], lambda: _is_open(port))
        if client:
            stack.run([*shlex.split(client), target])
            return
        click.echo("\nTyping some sample sentences:\n")
        stack.run([*FOREWORD, "simulate", "--target", target])
        click.echo(f"\nForeword is serving from {url or 'the embedded store'}. Ctrl-C stops it.")
        click.echo(f"  Type in a browser:  http://{web}")
        click.echo(f'  Or in a terminal:   .venv/bin/foreword predict "How are " --target {target}')
        stack.wait(lambda: False)


if __name__ == "__main__":
    main()
