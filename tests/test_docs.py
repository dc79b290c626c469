"""The manual's links lead somewhere, and its Python examples and `foreword` commands work."""

import gzip
import json
import re
import runpy
import shlex
import shutil
import zipfile
from itertools import permutations, takewhile
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from foreword_cli.main import main
from foreword_loader.starter import starter_model
from tests.conftest import SMALL_CORPUS
from tests.servers import RedisServer, Server, environment

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
SERVICE, REDIS, WEB = "127.0.0.1:50051", "redis://127.0.0.1:6379", "127.0.0.1:8080"
# These apply load for many seconds, download a model or make a starter, so are only parsed.
SLOW = re.compile(r"--(load|hold-p99|report|neural|language (?!en))\b")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def commands(page):
    """The arguments of each `foreword` command, up to any pipe."""
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        if found := re.match(r"(?:\.venv/bin/)?foreword (.*)", line):
            yield list(takewhile("|".__ne__, shlex.split(found[1], comments=True)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


@pytest.fixture(scope="module")
def stack():
    with RedisServer() as redis:
        redis.load(starter_model())
        with Server("--redis", redis.url) as server:
            yield redis, server


@pytest.fixture
def files(tmp_path, monkeypatch, small_model):
    """Makes the current folder hold every file that the manual supposes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    # All different, since copies of a message are one source.
    lines = [" ".join(each) for each in permutations(SMALL_CORPUS[5:], 4)][:700]
    text, few = "\n".join(lines), "\n".join(SMALL_CORPUS[-3:])
    tickets = (f'c{at},"{line}","{line}"' for at, line in enumerate(lines))
    for name, content in {
        **dict.fromkeys(["messages.txt", "my-notes.txt", "notes/a.txt"], text),
        **dict.fromkeys(["mail.txt", "held-out.txt"], few),
        "tickets.csv": "\n".join(["customer,body,reply", *tickets]),
        "sms.tsv": "\n".join(f"{who}\t{line}" for who in ("ann", "bob") for line in lines[:3]),
        "counts/part-0.tsv": "how\t3\nare\t3\nhow are\t2\n",
        "en_wordlist.combined": "dictionary=main:en,locale=en\n word=the,f=222\n word=of,f=200\n",
    }.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(content)
    for name in ("mine", "small", "large", "news"):
        shutil.copy(small_model, f"{name}.fwd")
    with zipfile.ZipFile("Coursera-SwiftKey.zip", "w") as archive:
        archive.writestr("final/en_US/en_US.news.txt", text)
    run(["export", "mine.fwd", "--out", "model.arpa"])
    Path("model.arpa.gz").write_bytes(gzip.compress(Path("model.arpa").read_bytes()))
    Path("mail.txt.gz").write_bytes(gzip.compress(few.encode()))


def run(arguments, **variables):
    result = CliRunner().invoke(main, arguments, env=variables, catch_exceptions=False)
    assert result.exit_code == 0, f"foreword {shlex.join(arguments)}\n{result.output}"
    if "--json" in arguments:
        json.loads(result.stdout)


@pytest.mark.full
@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if any(commands(p)) or blocks(p, "python")], ids=lambda p: p.name
)
def test_the_examples_work(page, stack, start_redis, start_server, build_model, monkeypatch):
    monkeypatch.setattr("os.environ", environment())
    redis, server = stack
    for code in blocks(page, "python"):
        assert "Client()" not in code, "Name the address, so that this test can put in its own."
        script = Path(re.match(r"(?:# (\w+\.py))?", code)[1] or "example.py")
        script.write_text(code.replace(SERVICE, server.target))
        runpy.run_path(str(script))

    if any(arguments[0] == "load" for arguments in commands(page)):
        redis = start_redis()  # So that the service keeps its starter.
        redis.load(build_model(SMALL_CORPUS[3:]), "news")
    ours = {SERVICE: server.target, REDIS: redis.url, WEB: "127.0.0.1:0"}
    for name, *written in commands(page):
        arguments = [ours.get(each, each) for each in written]
        if SLOW.search(" ".join(written)):
            command = main.get_command(click.Context(main), name)
            command.make_context(name, arguments, default_map={"url": redis.url})
        elif name == "serve":
            start_server(*arguments).kill()
        else:
            quick = ["--base", "none"] if name == "build" else []  # A base takes ten seconds.
            run([name, *arguments, *quick], FOREWORD_REDIS=redis.url)
