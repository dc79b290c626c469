import asyncio
import gc
import weakref

import pytest

from foreword_service.answering.lockstep import Lockstep, in_step


async def test_jobs_that_start_together_take_each_step_together():
    lockstep, steps = Lockstep(), []

    async def job(name):
        for step in (1, 2):
            steps.append(f"{name}{step}")
            await in_step()
        return name

    assert await asyncio.gather(*(lockstep.run(job(name)) for name in "abc")) == ["a", "b", "c"]
    assert steps == ["a1", "b1", "c1", "a2", "b2", "c2"]


async def test_a_job_that_waits_or_fails_holds_up_no_other():
    lockstep, gate = Lockstep(), asyncio.Future()

    async def waits():
        return await gate

    async def fails():
        raise KeyError

    waiting, failing = lockstep.run(waits()), lockstep.run(fails())
    assert await lockstep.run(asyncio.sleep(0, "done")) == "done"
    with pytest.raises(KeyError):
        await failing
    assert not waiting.done()
    gate.set_result("late")
    assert await waiting == "late"


async def test_a_steady_flow_of_new_jobs_does_not_starve_the_first():
    lockstep = Lockstep()
    jobs = [lockstep.run(asyncio.sleep(0)) for _ in range(2)]
    while not jobs[0].done():
        jobs.append(lockstep.run(asyncio.sleep(0)))
        assert len(jobs) < 100
        await asyncio.sleep(0)
    await asyncio.gather(*jobs)


@pytest.mark.parametrize("turns", [0, 3])
async def test_cancelling_a_job_cancels_what_it_waits_for(turns):
    lockstep, ended = Lockstep(), asyncio.Event()

    async def job():
        try:
            await asyncio.Future()
        finally:
            ended.set()

    running = lockstep.run(job())
    for _ in range(turns):
        await asyncio.sleep(0)
    running.cancel()
    await asyncio.wait_for(ended.wait(), 30)


async def test_a_failed_job_is_freed_without_the_cycle_collector():
    class Request:
        pass

    async def refuse(_):
        raise KeyError

    request = Request()
    held = weakref.ref(request)
    gc.disable()
    try:
        failing = Lockstep().run(refuse(request))
        await asyncio.wait([failing])
        assert isinstance(failing.exception(), KeyError)
        del request, failing
        await asyncio.sleep(0)
        assert held() is None
    finally:
        gc.enable()
