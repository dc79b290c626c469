import os
import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from foreword_cli.settings import setting
from foreword_service.settings import Limits, Settings

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FILES: dict[str, Any] = {"type": FILE, "multiple": True}
ADDRESS: dict[str, Any] = {"metavar": "HOST:PORT"}


def _count(default: int, least: int = 1, most: int | None = None) -> dict[str, Any]:
    return {"type": click.IntRange(least, most), "default": default, "metavar": "N"}


@click.command("serve")
@setting("--redis", metavar="URL", help="Serve the models published in this Redis.")
@setting("--only", metavar="NAME", multiple=True, help="Of those, serve only this one. Repeatable.")
@setting(
    "--redis-timeout-ms",
    **_count(Settings.redis_timeout_ms),
    help="How long to wait for Redis before answering without it.",
)
@setting(
    "--model-file",
    "model_files",
    type=click.Path(),
    metavar="[NAME=]FILE",
    multiple=True,
    help="Serve this file, with no Redis. Repeatable.",
)
@setting(
    "--language",
    "languages",
    metavar="CODE",
    multiple=True,
    help="Serve this language's starter, by its code; the first is the default. Repeatable.",
)
@setting("--listen", **ADDRESS, default=Settings.listen, help="gRPC. Port 0 takes a free one.")
@setting("--web", **ADDRESS, help="Serve the keyboard page and JSON over HTTP here.")
@setting(
    "--web-origin",
    "web_origins",
    metavar="ORIGIN",
    multiple=True,
    help="Let this site's pages call --web. Repeatable.",
)
@setting("--metrics", **ADDRESS, help="Serve /metrics, /healthz and /readyz here.")
@setting("--workers", **_count(Settings.workers, most=256), help="Processes: one for each core.")
@setting("--allow-swearing", is_flag=True, help="Suggest swear words, though never slurs.")
@setting("--allow-body-words", is_flag=True, help="Suggest plain words about the body and abuse.")
@setting("--block", **FILES, help="Words never to suggest, one a line.")
@setting("--allow", **FILES, help="Words to suggest despite the built-in lists, one a line.")
@setting("--shorthand", **FILES, help="More shorthand: a short form and its full form a line.")
@setting("--no-typos", is_flag=True, help="Do not correct typos.")
@setting("--neural", metavar="MODEL", help="Mix in this Hugging Face model, by name or folder.")
@setting("--neural-language", default=Settings.neural_language, help="The language that it knows.")
@setting(
    "--neural-primer",
    "neural_primers",
    type=click.Path(),
    metavar="[NAME=]FILE",
    multiple=True,
    help="Typical messages for it to read before every text of that model. Repeatable.",
)
@setting("--max-profiles", **_count(Settings.max_profiles), help="Refuse new profiles past this.")
@setting("--profile-quota", **_count(Settings.profile_quota), help="Profiles for each JWT subject.")
@setting("--profile-days", **_count(Settings.profile_days), help="Expiry, from the last Learn.")
@setting("--tls-cert", type=FILE, help="The certificate chain of every listener, as PEM.")
@setting("--tls-key", type=FILE, help="Its key, as PEM.")
@setting("--token", "tokens", multiple=True, help="Demand this bearer token. Repeatable.")
@setting(
    "--token-file",
    "token_files",
    **FILES,
    help="Tokens, one a line; after a tab, a token's models.",
)
@setting("--jwt-key", "jwt_keys", **FILES, help="Accept JWTs by this public key or secret.")
@setting("--jwt-audience", help="The `aud` that a JWT must have.")
@setting("--allow-anonymous", is_flag=True, help="Serve beyond loopback with no token.")
@setting("--max-streams", **_count(Limits.max_streams), help="Open streams for each worker.")
@setting("--max-request-kib", **_count(Limits.request_kib, 64, 4096), help="The largest request.")
@setting("--idle-seconds", **_count(Limits.idle_seconds), help="End a stream idle for this long.")
@setting(
    "--rate-limit",
    **_count(Limits.rate, least=0),
    help="Requests a second for each connection or JWT subject; 0 is no limit.",
)
@setting(
    "--log-format",
    type=click.Choice(["text", "json"]),
    show_default="text on a terminal, else json",
)
@setting("--log-level", type=click.Choice(["info", "warning", "error"], False), default="info")
def command(log_format: str | None, log_level: str, **given: Any) -> None:
    """Answer predictions over gRPC; with no source, from the starter model."""
    # Both are read on import. A worker is one core, and gRPC's own lines are not structured.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    from foreword.engine.request import Policy
    from foreword.neural.primers import read_primer_file
    from foreword_service.lists import read_shorthand, read_words
    from foreword_service.process.server import serve
    from foreword_service.telemetry.logs import configure_logs

    configure_logs(log_format == "json" if log_format else not sys.stderr.isatty(), log_level)
    take = given.pop
    policy = Policy(
        allow_swearing=take("allow_swearing"),
        allow_body_words=take("allow_body_words"),
        block=read_words(take("block")),
        allow=read_words(take("allow")),
        shorthand=read_shorthand(take("shorthand")),
        correct_typos=not take("no_typos"),
    )
    limits = Limits(
        take("max_streams"), take("idle_seconds"), take("rate_limit"), take("max_request_kib")
    )
    url, files = _source(take("redis"), take("model_files"), take("languages"))
    primers = _named_files(take("neural_primers"), "--neural-primer")
    if primers and not given["neural"]:
        raise click.UsageError("--neural-primer needs --neural.")
    given["neural_primers"] = {name: read_primer_file(path) for name, path in primers.items()}
    serve(Settings(redis=url, model_files=files, policy=policy, limits=limits, **given))


def _source(
    url: str | None, entries: tuple[str, ...], languages: tuple[str, ...]
) -> tuple[str | None, dict[str, Path]]:
    origin = click.get_current_context().get_parameter_source
    sources = {"redis": url, "model_files": entries, "languages": languages}
    given = [name for name, value in sources.items() if value]
    # A flag outranks a variable.
    chosen = [name for name in given if origin(name) is ParameterSource.COMMANDLINE] or given
    if len(chosen) > 1:
        raise click.UsageError("Give --redis, --model-file or --language, not two.")
    if chosen == ["redis"]:
        return url, {}
    if chosen != ["model_files"]:
        from foreword_loader.starter import starter_model

        starters = {code: starter_model(code) for code in languages}
        return None, {"default": starter_model(*languages[:1])} | starters
    return None, _named_files(entries, "--model-file")


def _named_files(entries: tuple[str, ...], flag: str) -> dict[str, Path]:
    from foreword.redis.layout import check_name

    files = {}
    for entry in entries:
        name, equals, path = entry.partition("=")
        if not equals or os.sep in name or Path(entry).exists():
            name, path = "default", entry
        if check_name(name) in files:
            raise click.UsageError(f"Two files are named {name}; use {flag} NAME=FILE.")
        files[name] = Path(path).expanduser()
    return files
