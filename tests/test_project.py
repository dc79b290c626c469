"""The project as someone new meets it: the lock, the wheel and the stack of `make run`."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tomllib
import urllib.request
import zipfile
from pathlib import Path

import psutil
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from foreword import Client
from tests.servers import Process, environment, eventually, free_port

ROOT = Path(__file__).parents[1]
LOCK = ROOT / "requirements/lock.txt"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


class Program(Process):
    def __init__(self, command, ready_at, **variables):
        super().__init__()
        self._launch(
            command, lambda: ready_at in self.output, cwd=self.folder, env=environment(**variables)
        )


def test_the_lock_satisfies_all_that_is_declared():
    pins = dict(line.split()[0].split("==") for line in LOCK.read_text().splitlines())
    groups = [
        PROJECT["project"]["dependencies"],
        *PROJECT["project"]["optional-dependencies"].values(),
        *PROJECT["dependency-groups"].values(),
    ]
    for wanted in (Requirement(line) for group in groups for line in group):
        pin = pins.get(canonicalize_name(wanted.name))
        assert pin and pin in wanted.specifier, f"{wanted}: run make lock"


@pytest.mark.full
def test_the_wheel_is_whole_and_serves_outside_the_checkout(tmp_path):
    def uv(*arguments):
        subprocess.run([sys.executable, "-m", "uv", "-q", *arguments], cwd=tmp_path, check=True)

    uv("build", "--wheel", ROOT, "--out-dir", tmp_path, "--python", sys.executable)
    (wheel,) = tmp_path.glob("*.whl")
    sources = {
        str(path.relative_to((ROOT / package).parent))
        for package in PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
        for path in (ROOT / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    with zipfile.ZipFile(wheel) as archive:
        assert "foreword/languages/en.toml" in sources <= set(archive.namelist())

    uv("venv", "venv", "--python", sys.executable)
    uv("pip", "install", "--python", "venv/bin/python", "--constraints", LOCK, wheel)
    foreword, target = tmp_path / "venv/bin/foreword", f"127.0.0.1:{free_port()}"
    serve = [foreword, "serve", "--listen", target, "--web", "127.0.0.1:0"]
    with Program(serve, '"serving"', XDG_CACHE_HOME=str(tmp_path / "cache")):
        predict = [foreword, "predict", "How are ", "--target", target]
        assert b"you" in subprocess.check_output(predict, cwd=tmp_path, env=environment())


@pytest.mark.full
@pytest.mark.parametrize(
    ("ending", "has_redis"), [(signal.SIGINT, True), (signal.SIGHUP, True), (signal.SIGTERM, False)]
)
def test_the_stack_serves_and_leaves_no_process_behind(ending, has_redis, tmp_path):
    if has_redis:
        program = Path(shutil.which("redis-server") or shutil.which("valkey-server"))
        (tmp_path / program.name).symlink_to(program)
    command = [sys.executable, ROOT / "scripts/stack.py"]
    with Program(command, "--target", PATH=str(tmp_path), XDG_DATA_HOME=str(tmp_path)) as stack:
        assert ("embedded" not in stack.output) == has_redis
        with Client(re.search(r"--target (\S+)", stack.output)[1]) as client:
            assert client.suggest("How are ").suggestions[0].text == "you"
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(re.search(r"http://\S+", stack.output)[0], timeout=30) as page:
            assert b"Foreword" in page.read()

        children = psutil.Process(stack.process.pid).children(recursive=True)
        assert len(children) >= 1 + has_redis
        stack.process.send_signal(ending)
        assert stack.process.wait(30) == 0
        eventually(lambda: not any(child.is_running() for child in children))


@pytest.mark.full
def test_the_stack_keeps_profiles_between_runs(tmp_path):
    command, key = [sys.executable, ROOT / "scripts/stack.py"], "0123456789abcdef" * 2
    for run in (1, 2):
        with Program(command, "--target", XDG_DATA_HOME=str(tmp_path)) as stack:
            with Client(re.search(r"--target (\S+)", stack.output)[1]) as client:
                client.learn(key, "hello")
                assert client.export_profile(key)[0].uses == run
            stack.process.terminate()
            assert stack.process.wait(30) == 0


@pytest.mark.full
def test_the_stack_stops_when_its_terminal_closes_without_a_signal(tmp_path):
    screen, terminal = os.openpty()
    command = [sys.executable, ROOT / "scripts/stack.py"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=environment(XDG_DATA_HOME=str(tmp_path)),
    ) as stack:
        try:
            assert any(b"--target" in line for line in stack.stdout)
            os.close(screen)
            assert stack.wait(30) == 0
        finally:
            os.close(terminal)
            stack.terminate()
