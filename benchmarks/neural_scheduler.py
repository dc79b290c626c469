"""The neural scheduler alone, under typists who press five keys a second.

Each key makes one request, as in the service, but there is no gRPC and no ranking.
"""

import asyncio
import itertools
import random
import re
import time
from pathlib import Path

import click
import numpy as np
import psutil
import uvloop
from tabulate import tabulate

from foreword.neural import load_model
from foreword.neural.scheduler import Scheduler

KEY_SECONDS = 0.2
DEADLINE_SECONDS = 0.1
WARM_UP_SECONDS = 3
VOCABULARY = 250_000


async def measure(model, messages, typists, seconds):
    loop = asyncio.get_running_loop()
    scheduler = Scheduler(model)
    first_tokens = np.random.default_rng(0).integers(len(model.probabilities("")), size=VOCABULARY)
    counting_from = loop.time() + WARM_UP_SECONDS
    end = counting_from + seconds
    waits, answered, lags = [], [], []

    def finish(probabilities):
        return probabilities[first_tokens]  # The size of answer that ranking keeps.

    async def type_messages(rng):
        due = loop.time() + rng.random() * WARM_UP_SECONDS
        for message in messages:
            for cursor in range(len(message)):
                due += KEY_SECONDS * rng.uniform(0.5, 1.5)
                if due > end:
                    return
                await asyncio.sleep(due - loop.time())
                context = re.sub(r"[\w']+$", "", message[:cursor][-512:])
                started, now = time.perf_counter(), loop.time()
                answer = await scheduler.request(context, None, finish, now + DEADLINE_SECONDS)
                if now > counting_from:
                    waits.append(time.perf_counter() - started)
                    answered.append(answer is not None)
                    lags.append(now - due)

    await asyncio.gather(*(type_messages(random.Random(seed)) for seed in range(typists)))
    await scheduler.close()
    return {
        "typists": typists,
        "keys": len(waits),
        "neural %": 100 * np.mean(answered),
        **{f"p{rank} ms": 1000 * np.percentile(waits, rank) for rank in (90, 95, 99)},
        "loop lag p99 ms": 1000 * np.percentile(lags, 99),
        "RSS MB": psutil.Process().memory_info().rss / 1e6,
    }


@click.command(help=__doc__)
@click.argument("messages", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--model", "name", default="HuggingFaceTB/SmolLM2-135M", show_default=True)
@click.option("--typists", multiple=True, default=[1, 50, 500], show_default=True)
@click.option("--seconds", default=30, show_default=True)
@click.option("--threads", default=1, show_default=True)
def main(messages, name, typists, seconds, threads):
    model = load_model(name, threads=threads)
    with messages.open(encoding="utf-8") as file:
        lines = itertools.cycle([line.strip() for line in itertools.islice(file, 20_000)])
    rows = [uvloop.run(measure(model, lines, count, seconds)) for count in typists]
    click.echo(tabulate(rows, headers="keys", floatfmt=".1f"))


if __name__ == "__main__":
    main()
