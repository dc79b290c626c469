"""A server that lives for one command."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from foreword.errors import ForewordError

_HOST = "127.0.0.1"
_POLL_SECONDS = 0.05
_STOP_SECONDS = 10
# Settings meant for a real server or its clients: another source, more ports, or credentials.
_NOT_INHERITED = tuple(
    f"FOREWORD_{name}"
    for name in (
        "REDIS",
        "ONLY",
        "MODEL",
        "LANGUAGE",
        "LISTEN",
        "WEB",
        "METRICS",
        "TOKEN",
        "JWT",
        "TLS",
    )
)


@contextmanager
def private_server(
    model_file: Path | None, others: Mapping[str, Path] | None = None
) -> Iterator[str]:
    """Serves a model file, or the starter model, on a free loopback port. Yields the target."""
    with socket.create_server((_HOST, 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-P", "-m", "foreword_cli", "serve", "--listen", f"{_HOST}:{port}"]
    if model_file:
        command.append(f"--model-file=default={model_file}")
    command += (f"--model-file={name}={path}" for name, path in (others or {}).items())
    settings = {k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)}
    with tempfile.TemporaryFile("w+") as log:
        server = subprocess.Popen(
            command, env=settings, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        # By default SIGTERM would skip the `finally`, and leave the server running.
        handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            while not _is_open(port):
                if server.poll() is not None:
                    log.seek(0)
                    last_words = log.read().strip().rpartition("\n")[2].removeprefix("Error: ")
                    raise ForewordError(last_words or "The private server stopped as it started.")
                time.sleep(_POLL_SECONDS)
            yield f"{_HOST}:{port}"
        finally:
            signal.signal(signal.SIGTERM, handler)
            server.terminate()
            try:
                server.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                server.kill()
                server.wait()


def _is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_HOST, port)) == 0
