"""`foreword load` beside `redis-cli --pipe` with the same commands, each into a fresh Redis.

Both are timed as whole processes, in turn, with their input in the page cache.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from foreword.model.file import ModelFile
from foreword_loader.publishing import Load

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from servers import RedisServer


def timed(command, **options):
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **options)
    return time.perf_counter() - started


def measure(model, runs):
    foreword = Path(sys.executable).with_name("foreword")
    ours, piped = [], []
    with tempfile.TemporaryFile() as commands:
        commands.writelines(each.packed for each in Load(ModelFile(model), "default").commands())
        for _ in range(runs):
            with RedisServer() as server:
                commands.seek(0)
                piped.append(timed(["redis-cli", "-p", str(server.port), "--pipe"], stdin=commands))
            with RedisServer() as server:
                ours.append(timed([foreword, "load", model, "--redis", server.url]))
                used_memory = server.client.info("memory")["used_memory"]
    return {
        "load_seconds": round(statistics.median(ours), 3),
        "pipe_seconds": round(statistics.median(piped), 3),
        "ratio": round(statistics.median(ours) / statistics.median(piped), 2),
        "file_bytes": model.stat().st_size,
        "used_memory_bytes": used_memory,
    }


@click.command(help=__doc__)
@click.argument("model", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--runs", default=5, show_default=True, help="The medians are reported.")
def main(model, runs):
    click.echo(json.dumps(measure(model, runs), indent=2))


if __name__ == "__main__":
    main()
