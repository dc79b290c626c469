import asyncio
import threading
import time

import numpy as np
import pytest

from foreword.neural.scheduler import Scheduler


def after(seconds):
    return asyncio.get_running_loop().time() + seconds


class Finish:
    """Counts its calls, and holds the worker thread while `gate` is clear."""

    def __init__(self):
        self.calls = 0
        self.gate = threading.Event()
        self.gate.set()

    def __call__(self, probabilities):
        assert threading.current_thread() is not threading.main_thread()
        self.calls += 1
        self.gate.wait(30)
        return probabilities.copy()


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.002)


@pytest.fixture
async def scheduler(model):
    scheduler = Scheduler(model)
    yield scheduler
    await scheduler.close()


@pytest.fixture
async def held(scheduler, primer):
    """Keeps the worker busy until the test sets the gate that this gives."""
    finish = Finish()
    finish.gate.clear()
    scheduler.request(primer, "held", 0, finish, after(60))
    await until(lambda: finish.calls)
    yield finish.gate
    finish.gate.set()


async def test_each_typist_gets_the_answer_for_their_own_text(model, scheduler, primer):
    texts = ["", "I ", "I want ", "we will meet " * 50, *(f"at {n} " for n in range(20))]
    answers = await asyncio.gather(
        *(scheduler.request(primer, t, 0, np.copy, after(60)) for t in texts)
    )
    for text, answer in zip(texts, answers, strict=True):
        np.testing.assert_allclose(
            answer, model.probabilities(model.window(primer, text)), rtol=1e-6
        )


async def test_equal_requests_share_a_pass_and_tags_keep_answers_apart(scheduler, primer):
    finish = Finish()
    assert scheduler.cached(primer, "I ", "a") is None
    first, second = await asyncio.gather(
        *(scheduler.request(primer, "I ", "a", finish, after(60)) for _ in range(2))
    )
    assert first is second is scheduler.cached(primer, "I ", "a")
    assert scheduler.request(primer, "I ", "a", finish, after(-1)).result() is first
    assert finish.calls == 1
    assert scheduler.cached(primer, "I ", "b") is None


async def test_waiting_typists_are_batched(model, scheduler, primer, held, monkeypatch):
    sizes, advance = [], model.advance
    monkeypatch.setattr(model, "advance", lambda w, n: sizes.append(len(w)) or advance(w, n))
    futures = [scheduler.request(primer, text, 0, np.copy, after(60)) for text in "123"]
    held.set()
    await asyncio.gather(*futures)
    assert sizes == [3]


async def test_a_late_pass_gives_none_on_time_and_still_fills_the_cache(scheduler, primer, held):
    assert await scheduler.request(primer, "I want ", 0, np.copy, after(0.02)) is None
    held.set()
    await until(lambda: scheduler.cached(primer, "I want ", 0) is not None)


async def test_a_cancelled_request_costs_no_pass_unless_another_shares_it(scheduler, primer, held):
    dropped = Finish()
    scheduler.request(primer, "I ", 0, dropped, after(30)).cancel()
    scheduler.request(primer, "we ", 0, np.copy, after(60)).cancel()
    shared = scheduler.request(primer, "we ", 0, np.copy, after(60))
    await asyncio.sleep(0)
    held.set()
    assert await shared is not None
    assert dropped.calls == 0


async def test_a_late_word_is_dropped_once_the_typist_is_on_the_next(scheduler, primer, held):
    for text in ("I ", "I want "):
        assert scheduler.request(primer, text, 0, np.copy, after(0)).result() is None
    held.set()
    await until(lambda: scheduler.cached(primer, "I want ", 0) is not None)
    assert scheduler.cached(primer, "I ", 0) is None


async def test_a_queue_that_cannot_meet_the_deadline_says_so_at_once(scheduler, primer):
    await scheduler.request(primer, "I", 0, lambda p: time.sleep(0.2) or p, after(60))
    futures = [scheduler.request(primer, f"{n} you", 0, np.copy, after(5)) for n in range(200)]
    assert not futures[0].done()
    assert futures[-1].result() is None


async def test_a_long_text_does_not_hold_up_a_more_urgent_word(scheduler, primer):
    long = scheduler.request(primer, "1" * 120, 0, np.copy, after(600))
    await asyncio.sleep(0)
    assert await scheduler.request(primer, "I ", 0, np.copy, after(60)) is not None
    assert not long.done()


async def test_the_cache_is_bounded_in_bytes(model, primer):
    scheduler = Scheduler(model, cache_bytes=2_500_000)
    for text in "123":
        await scheduler.request(primer, text, 0, lambda p: np.zeros(10**6, np.uint8), after(60))
    assert [scheduler.cached(primer, text, 0) is None for text in "123"] == [True, False, False]
    assert (
        len(await scheduler.request(primer, "4", 0, lambda p: np.zeros(10**6), after(60))) == 10**6
    )
    await scheduler.close()


async def test_a_failure_reaches_only_its_own_request(scheduler, primer):
    bad = scheduler.request(primer, "1", 0, lambda p: 1 / 0, after(60))
    good = scheduler.request(primer, "2", 0, np.copy, after(60))
    with pytest.raises(ZeroDivisionError):
        await bad
    assert await good is not None


async def test_closing_releases_those_who_wait(scheduler, primer):
    waiting = scheduler.request(primer, "I ", 0, np.copy, after(600))
    await scheduler.close()
    assert waiting.result() is None
    assert scheduler.request(primer, "we ", 0, np.copy, after(600)).result() is None


async def test_typists_of_different_primers_wait_together(model, scheduler, primer, held):
    primers = [primer, model.read_primer("Thanks for the note.\n")] * 2
    pairs = list(zip(primers, ["I ", "I ", "we ", "we "], strict=True))
    futures = [scheduler.request(*pair, 0, np.copy, after(60)) for pair in pairs]
    held.set()
    answers = await asyncio.gather(*futures)
    assert not np.allclose(answers[0], answers[1])
    for pair, answer in zip(pairs, answers, strict=True):
        np.testing.assert_allclose(answer, model.probabilities(model.window(*pair)), rtol=1e-6)
