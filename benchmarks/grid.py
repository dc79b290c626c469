"""Quality against order, smoothing and budget."""

from concurrent.futures import ProcessPoolExecutor
from itertools import product, repeat
from multiprocessing import get_context

from benchmarks.common import WORK, messages, replay_in_process, show
from foreword.corpus import find_files
from foreword_loader.building import build
from foreword_loader.modelling.smoothing import SMOOTHINGS
from foreword_loader.settings import Settings

ORDERS = (2, 3, 4, 5)
BUDGETS = (20, 50, 200)
# Budgets that get the same vocabulary, and so can share one count.
TOGETHER = ((50, 20), (200,))


def path_of(order, smoothing, budget):
    return WORK / f"grid-{order}-{smoothing}-{budget}.fwd"


def build_all(data):
    sources = find_files(list(map(str, data.english)))
    for order, budgets in product(ORDERS, TOGETHER):
        models = {
            path_of(order, smoothing, budget): Settings(order, budget * 10**6, smoothing=smoothing)
            for budget, smoothing in product(budgets, SMOOTHINGS)
        }
        if not all(path.exists() for path in models):
            first = next(iter(models))
            build(sources, first, models.pop(first), variants=models)


def main(data):
    build_all(data)
    paths = [path_of(*cell) for cell in product(ORDERS, SMOOTHINGS, BUDGETS)]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        results = pool.map(replay_in_process, paths, repeat(messages(data.web)[::3]))
        cells = (f"{100 * r['top3']:.1f} / {100 * r['keystroke_savings']:.1f}" for r in results)
        rows = [[*row, *(next(cells) for _ in BUDGETS)] for row in product(ORDERS, SMOOTHINGS)]
    show(["Order", "Smoothing", *(f"{budget} MB" for budget in BUDGETS)], rows)
